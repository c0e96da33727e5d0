/* What operators have ordered (C1-C3). */
#include <stdlib.h>
#include <string.h>

#include "sclass/controls.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void sclass_controls_clear(sclass_controls_t *controls)
{
	free(controls->pauses);
	free(controls->marks);
	*controls = (sclass_controls_t){ 0 };
}

static sclass_pause_t *word_about(const sclass_controls_t *controls,
				  const char *queue)
{
	for (int i = 0; i < controls->pause_count; i++)
		if (!strcmp(controls->pauses[i].queue, queue))
			return &controls->pauses[i];
	return NULL;
}

const sclass_pause_t *sclass_controls_pause(const sclass_controls_t *controls,
					    const char *queue)
{
	const sclass_pause_t *word = word_about(controls, queue);

	if (!word)
		word = word_about(controls, "");
	return word && !word->is_resumed ? word : NULL;
}

static bool is_news(const sclass_controls_t *controls,
		    const sclass_pause_t *pause)
{
	if (!*pause->queue && controls->pause_count > 1)
		return true;
	if (!*pause->queue && pause->is_resumed)
		return controls->pause_count;
	return !sclass_controls_pause(controls, pause->queue) !=
	       pause->is_resumed;
}

int sclass_controls_set_pause(sclass_controls_t *controls,
			      const sclass_pause_t *pause)
{
	sclass_pause_t *pauses, *old;

	if (!is_news(controls, pause))
		return 0;
	pauses = reallocarray(controls->pauses, controls->pause_count + 1,
			      sizeof(*pauses));
	if (!pauses)
		return -1;
	controls->pauses = pauses;
	if (!*pause->queue)
		controls->pause_count = 0;
	else if ((old = word_about(controls, pause->queue)))
		*old = pauses[--controls->pause_count];
	if (!pause->is_resumed || sclass_controls_pause(controls, pause->queue))
		pauses[controls->pause_count++] = *pause;
	return 1;
}

static int compare(const sclass_mark_t *mark, sclass_mark_kind_t kind,
		   sclass_run_t run)
{
	if (mark->kind != kind)
		return COMPARE(mark->kind, kind);
	if (mark->run.job != run.job)
		return COMPARE(mark->run.job, run.job);
	return COMPARE(mark->run.task, run.task);
}

/* Where the mark of that job and task is, or would be. */
static int position(const sclass_controls_t *controls, sclass_mark_kind_t kind,
		    sclass_run_t run)
{
	int low = 0, high = controls->mark_count;

	while (low < high) {
		int middle = low + (high - low) / 2;

		if (compare(&controls->marks[middle], kind, run) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const sclass_mark_t *own_mark(const sclass_controls_t *controls,
				     sclass_mark_kind_t kind, sclass_run_t run)
{
	int at = position(controls, kind, run);
	const sclass_mark_t *mark =
		at < controls->mark_count ? &controls->marks[at] : NULL;

	if (!mark || compare(mark, kind, run) ||
	    mark->run.restarts != run.restarts || mark->run.owner != run.owner)
		return NULL;
	return mark;
}

const sclass_mark_t *sclass_controls_mark(const sclass_controls_t *controls,
					  sclass_mark_kind_t kind,
					  sclass_run_t run)
{
	const sclass_mark_t *mark = own_mark(controls, kind, run);

	run.task = SCLASS_ANY_TASK;
	return mark ? mark : own_mark(controls, kind, run);
}

int sclass_controls_set_mark(sclass_controls_t *controls,
			     const sclass_mark_t *mark)
{
	int at = position(controls, mark->kind, mark->run);
	int after = controls->mark_count - at;
	sclass_mark_t *marks = controls->marks;

	if (!after || compare(&marks[at], mark->kind, mark->run)) {
		marks = reallocarray(marks, controls->mark_count + 1,
				     sizeof(*marks));
		if (!marks)
			return -1;
		memmove(&marks[at + 1], &marks[at], after * sizeof(*marks));
		controls->marks = marks;
		controls->mark_count++;
	}
	marks[at] = *mark;
	return 1;
}

int sclass_controls_remove(sclass_controls_t *controls,
			   bool (*goes)(const sclass_mark_t *mark, void *arg),
			   void *arg)
{
	int count = controls->mark_count, kept = 0;

	for (int i = 0; i < count; i++)
		if (!goes(&controls->marks[i], arg))
			controls->marks[kept++] = controls->marks[i];
	controls->mark_count = kept;
	return count - kept;
}
