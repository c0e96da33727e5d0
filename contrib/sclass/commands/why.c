/* sclass why: what a job waits for, or who preempted it. */
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/slurm/accounting.h"
#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/forecast/forecast.h"
#include "contrib/sclass/reports/controls.h"
#include "contrib/sclass/reports/explain.h"
#include "contrib/sclass/output/table.h"

/* Of an array's tasks; programs get them all. */
#define MOST_FOR_PEOPLE 4

enum {
	ID,
	STATE,
	QUEUE,
	CLASS,
	GPUS,
	REASON,
	OTHER_JOB,
	UNTIL,
	PREEMPTIONS,
	PREEMPTED_BY,
	PREEMPTED_AT,
	PREEMPTIBLE_BY,
	EXPLANATION,
	ADVICE,
	COMMAND,
	SAVED_AT,
	UNSAVED,
	QUOTA,
	START,
	MARKS,
};

static const column_t columns[] = {
	[ID] = { NULL, "job", 0 },
	[STATE] = { NULL, "state", 0 },
	[QUEUE] = { NULL, "queue", 0 },
	[CLASS] = { NULL, "class", 0 },
	[GPUS] = { NULL, "gpus", COLUMN_NUMBER },
	[REASON] = { NULL, "reason", 0 },
	[OTHER_JOB] = { NULL, "other_job", 0 },
	[UNTIL] = { NULL, "until", COLUMN_NUMBER },
	[PREEMPTIONS] = { NULL, "preemptions", COLUMN_NUMBER },
	[PREEMPTED_BY] = { NULL, "preempted_by", 0 },
	[PREEMPTED_AT] = { NULL, "preempted_at", COLUMN_NUMBER },
	[PREEMPTIBLE_BY] = { NULL, "preemptible_by", 0 },
	[EXPLANATION] = { NULL, "explanation", 0 },
	[ADVICE] = { NULL, "advice", 0 },
	[COMMAND] = { NULL, "command", 0 },
	[SAVED_AT] = { NULL, "saved_at", COLUMN_NUMBER },
	[UNSAVED] = { NULL, "unsaved_seconds", COLUMN_NUMBER },
	[QUOTA] = { NULL, "quota", 0 },
	[START] = { NULL, "expected_start", COLUMN_NUMBER },
	[MARKS] = MARK_COLUMNS,
};

typedef struct {
	explain_context_t context;
	forecast_t forecast; /* from the first pending job on */
	const output_t *output;
	table_t *table; /* for programs, from the first answer on */
	int count;
} answer_t;

static void set_job_id(const answer_t *answer, int column, uint32_t job_id)
{
	char *id = job_list_name_id(answer->context.list, job_id);

	table_text(answer->table, column, job_id ? id : NULL);
	free(id);
}

static void add_row(answer_t *answer, const job_t *job, const char *id,
		    const explanation_t *words)
{
	int64_t until =
		job_is_leaving(job) ? job->info->end_time : job->reason.until;

	if (!answer->table)
		answer->table = table_create("jobs", columns, COUNT_OF(columns),
					     answer->output);

	table_t *table = answer->table;

	table_add_row(table);
	table_text(table, ID, id);
	table_text(table, STATE, job_state_name(job));
	table_text(table, QUEUE, job->info->partition);
	table_text(table, CLASS, sclass_class_name(job->place.class));
	table_number(table, GPUS, job->gpus);
	table_text(table, REASON, job_reason(job));
	set_job_id(answer, OTHER_JOB, job_other_job(job));
	table_number(table, UNTIL, until ? until : -1);
	table_number(table, PREEMPTIONS, job->facts.preemptions);
	table_number(table, SAVED_AT, job_saved_at(job));
	table_seconds(table, UNSAVED, job_unsaved(job, answer->context.now));
	set_job_id(answer, PREEMPTED_BY, job->facts.preempted_by);
	table_number(table, PREEMPTED_AT,
		     job->facts.preempted_at ? job->facts.preempted_at : -1);
	table_text(table, PREEMPTIBLE_BY, words->preemptors);
	table_text(table, EXPLANATION, words->situation);
	table_text(table, ADVICE, words->advice);
	table_text(table, COMMAND, words->command);
	table_text(table, QUOTA, words->quota);
	controls_set_marks(table, MARKS, job);
}

