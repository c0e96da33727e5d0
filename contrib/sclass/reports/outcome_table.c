/* The outcomes of a history side by side, and what they leave out. */
#include "contrib/sclass/reports/outcome_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/output/text.h"

#define HOUR 3600

enum {
	POLICY,
	CONFIG,
	QUEUE,
	CLASS,
	USER,
	LABEL,
	JOBS,
	MEAN_WAIT,
	MEAN_FIRST_WAIT,
	MEDIAN_WAIT,
	TAIL_WAIT,
	LONGEST_WAIT,
	PREEMPTIONS,
	LOST,
	RESTARTS,
	GPU_HOURS,
	USE,
	COLUMN_COUNT,
};

static const column_t all_columns[COLUMN_COUNT] = {
	[POLICY] = { NULL, "policy", 0 },
	[CONFIG] = { NULL, "config", 0 },
	[QUEUE] = { "QUEUE", "queue", 0 },
	[CLASS] = { "CLASS", "class", 0 },
	[USER] = { "USER", "user", 0 },
	[LABEL] = { "POLICY", NULL, 0 },
	[JOBS] = { "JOBS", "jobs", COLUMN_NUMBER },
	[MEAN_WAIT] = { "MEAN-WAIT", "mean_wait_seconds", COLUMN_NUMBER },
	[MEAN_FIRST_WAIT] = { NULL, "mean_first_wait_seconds", COLUMN_NUMBER },
	[MEDIAN_WAIT] = { NULL, "median_wait_seconds", COLUMN_NUMBER },
	[TAIL_WAIT] = { "P95-WAIT", "p95_wait_seconds", COLUMN_NUMBER },
	[LONGEST_WAIT] = { NULL, "max_wait_seconds", COLUMN_NUMBER },
	[PREEMPTIONS] = { "PREEMPTED", "preemptions", COLUMN_NUMBER },
	[LOST] = { "LOST-H", "lost_gpu_hours", COLUMN_NUMBER },
	[RESTARTS] = { "RESTART-H", "restart_gpu_hours", COLUMN_NUMBER },
	[GPU_HOURS] = { NULL, "gpu_hours", COLUMN_NUMBER },
	[USE] = { "USE%", "gpu_use_percent", COLUMN_NUMBER },
};

static void set_figures(table_t *table, const outcome_line_t *line,
			const outcome_t *outcome, bool for_people)
{
	int digits = for_people ? 1 : 6;

	table_text(table, POLICY, outcome->policy);
	table_text(table, CONFIG, outcome->config);
	table_text(table, LABEL, outcome->label);
	table_number(table, JOBS, line->jobs);
	if (for_people)
		table_seconds(table, MEAN_WAIT, (int64_t) line->mean_wait);
	else
		table_format(table, MEAN_WAIT, "%.2f", line->mean_wait);
	table_format(table, MEAN_FIRST_WAIT, "%.2f", line->mean_first_wait);
	table_seconds(table, MEDIAN_WAIT, line->median_wait);
	table_seconds(table, TAIL_WAIT, line->tail_wait);
	table_seconds(table, LONGEST_WAIT, line->longest_wait);
	table_number(table, PREEMPTIONS, line->preemptions);
	table_format(table, LOST, "%.*f", digits,
		     line->lost_gpu_seconds / HOUR);
	table_format(table, RESTARTS, "%.*f", digits,
		     line->restart_gpu_seconds / HOUR);
	table_format(table, GPU_HOURS, "%.*f", digits,
		     line->gpu_seconds / HOUR);
	table_format(table, USE, "%.*f", for_people ? 1 : 2, 100 * line->use);
}

static void show_lines(const model_t *model, const outcome_t *outcomes,
		       int count, outcome_keys_t keys, const output_t *output)
{
	bool for_people = output->format == FORMAT_PEOPLE;
	const bool is_key[] = { keys.queue, keys.class, keys.user };
	column_t columns[COLUMN_COUNT];
	outcome_lines_t lines = { 0 };
	int first_key = USER;

	memcpy(columns, all_columns, sizeof(columns));
	for (int column = USER; column >= QUEUE; column--)
		if (is_key[column - QUEUE])
			first_key = column;
		else
			columns[column] = (column_t){ 0 };
	for (int i = 0; i < count; i++)
		outcome_sum(model, &outcomes[i], i, keys, &lines);
	outcome_sort(&lines);

	table_t *table =
		table_create("simulate", columns, COLUMN_COUNT, output);
	int before_totals = lines.count;

	for (int i = 0; for_people && !output->no_header && i < count; i++)
		outcome_sum(model, &outcomes[i], i, (outcome_keys_t){ 0 },
			    &lines);
	for (int i = 0; i < lines.count; i++) {
		const outcome_line_t *line = &lines.items[i];

		table_add_row(table);
		set_figures(table, line, &outcomes[line->outcome], for_people);
		if (i >= before_totals) {
			table_text(table, first_key, "total");
			continue;
		}
		table_text(table, QUEUE, line->queue);
		table_text(table, CLASS, sclass_class_name(line->class));
		table_colour(table, CLASS, line->class);
		table_text(table, USER, line->user);
	}
	table_finish(table);
	free(lines.items);
}

static void note_jobs(const output_t *output, int64_t jobs, const char *text)
{
	char *line = text_format("%" PRId64 " job%s %s", jobs,
				 text_plural(jobs), text);

	if (jobs && output->format == FORMAT_PEOPLE && !output->no_header)
		output_paragraph("", "  ", line);
	else if (jobs)
		command_fail(STATUS_OK, "note: %s", line);
	free(line);
}

static void show_gaps(const history_t *history, const outcome_t *outcomes,
		      int count, const output_t *output)
{
	for (gap_t gap = 0; gap < GAP_COUNT; gap++)
		note_jobs(output, history->gaps[gap], history_gap_text(gap));
	for (int i = 0; i < count; i++) {
		char *text = text_format(
			"never started under %s, for being too large for the nodes or a quota",
			outcomes[i].label);

		note_jobs(
			output,
			outcome_count_unstarted(&history->model, &outcomes[i]),
			text);
		free(text);
	}
}

void outcome_show(const history_t *history, const outcome_t *outcomes,
		  int count, outcome_keys_t keys, const output_t *output)
{
	const model_t *model = &history->model;
	bool is_framed = output->format == FORMAT_PEOPLE && !output->no_header;

	show_lines(model, outcomes, count, keys, output);
	if (is_framed)
		printf("\n%d node%s with %" PRId64 " GPUs%s.\n"
		       "LOST-H, RESTART-H: GPU-hours of unsaved work, and of starting again.\n",
		       model->nodes.count, text_plural(model->nodes.count),
		       outcome_capacity(model, -1),
		       history->has_plain_nodes && model->queues.count > 1 ?
			       ", all in each queue" :
			       "");
	if (is_framed && history->recorded.count)
		puts("Not modelled: fair share, limits, licenses, reservations and failures of nodes.");
	show_gaps(history, outcomes, count, output);
}
