/* Where a job saves, when it last did, and the work that is not saved (V6). */
#include <limits.h>
#include <string.h>

#include "sclass/saves.h"

/* Reports that are no further apart are of one save, as by several ranks. */
#define SAME_SAVE_SECONDS 5

#define REPORTS_PER_SECOND 100
#define WINDOW_SECONDS 300

bool sclass_saves_path(const char *option, const char *comment,
		       sclass_value_t *path)
{
	*path = (sclass_value_t){ option, option ? strlen(option) : 0 };
	if (option)
		return true;
	if (!sclass_comment_next(comment, "saves_to", path))
		return false;
	/* In "." and "a/..", the dots are not the end of a sentence. */
	if (!path->length || path->start[path->length - 1] == '/')
		path->length += strspn(path->start + path->length, ".");
	return true;
}

int sclass_saves_check(const char *option, const char *comment,
		       sclass_error_t *err)
{
	const char *name = option ? "--" SCLASS_SAVES_OPTION : "saves_to";
	sclass_value_t path;

	if (!sclass_saves_path(option, comment, &path))
		return 0;
	if (!path.length)
		return sclass_fail(
			err,
			"%s is empty; give the file or folder of the job's checkpoints",
			name);
	if (path.length >= PATH_MAX)
		return sclass_fail(
			err, "%s has %zu bytes, and a path has at most %d",
			name, path.length, PATH_MAX - 1);
	return 0;
}

static int64_t clamp(int64_t value, int64_t most)
{
	if (value > most)
		value = most;
	return value > 0 ? value : 0;
}

int64_t sclass_saved_at(const sclass_save_t *save, sclass_span_t run)
{
	return save->at >= run.start ? save->at : 0;
}

int64_t sclass_unsaved_seconds(const sclass_save_t *save, sclass_span_t run)
{
	int64_t since = run.start, suspended = run.suspended;

	if (sclass_saved_at(save, run)) {
		since = save->at;
		suspended = clamp(suspended - save->suspended, suspended);
	}
	return clamp(clamp(run.end - since, INT64_MAX) - suspended, INT64_MAX);
}

bool sclass_save_note(sclass_save_t *save, sclass_span_t run, int64_t at,
		      bool is_preempted)
{
	int64_t last = sclass_saved_at(save, run);
	int64_t interval = at - (last ? last : run.start);

	if (at < run.start || at <= last)
		return false;
	/* A save on a signal says nothing of how often the job saves. */
	if (!is_preempted && (interval > SAME_SAVE_SECONDS || !save->interval))
		save->interval = interval ? clamp(interval, UINT32_MAX) : 1;
	save->at = at;
	save->suspended = clamp(run.suspended, UINT32_MAX);
	save->is_reported = true;
	return true;
}

int64_t sclass_reporters_count(sclass_reporters_t *reporters, int64_t now,
			       int64_t at, int64_t last)
{
	int64_t window = now / WINDOW_SECONDS;

	if (window != reporters->window)
		*reporters = (sclass_reporters_t){
			.window = window,
			.jobs_before = window == reporters->window + 1 ?
					       reporters->jobs :
					       0,
		};
	/* Once for each job, whatever ages it gives. */
	reporters->jobs +=
		last / WINDOW_SECONDS < window && at / WINDOW_SECONDS == window;
	return (reporters->jobs > reporters->jobs_before ?
			reporters->jobs :
			reporters->jobs_before) /
	       REPORTS_PER_SECOND;
}
