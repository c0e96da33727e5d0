/* The operators' controls in the views (C1-C3). */
#include "contrib/sclass/reports/controls.h"

#include <stdio.h>

#include "contrib/sclass/slurm/users.h"

/* `at` is 0 where the control is not in force. */
static void set_cells(table_t *table, int column, uint32_t by, int64_t at)
{
	table_boolean(table, column, at);
	if (!at)
		return;
	table_text(table, column + 1, user_name(by));
	table_number(table, column + 2, at / MICROSECONDS);
}

void controls_set_pause(table_t *table, int column, const sclass_pause_t *pause)
{
	set_cells(table, column, pause ? pause->by : 0, pause ? pause->at : 0);
}

void controls_set_marks(table_t *table, int column, const job_t *job)
{
	const sclass_mark_t *marks[] = { job->promotion, job->protection };

	for (size_t i = 0; i < COUNT_OF(marks);
	     i++, column += CONTROL_COLUMN_COUNT)
		set_cells(table, column, marks[i] ? marks[i]->by : 0,
			  marks[i] ? marks[i]->at : 0);
}

char *controls_origin(uint32_t by, int64_t at)
{
	return text_format("by %s since %s", user_name(by),
			   text_time(at / MICROSECONDS).text);
}

static char *name_place(const sclass_controls_t *controls,
			const sclass_pause_t *pause)
{
	char *place = NULL;
	int exceptions = 0;

	if (*pause->queue)
		return text_format("queue %s", pause->queue);
	text_append(&place, "all queues");
	for (int i = 0; i < controls->pause_count; i++)
		if (controls->pauses[i].is_resumed)
			text_append(&place, "%s%s",
				    exceptions++ ? ", " : " but ",
				    controls->pauses[i].queue);
	return place;
}

void controls_print_pauses(const cluster_t *cluster, const output_t *output)
{
	const sclass_controls_t *controls = &cluster->status.controls;

	if (output->format != FORMAT_PEOPLE || output->no_header ||
	    !controls->pause_count)
		return;
	putchar('\n');
	for (int i = 0; i < controls->pause_count; i++) {
		const sclass_pause_t *pause = &controls->pauses[i];

		if (pause->is_resumed)
			continue;

		char *place = name_place(controls, pause);
		char *origin = controls_origin(pause->by, pause->at);
		char *line = text_format("Preemption is paused in %s, %s.",
					 place, origin);

		output_paragraph("", "", line);
		free(line);
		free(origin);
		free(place);
	}
}
