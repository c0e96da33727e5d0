/* sclass usage: GPU-hours, preemptions and waits, from the accounting. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/reports/usage_sums.h"
#include "contrib/sclass/output/table.h"
#include "contrib/sclass/output/text.h"

#define OPTION_BY (OPTION_JSON + 1)
#define OPTION_ME (OPTION_JSON + 2)
#define SECONDS_PER_HOUR 3600.0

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
	PREEMPTED_HOURS,
	PREEMPTED_SECONDS,
	MEAN_WAIT,
	MEDIAN_WAIT,
	LONGEST_WAIT,
	FIGURE_COUNT,
};

static const column_t figure_columns[FIGURE_COUNT] = {
	[RUNS] = { "RUNS", "runs", COLUMN_NUMBER },
	[GPU_HOURS] = { "GPU-H", "gpu_hours", COLUMN_NUMBER },
	[GPU_SECONDS] = { NULL, "gpu_seconds", COLUMN_NUMBER },
	[PREEMPTIONS] = { "PREEMPTED", "preemptions", COLUMN_NUMBER },
	[PREEMPTED_HOURS] = { "LOST-H", "preempted_gpu_hours", COLUMN_NUMBER },
	[PREEMPTED_SECONDS] = { NULL, "preempted_gpu_seconds", COLUMN_NUMBER },
	[MEAN_WAIT] = { "MEAN-WAIT", "mean_wait_seconds", COLUMN_NUMBER },
	[MEDIAN_WAIT] = { NULL, "median_wait_seconds", COLUMN_NUMBER },
	[LONGEST_WAIT] = { "MAX-WAIT", "max_wait_seconds", COLUMN_NUMBER },
};

static void set_figures(table_t *table, int first, const usage_line_t *line)
{
	table_number(table, first + RUNS, line->runs);
	table_format(table, first + GPU_HOURS, "%.2f",
		     (double) line->gpu_seconds / SECONDS_PER_HOUR);
	table_number(table, first + GPU_SECONDS, line->gpu_seconds);
	table_number(table, first + PREEMPTIONS, line->preemptions);
	table_format(table, first + PREEMPTED_HOURS, "%.2f",
		     (double) line->preempted_gpu_seconds / SECONDS_PER_HOUR);
	table_number(table, first + PREEMPTED_SECONDS,
		     line->preempted_gpu_seconds);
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
		printf("\nFrom %s to %s. LOST-H: GPU-hours preempted.\n",
		       text_time(query->start).text,
		       text_time(query->end).text);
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

static time_t read_time(const char *option, const char *text)
{
	time_t time = api_parse_time(text);

	if (time < 0)
		command_exit(
			STATUS_USAGE,
			"%s: '%s' is no time; try 2025-01-31, 2025-01-31T09:30 or now-7days",
			option, text);
	return time;
}

static void read_window(usage_query_t *query, const char *start,
			const char *end)
{
	query->start = read_time("--start", start ? start : "today");
	query->end = read_time("--end", end ? end : "now");

	/* The end is not part of the window, and this second should be. */
	if (query->end >= time(NULL))
		query->end = time(NULL) + 1;
	if (query->start >= query->end)
		command_exit(STATUS_USAGE,
			     "the start, %s, is not before the end, %s",
			     text_time(query->start).text,
			     text_time(query->end).text);
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "start", required_argument, NULL, 'S' },
		{ "starttime", required_argument, NULL, 'S' },
		{ "end", required_argument, NULL, 'E' },
		{ "endtime", required_argument, NULL, 'E' },
		{ "by", required_argument, NULL, OPTION_BY },
		{ "user", required_argument, NULL, 'u' },
		{ "me", no_argument, NULL, OPTION_ME },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	usage_query_t query = { .by = { BY_QUEUE, BY_CLASS }, .by_count = 2 };
	output_t output = { 0 };
	const char *start = NULL;
	const char *end = NULL;
	accounting_t accounting;
	cluster_t cluster;
	int option;

	while ((option = command_next_option(&usage_command, argc, argv,
					     options, 0)) != -1) {
		if (option == 'S')
			start = optarg;
		else if (option == 'E')
			end = optarg;
		else if (option == OPTION_BY)
			read_groupings(&query, optarg);
		else if (option == 'u')
			user_set_add_list(&query.users, optarg);
		else if (option == OPTION_ME)
			user_set_add(&query.users, getuid());
		else
			output_option(&output, option);
	}
	read_window(&query, start, end);

	cluster_load(&cluster);
	accounting_open(&accounting, cluster.conf->cluster_name);

	usage_sums_t sums = usage_sum(&cluster, &accounting, &query);

	show(&sums, &query, &output);
	free(sums.lines);
	free(query.users.uids);
	accounting_close(&accounting);
	cluster_destroy(&cluster);
	return STATUS_OK;
}

const command_t usage_command = {
	.name = "usage",
	.summary = "GPU-hours, preemptions and waits, from the accounting",
	.help = "Usage: sclass usage [OPTION]...\n"
		"Sum GPU-hours, those of preempted runs, and waits. Times are as for sacct.\n"
		"\n"
		"  -S, --start TIME        from this time (midnight)\n"
		"  -E, --end TIME          up to this time (now)\n"
		"  -u, --user USERS        only these users\n"
		"      --me                only your own jobs\n"
		"      --by KEYS           any of queue, class, user, account, gpu-type and job\n"
		"                          (queue,class)\n" OUTPUT_HELP "\n"
		"Examples:\n"
		"  sclass usage --me --by job\n"
		"  sclass usage --start now-7days --by user,class\n"
		"  sclass usage -S 2025-01-01 -E 2025-02-01 --by account --parsable\n",
	.run = run,
};
