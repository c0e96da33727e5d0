/* sclass preemptions: one row for each preempted run, from the accounting. */
#include <stdio.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/reports/preempted_runs.h"

/* The victim's columns, and the preemptor's, are in this order. */
enum {
	PART_ID,
	PART_USER,
	PART_ACCOUNT,
	PART_CLASS,
	PART_QUEUE,
	PART_GPUS,
	PART_COUNT,
};

enum {
	WHEN,
	PREEMPTED_AT,
	ENDED_AT,
	VICTIM,
	STARTED_AT = VICTIM + PART_COUNT,
	SAVED_AT,
	UNSAVED,
	LOST_HOURS,
	LOST_SECONDS,
	BILLING,
	LOST_BILLING,
	GRACE,
	PREEMPTOR,
	COLUMN_COUNT = PREEMPTOR + PART_COUNT,
};

static const column_t columns[COLUMN_COUNT] = {
	[WHEN] = { "ENDED", NULL, 0 },
	[PREEMPTED_AT] = { NULL, "preempted_at", COLUMN_NUMBER },
	[ENDED_AT] = { NULL, "ended_at", COLUMN_NUMBER },
	[VICTIM + PART_ID] = { "VICTIM", "victim", 0 },
	[VICTIM + PART_USER] = { "USER", "victim_user", COLUMN_SHRINKS },
	[VICTIM + PART_ACCOUNT] = { NULL, "victim_account", 0 },
	[VICTIM + PART_CLASS] = { "CLASS", "victim_class", 0 },
	[VICTIM + PART_QUEUE] = { "QUEUE", "victim_queue", COLUMN_SHRINKS },
	[VICTIM + PART_GPUS] = { "GPUS", "gpus", COLUMN_NUMBER },
	[STARTED_AT] = { NULL, "started_at", COLUMN_NUMBER },
	[SAVED_AT] = { NULL, "saved_at", COLUMN_NUMBER },
	[UNSAVED] = { "UNSAVED", "unsaved_seconds", COLUMN_NUMBER },
	[LOST_HOURS] = { "LOST-H", "lost_gpu_hours", COLUMN_NUMBER },
	[LOST_SECONDS] = { NULL, "lost_gpu_seconds", COLUMN_NUMBER },
	[BILLING] = { NULL, "billing", COLUMN_NUMBER },
	[LOST_BILLING] = { NULL, "lost_billing_seconds", COLUMN_NUMBER },
	[GRACE] = { "GRACE", "grace_used_seconds", COLUMN_NUMBER },
	[PREEMPTOR + PART_ID] = { "BY", "preemptor", 0 },
	[PREEMPTOR +
		PART_USER] = { "BY-USER", "preemptor_user", COLUMN_SHRINKS },
	[PREEMPTOR + PART_ACCOUNT] = { NULL, "preemptor_account", 0 },
	[PREEMPTOR + PART_CLASS] = { "BY-CLASS", "preemptor_class", 0 },
	[PREEMPTOR +
		PART_QUEUE] = { "BY-QUEUE", "preemptor_queue", COLUMN_SHRINKS },
	[PREEMPTOR + PART_GPUS] = { NULL, "preemptor_gpus", COLUMN_NUMBER },
};

typedef struct {
	table_t *table;
	const cluster_t *cluster;
	accounting_t *accounting;
} sheet_t;

static void set_job(const sheet_t *sheet, int first,
		    const slurmdb_job_rec_t *run, int64_t gpus)
{
	table_t *table = sheet->table;
	sclass_class_t class = cluster_job_class(
		sheet->cluster, run->partition,
		accounting_qos_name(sheet->accounting, run->qosid));

	table_text(table, first + PART_ID,
		   accounting_job_name(sheet->accounting, run));
	table_text(table, first + PART_USER,
		   run->user ? run->user : user_name(run->uid));
	table_text(table, first + PART_ACCOUNT, run->account);
	table_text(table, first + PART_CLASS, sclass_class_name(class));
	table_colour(table, first + PART_CLASS, class);
	table_text(table, first + PART_QUEUE, run->partition);
	table_number(table, first + PART_GPUS, gpus);
}

static void add_row(const sheet_t *sheet, const preempted_run_t *run)
{
	const sclass_facts_t *facts = &run->facts;
	table_t *table = sheet->table;

	table_add_row(table);
	table_text(table, WHEN, text_time(run->ended_at).text);
	table_number(table, ENDED_AT, run->ended_at);
	set_job(sheet, VICTIM, run->victim, run->gpus);
	table_number(table, STARTED_AT, run->victim->start);
	table_number(table, SAVED_AT, facts->save.at ? facts->save.at : -1);
	table_seconds(table, UNSAVED, run->unsaved_seconds);
	table_format(table, LOST_HOURS, "%.2f",
		     (double) run->lost_gpu_seconds / SECONDS_PER_HOUR);
	table_number(table, LOST_SECONDS, run->lost_gpu_seconds);
	table_number(table, BILLING, run->billing);
	table_number(table, LOST_BILLING, run->lost_billing_seconds);
	if (facts->preempted_at) {
		table_number(table, PREEMPTED_AT, facts->preempted_at);
		table_seconds(table, GRACE,
			      run->ended_at - facts->preempted_at);
	}
	if (run->preemptor)
		set_job(sheet, PREEMPTOR, run->preemptor, run->preemptor_gpus);
	else if (facts->preempted_by)
		table_number(table, PREEMPTOR + PART_ID, facts->preempted_by);
}

static void show(const selection_t *selection, const output_t *output)
{
	accounting_t accounting;
	cluster_t cluster;

	cluster_load(&cluster);
	accounting_open(&accounting, cluster.conf->cluster_name);

	preempted_runs_t list =
		preempted_runs_load(&cluster, &accounting, selection);
	sheet_t sheet = {
		table_create("preemptions", columns, COLUMN_COUNT, output),
		&cluster,
		&accounting,
	};

	for (int i = 0; i < list.count; i++)
		add_row(&sheet, &list.runs[i]);
	table_finish(sheet.table);
	free(list.runs);
	accounting_close(&accounting);
	cluster_destroy(&cluster);
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		SELECTION_OPTIONS,
		OUTPUT_OPTIONS,
		{ 0 },
	};
	selection_t selection = { 0 };
	output_t output = { 0 };
	int option;

	while ((option = command_next_option(&preemptions_command, argc, argv,
					     options, 0)) != -1) {
		selection_option(&selection, option, optarg);
		output_option(&output, option);
	}
	selection_read_window(&selection);
	show(&selection, &output);
	free(selection.users.uids);
	return STATUS_OK;
}

const command_t preemptions_command = {
	.name = "preemptions",
	.summary =
		"each preempted run, its preemptor and the work that it lost",
	.help = "Usage: sclass preemptions [OPTION]...\n"
		"List the runs that preemption has ended. The options choose among the victims,\n"
		"and times are as for sacct. UNSAVED is the time from the last save, or else\n"
		"from the start, to the end; LOST-H is that in GPU-hours.\n"
		"\n" SELECTION_HELP OUTPUT_HELP "\n"
		"Examples:\n"
		"  sclass preemptions -p research --start now-7days\n"
		"  sclass preemptions -S 2025-01-01 -E 2025-02-01 -A physics --parsable\n",
	.run = run,
};