/* Leaves the job only the tasks that were asked about, and names it. */
static char *narrow(job_t *job, const job_id_t *asked)
{
	if (!asked->tasks)
		return job_name_id(job);

	char *tasks = job_select_tasks(job, asked->tasks);
	char *id;

	job->tasks = task_list_read(tasks).count;
	id = text_format(job->tasks > 1 ? "%u_[%s]" : "%u_%s", asked->job,
			 tasks);
	free(tasks);
	return id;
}

static bool is_asked(const job_t *job, const void *asked)
{
	return job_matches(job, asked);
}

/* Of an array, that of the first task that was asked about. */
static int64_t expected_start(answer_t *answer, const job_t *job)
{
	const explain_context_t *context = &answer->context;
	int64_t nth = 0;

	if (job->phase != PHASE_PENDING)
		return -1;
	if (!answer->forecast.list) {
		forecast_load(&answer->forecast, context->cluster,
			      context->list, context->rights);
		forecast_play(&answer->forecast, is_asked, &context->asked);
	}
	if (context->asked.tasks) {
		char *asked = job_select_tasks(job, context->asked.tasks);
		char *range = text_format("0-%u", task_list_read(asked).lowest);
		char *up_to_it = job_select_tasks(job, range);

		nth = task_list_read(up_to_it).count - 1;
		free(asked);
		free(range);
		free(up_to_it);
	}
	return forecast_start(&answer->forecast, job, nth);
}

static void explain_start(const answer_t *answer, const job_t *job,
			  int64_t start, char **text)
{
	const forecast_t *forecast = &answer->forecast;

	if (start > forecast->now)
		text_append(
			text,
			" It is expected to start at %s, in %s, if all jobs run to their time limits.",
			text_time(start).text,
			text_duration(start - forecast->now).text);
	else if (start >= 0)
		text_append(text, " It is expected to start now.");
	else if (job->phase == PHASE_PENDING && forecast->obstacle)
		text_append(text, " There is no forecast, as %s.",
			    forecast->obstacle);
}

static void answer_for(answer_t *answer, const job_t *job)
{
	bool for_people = answer->output->format == FORMAT_PEOPLE;

	if (!job_matches(job, &answer->context.asked) ||
	    (++answer->count > MOST_FOR_PEOPLE && for_people))
		return;

	job_t one = *job;
	char *id = narrow(&one, &answer->context.asked);
	explanation_t words = explain(&answer->context, &one, id);
	int64_t start = expected_start(answer, job);

	explain_start(answer, job, start, &words.situation);
	if (words.history)
		text_append(&words.situation, " %s", words.history);
	if (words.exposure)
		text_append(&words.situation, " %s", words.exposure);
	if (for_people) {
		if (answer->count > 1)
			putchar('\n');
		output_paragraph("", "", words.situation);
		if (words.advice)
			output_paragraph("", "", words.advice);
		if (words.command)
			output_line("  ", words.command);
	} else {
		add_row(answer, job, id, &words);
		table_number(answer->table, START, start);
	}
	explanation_destroy(&words);
	free(id);
}

static void answer_from_controller(answer_t *answer, phase_t phase)
{
	const job_list_t *list = answer->context.list;

	for (int i = 0; i < list->count; i++)
		if (list->jobs[i].phase == phase)
			answer_for(answer, &list->jobs[i]);
}

static void answer_from_record(answer_t *answer, const accounting_t *accounting,
			       const slurmdb_job_rec_t *record)
{
	slurm_job_info_t info = {
		.job_id = record->jobid,
		.array_job_id = record->array_job_id,
		.array_task_id = record->array_task_id,
		.array_task_str = record->array_task_str,
		.het_job_id = record->het_job_id,
		.het_job_offset = record->het_job_offset,
		.job_state = record->state,
		.partition = record->partition,
		.qos = (char *) accounting_qos_name(accounting, record->qosid),
		.admin_comment = record->admin_comment,
		.start_time = record->start,
		.end_time = record->end,
		.suspend_time = record->end,
		.pre_sus_time = record->elapsed,
		.tres_req_str =
			accounting_tres_text(accounting, record->tres_req_str),
		.tres_alloc_str = accounting_tres_text(accounting,
						       record->tres_alloc_str),
	};
	job_t job = job_from_info(answer->context.cluster, &info);

	if (job.phase == PHASE_OVER)
		answer_for(answer, &job);
	free(info.tres_req_str);
	free(info.tres_alloc_str);
}

