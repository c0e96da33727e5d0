/* sclass usage: GPU-hours, preemptions and waits, from the accounting. */
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/reports/usage_sums.h"
#include "contrib/sclass/output/table.h"
#include "contrib/sclass/output/text.h"

#define OPTION_BY (OPTION_ME + 1)

static const char *const grouping_names[BY_COUNT] = {
	"queue", "class", "user", "account", "gpu-type", "job",
};

/* Never cut, or two rows could look alike. */
static const column_t key_columns[BY_COUNT] = {
	[BY_QUEUE] = { "QUEUE", "queue", 0 },
	[BY_CLASS] = { "CLASS", "class", 0 },
	[BY_USER] = { "USER", "user", 0 },
	[BY_ACCOUNT] = { "ACCOUNT", "account", 0 },
	[BY_GPU_TYPE] = { "GPU-TYPE", "gpu_type", 0 },
	[BY_JOB] = { "JOBID", "job", 0 },
};

/* These follow the keys. */
enum {
	RUNS,
	GPU_HOURS,
	GPU_SECONDS,
	PREEMPTIONS,
	LOST_HOURS,
	LOST_SECONDS,
	MEAN_WAIT,
	MEDIAN_WAIT,
	LONGEST_WAIT,
	BILLING_HOURS,
	BILLING_SECONDS,
	LOST_BILLING_HOURS,
	LOST_BILLING_SECONDS,
	SAVED_HOURS,
	SAVED_SECONDS,
	SAVED_AT,
	LAST_SAVE,
	FIGURE_COUNT,
};

static const column_t figure_columns[FIGURE_COUNT] = {
	[RUNS] = { "RUNS", "runs", COLUMN_NUMBER },
	[GPU_HOURS] = { "GPU-H", "gpu_hours", COLUMN_NUMBER },
	[GPU_SECONDS] = { NULL, "gpu_seconds", COLUMN_NUMBER },
	[PREEMPTIONS] = { "PREEMPTED", "preemptions", COLUMN_NUMBER },
	[LOST_HOURS] = { "LOST-H", "preempted_gpu_hours", COLUMN_NUMBER },
	[LOST_SECONDS] = { NULL, "preempted_gpu_seconds", COLUMN_NUMBER },
	[MEAN_WAIT] = { "MEAN-WAIT", "mean_wait_seconds", COLUMN_NUMBER },
	[MEDIAN_WAIT] = { NULL, "median_wait_seconds", COLUMN_NUMBER },
	[LONGEST_WAIT] = { "MAX-WAIT", "max_wait_seconds", COLUMN_NUMBER },
	[BILLING_HOURS] = { "BILLED", "billing_hours", COLUMN_NUMBER },
	[BILLING_SECONDS] = { NULL, "billing_seconds", COLUMN_NUMBER },
	[LOST_BILLING_HOURS] = { "REFUND", "lost_billing_hours",
				 COLUMN_NUMBER },
	[LOST_BILLING_SECONDS] = { NULL, "lost_billing_seconds",
				   COLUMN_NUMBER },
	[SAVED_HOURS] = { "SAVED-H", "saved_gpu_hours", COLUMN_NUMBER },
	[SAVED_SECONDS] = { NULL, "saved_gpu_seconds", COLUMN_NUMBER },
	[SAVED_AT] = { NULL, "saved_at", COLUMN_NUMBER },
	[LAST_SAVE] = { "LAST-SAVE", NULL, 0 },
};

/* Its seconds are in the column after. */
static void set_hours(table_t *table, int column, int64_t seconds)
{
	table_format(table, column, "%.2f",
		     (double) seconds / SECONDS_PER_HOUR);
	table_number(table, column + 1, seconds);
}

static void set_figures(table_t *table, int first, const usage_line_t *line)
{
	table_number(table, first + RUNS, line->runs);
	set_hours(table, first + GPU_HOURS, line->gpu_seconds);
	table_number(table, first + PREEMPTIONS, line->preemptions);
	set_hours(table, first + LOST_HOURS, line->lost_gpu_seconds);
	set_hours(table, first + SAVED_HOURS, line->saved_gpu_seconds);
	set_hours(table, first + BILLING_HOURS, line->billing_seconds);
	set_hours(table, first + LOST_BILLING_HOURS,
		  line->lost_billing_seconds);
	table_number(table, first + SAVED_AT,
		     line->saved_at ? line->saved_at : -1);
	if (line->saved_at)
		table_text(table, first + LAST_SAVE,
			   text_time(line->saved_at).text);
	table_seconds(table, first + MEAN_WAIT, line->mean_wait);
	table_seconds(table, first + MEDIAN_WAIT, line->median_wait);
	table_seconds(table, first + LONGEST_WAIT, line->longest_wait);
}

