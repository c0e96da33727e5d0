/* The operators' controls as text, a stored format. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sclass/controls.h"
#include "sclass/entry.h"
#include "sclass/excerpt.h"

static const char *const pause_words[] = { "pause", "resume" };
static const char *const mark_words[] = {
	[SCLASS_PROMOTION] = "promote",
	[SCLASS_PROTECTION] = "protect",
};

static void print_pause(FILE *out, const sclass_pause_t *pause)
{
	(void) fprintf(out, "%s at=%" PRId64 " by=%u%s%s\n",
		       pause_words[pause->is_resumed], pause->at, pause->by,
		       *pause->queue ? " queue=" : "", pause->queue);
}

static void print_mark(FILE *out, const sclass_mark_t *mark)
{
	(void) fprintf(out, "%s at=%" PRId64 " by=%u job=%u",
		       mark_words[mark->kind], mark->at, mark->by,
		       mark->run.job);
	if (mark->run.task != SCLASS_ANY_TASK)
		(void) fprintf(out, " task=%u", mark->run.task);
	(void) fprintf(out, " restarts=%u owner=%u\n", mark->run.restarts,
		       mark->run.owner);
}

char *sclass_controls_format(const sclass_controls_t *controls)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	int failed;

	if (!out)
		return NULL;
	for (int i = 0; i < controls->pause_count; i++)
		print_pause(out, &controls->pauses[i]);
	for (int i = 0; i < controls->mark_count; i++)
		print_mark(out, &controls->marks[i]);
	failed = ferror(out);
	if (fclose(out) || failed) {
		free(text);
		return NULL;
	}
	return text;
}

static int add_pause(sclass_controls_t *controls, const char *entry,
		     bool is_resumed)
{
	int64_t by = sclass_entry_number(entry, "by", UINT32_MAX);
	sclass_pause_t pause = {
		.at = sclass_entry_number(entry, "at", INT64_MAX),
		.by = by,
		.is_resumed = is_resumed,
	};

	if (pause.at <= 0 || by < 0 ||
	    !sclass_entry_text(entry, "queue", pause.queue,
			       sizeof(pause.queue)))
		return -1;
	return sclass_controls_set_pause(controls, &pause);
}

static int add_mark(sclass_controls_t *controls, const char *entry,
		    sclass_mark_kind_t kind)
{
	int64_t at = sclass_entry_number(entry, "at", INT64_MAX);
	int64_t by = sclass_entry_number(entry, "by", UINT32_MAX);
	int64_t job = sclass_entry_number(entry, "job", UINT32_MAX);
	int64_t task = sclass_entry_number(entry, "task", UINT32_MAX);
	int64_t restarts = sclass_entry_number(entry, "restarts", UINT32_MAX);
	int64_t owner = sclass_entry_number(entry, "owner", UINT32_MAX);
	sclass_run_t run = { job, task < 0 ? SCLASS_ANY_TASK : task, restarts,
			     owner };

	if (at <= 0 || by < 0 || job <= 0 || restarts < 0 || owner < 0)
		return -1;
	return sclass_controls_set_mark(controls,
					&(sclass_mark_t){ kind, run, at, by });
}

static int add_entry(sclass_controls_t *controls, const char *entry)
{
	for (int i = 0; i < 2; i++) {
		if (sclass_entry_is(entry, pause_words[i]))
			return add_pause(controls, entry, i);
		if (sclass_entry_is(entry, mark_words[i]))
			return add_mark(controls, entry, i);
	}
	return 0;
}

int sclass_controls_parse(sclass_controls_t *controls, const char *text,
			  sclass_error_t *err)
{
	int line = 1;

	for (const char *at = text; at; at = sclass_entry_next(at), line++)
		if (add_entry(controls, at) < 0)
			return sclass_fail(
				err, "line %d: cannot read '%s'", line,
				sclass_excerpt_n(at, strcspn(at, "\n")).text);
	return 0;
}