static void answer_from_accounting(answer_t *answer)
{
	const slurm_conf_t *conf = answer->context.cluster->conf;
	accounting_t accounting;

	if (!accounting_is_set_up(conf))
		return;
	accounting_open(&accounting, conf->cluster_name);
	for (slurmdb_job_rec_t **record =
		     accounting_job(&accounting, answer->context.asked.job);
	     *record; record++)
		answer_from_record(answer, &accounting, *record);
	accounting_close(&accounting);
}

static void find_answers(answer_t *answer)
{
	bool is_whole_array = false;

	answer_from_controller(answer, PHASE_PENDING);
	answer_from_controller(answer, PHASE_RUNNING);
	for (int i = 0; i < answer->context.list->count; i++)
		is_whole_array |=
			!answer->context.asked.tasks &&
			answer->context.list->jobs[i].info->array_job_id ==
				answer->context.asked.job;

	/* slurmdbd lags, but only it has every finished task of an array. */
	if (!answer->count && !is_whole_array)
		answer_from_controller(answer, PHASE_OVER);
	if (!answer->count)
		answer_from_accounting(answer);
	if (!answer->count)
		answer_from_controller(answer, PHASE_OVER);
}

static status_t ask(const job_id_t *id, const char *text,
		    const output_t *output)
{
	cluster_t cluster;
	job_list_t list;
	rights_t rights;

	cluster_load(&cluster);
	job_list_load(&list, &cluster, true);
	rights_load(&rights, cluster.conf, false);

	answer_t answer = {
		.context = { &cluster, &list, &rights, time(NULL), *id },
		.output = output,
	};

	find_answers(&answer);
	if (answer.table)
		table_finish(answer.table);
	else if (answer.count > MOST_FOR_PEOPLE)
		printf("\n%d more are left out; ask for one by its id, or use --json.\n",
		       answer.count - MOST_FOR_PEOPLE);
	else if (!answer.count)
		command_fail(STATUS_NOT_FOUND, "no job %s%s", text,
			     cluster_hides_jobs(&cluster) ?
				     " that you may see" :
				     "");

	forecast_destroy(&answer.forecast);
	rights_destroy(&rights);
	job_list_destroy(&list);
	cluster_destroy(&cluster);
	return answer.count ? STATUS_OK : STATUS_NOT_FOUND;
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = { OUTPUT_OPTIONS, { 0 } };
	output_t output = { 0 };
	job_id_t id;
	int option;

	while ((option = command_next_option(&why_command, argc, argv, options,
					     1)) != -1)
		output_option(&output, option);

	if (optind == argc)
		return command_fail(STATUS_USAGE,
				    "name a job; see 'sclass why --help'");
	if (!job_id_parse(argv[optind], &id))
		return command_fail(
			STATUS_USAGE,
			"'%s' is no job id; try 1234, 1234_7 or 1234+1",
			argv[optind]);
	return ask(&id, argv[optind], &output);
}

const command_t why_command = {
	.name = "why",
	.summary = "what a job waits for, or who preempted it",
	.help = "Usage: sclass why [OPTION]... JOBID\n"
		"Say what a job waits for or who preempted it, what could preempt it, and what\n"
		"you can do. Finished jobs come from the accounting.\n"
		"\n" OUTPUT_HELP "\n"
		"Examples:\n"
		"  sclass why 1234\n"
		"  sclass why 1234_7       a task of an array\n"
		"  sclass why 1234_[4-9]   several of them\n"
		"  sclass why 1234+1       a component of a heterogeneous job\n",
	.run = run,
};