static void show(const usage_sums_t *sums, const usage_query_t *query,
		 const output_t *output)
{
	bool framed = output->format == FORMAT_PEOPLE && !output->no_header;
	column_t columns[BY_COUNT + FIGURE_COUNT];
	int keys = query->by_count;

	for (int i = 0; i < keys; i++)
		columns[i] = key_columns[query->by[i]];
	memcpy(columns + keys, figure_columns, sizeof(figure_columns));
	/* They take room, so people get them only where there are saves. */
	if (!sums->total.saved_at)
		columns[keys + SAVED_HOURS].title =
			columns[keys + LAST_SAVE].title = NULL;

	table_t *table =
		table_create("usage", columns, keys + FIGURE_COUNT, output);

	for (int i = 0; i < sums->count; i++) {
		const usage_line_t *line = &sums->lines[i];

		table_add_row(table);
		for (int key = 0; key < keys; key++) {
			table_text(table, key, line->keys[query->by[key]]);
			if (query->by[key] == BY_CLASS)
				table_colour(table, key, line->class);
		}
		set_figures(table, keys, line);
	}
	if (framed) {
		table_add_row(table);
		table_text(table, 0, "total");
		set_figures(table, keys, &sums->total);
	}
	table_finish(table);
	if (framed)
		printf("\nFrom %s to %s.\n"
		       "LOST-H: GPU-hours that preempted runs had not saved.\n"
		       "BILLED, REFUND: hours of the billing TRES, in all and for that lost work.\n",
		       text_time(query->selection.start).text,
		       text_time(query->selection.end).text);
}

static void read_groupings(usage_query_t *query, const char *list)
{
	unsigned seen = 0;

	query->by_count = 0;
	for (const char *at = list; at; at = text_list_next(at)) {
		grouping_t by = 0;

		while (by < BY_COUNT &&
		       !text_list_has(grouping_names[by], at) &&
		       !text_list_has(key_columns[by].key, at))
			by++;
		if (by == BY_COUNT)
			command_exit(
				STATUS_USAGE,
				"cannot group by '%.*s'; --by takes queue, class, user, account, gpu-type and job",
				(int) strcspn(at, ","), at);
		if (!(seen & 1U << by))
			query->by[query->by_count++] = by;
		seen |= 1U << by;
	}
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		SELECTION_OPTIONS,
		{ "by", required_argument, NULL, OPTION_BY },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	usage_query_t query = { .by = { BY_QUEUE, BY_CLASS }, .by_count = 2 };
	output_t output = { 0 };
	accounting_t accounting;
	cluster_t cluster;
	int option;

	while ((option = command_next_option(&usage_command, argc, argv,
					     options, 0)) != -1) {
		if (option == OPTION_BY)
			read_groupings(&query, optarg);
		selection_option(&query.selection, option, optarg);
		output_option(&output, option);
	}
	selection_read_window(&query.selection);

	cluster_load(&cluster);
	accounting_open(&accounting, cluster.conf->cluster_name);

	usage_sums_t sums = usage_sum(&cluster, &accounting, &query);

	show(&sums, &query, &output);
	free(sums.lines);
	free(query.selection.users.uids);
	accounting_close(&accounting);
	cluster_destroy(&cluster);
	return STATUS_OK;
}

const command_t usage_command = {
	.name = "usage",
	.summary = "GPU-hours, preemptions and waits, from the accounting",
	.help = "Usage: sclass usage [OPTION]...\n"
		"Sum GPU-hours and billing, the part of them that preemption lost, and waits.\n"
		"Times are as for sacct.\n"
		"\n" SELECTION_HELP
		"      --by KEYS           any of queue, class, user, account, gpu-type and job\n"
		"                          (queue,class)\n" OUTPUT_HELP "\n"
		"Examples:\n"
		"  sclass usage --me --by job\n"
		"  sclass usage --start now-7days --by user,class\n"
		"  sclass usage -S 2025-01-01 -E 2025-02-01 --by account --parsable\n"
		"  sclass usage -A physics -p research --by user\n",
	.run = run,
};
