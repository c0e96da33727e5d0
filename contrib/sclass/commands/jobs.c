/* sclass jobs: running jobs, then pending ones as they may start. */
#include <string.h>
#include <unistd.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/forecast/forecast.h"
#include "contrib/sclass/reports/controls.h"
#include "contrib/sclass/slurm/job.h"
#include "contrib/sclass/output/table.h"
#include "contrib/sclass/slurm/users.h"

#define OPTION_ME (OPTION_JSON + 1)

/* One long name must not widen every row. */
#define WIDEST_ID 20
#define WIDEST_NAME 20

enum {
	SHORT_ID,
	ID,
	QUEUE,
	CLASS,
	USER,
	ACCOUNT,
	SHORT_NAME,
	NAME,
	GPUS,
	TASKS,
	STATE,
	WAIT,
	START_TEXT,
	RUN,
	STATUS,
	REASON,
	OTHER_JOB,
	SLURM_REASON,
	PREEMPTIONS,
	NODES,
	SAVED_AT,
	UNSAVED,
	START,
	MARKS,
};

static const column_t columns[] = {
	[SHORT_ID] = { "JOBID", NULL, 0 },
	[ID] = { NULL, "job", 0 },
	[QUEUE] = { "QUEUE", "queue", COLUMN_SHRINKS },
	[CLASS] = { "CLASS", "class", 0 },
	[USER] = { "USER", "user", COLUMN_SHRINKS },
	[ACCOUNT] = { NULL, "account", 0 },
	[SHORT_NAME] = { "NAME", NULL, COLUMN_SHRINKS_FIRST },
	[NAME] = { NULL, "name", 0 },
	[GPUS] = { "GPUS", "gpus", COLUMN_NUMBER },
	[TASKS] = { NULL, "tasks", COLUMN_NUMBER },
	[STATE] = { NULL, "state", 0 },
	[WAIT] = { "WAIT", "wait_seconds", COLUMN_NUMBER },
	[START_TEXT] = { "START", NULL, COLUMN_NUMBER },
	[RUN] = { NULL, "run_seconds", COLUMN_NUMBER },
	[STATUS] = { "STATUS", NULL, 0 },
	[REASON] = { NULL, "reason", 0 },
	[OTHER_JOB] = { NULL, "other_job", 0 },
	[SLURM_REASON] = { NULL, "slurm_reason", 0 },
	[PREEMPTIONS] = { NULL, "preemptions", COLUMN_NUMBER },
	[NODES] = { NULL, "nodes", 0 },
	[SAVED_AT] = { NULL, "saved_at", COLUMN_NUMBER },
	[UNSAVED] = { NULL, "unsaved_seconds", COLUMN_NUMBER },
	[START] = { NULL, "expected_start", COLUMN_NUMBER },
	[MARKS] = MARK_COLUMNS,
};

typedef struct {
	const cluster_t *cluster;
	const char *queues;
	bool all;
	user_set_t users;
} filter_t;

static bool is_wanted(const job_t *job, const void *arg)
{
	const filter_t *filter = arg;

	if (!user_set_has(&filter->users, job->info->user_id))
		return false;

	for (const char *at = job->info->partition; at;
	     at = text_list_next(at)) {
		const queue_t *queue = cluster_queue(filter->cluster, at);

		if (filter->queues ?
			    text_list_has(filter->queues, at) :
			    !queue || queue_is_shown(queue, filter->all, NULL))
			return true;
	}
	return false;
}

static void set_pending_status(table_t *table, const job_t *job,
			       const char *other, time_t now)
{
	static const char *const relations[] = {
		[SCLASS_WHY_VICTIMS] = "preempting",
		[SCLASS_WHY_TURN] = "behind",
		[SCLASS_WHY_HIGHER_CLASS] = "yields to",
	};
	sclass_why_t why = job->reason.why;
	const char *reason = job_slurm_reason(job);

	if (other && why < COUNT_OF(relations) && relations[why])
		table_format(table, STATUS, "%s %s", relations[why], other);
	else if (why == SCLASS_WHY_BEGIN_TIME && job->facts.preemptions)
		table_text(table, STATUS, "requeued");
	else if (why == SCLASS_WHY_SET_ASIDE && job->reason.until > now)
		table_format(table, STATUS, "set-aside %s",
			     text_duration(job->reason.until - now).text);
	else if (why)
		table_text(table, STATUS, sclass_why_name(why));
	else if (!strcmp(reason, "None"))
		table_text(table, STATUS, "pending");
	else
		table_format(table, STATUS, "(%s)", reason);
	table_text(table, SLURM_REASON, reason);
}

static void set_running_status(table_t *table, const job_t *job,
			       const char *other, time_t now)
{
	int64_t seconds = now - job->info->start_time;

	if (other)
		table_format(table, STATUS, "leaving for %s", other);
	else if (job_saved_at(job) > 0)
		table_format(table, STATUS, "%s %s, saved %s ago",
			     job_state_name(job), text_duration(seconds).text,
			     text_duration(now - job_saved_at(job)).text);
	else
		table_format(table, STATUS, "%s %s", job_state_name(job),
			     text_duration(seconds).text);
	table_seconds(table, RUN, seconds > 0 ? seconds : 0);
	table_text(table, NODES, job->info->nodes);
}

static void set_with_short_form(table_t *table, int column, int short_column,
				const char *text, size_t limit)
{
	char *shortened = text_shortened(text, limit);

	table_text(table, column, text);
	table_text(table, short_column, shortened);
	free(shortened);
}

static void add_row(table_t *table, const job_list_t *list, const job_t *job,
		    time_t now)
{
	const slurm_job_info_t *info = job->info;
	uint32_t other_id = job_other_job(job);
	char *other = other_id ? job_list_name_id(list, other_id) : NULL;
	char *id = job_name_id(job);

	table_add_row(table);
	set_with_short_form(table, ID, SHORT_ID, id, WIDEST_ID);
	set_with_short_form(table, NAME, SHORT_NAME, info->name, WIDEST_NAME);
	table_text(table, QUEUE, info->partition);
	table_text(table, CLASS, sclass_class_name(job->place.class));
	table_colour(table, CLASS, job->place.class);
	table_text(table, USER, user_name(info->user_id));
	table_text(table, ACCOUNT, info->account);
	table_number(table, GPUS, job->gpus);
	table_number(table, TASKS, job->tasks);
	table_text(table, STATE, job_state_name(job));
	table_seconds(table, WAIT, job_wait(job, now));
	table_text(table, REASON, job_reason(job));
	table_text(table, OTHER_JOB, other);
	table_number(table, PREEMPTIONS, job->facts.preemptions);
	table_number(table, SAVED_AT, job_saved_at(job));
	table_seconds(table, UNSAVED, job_unsaved(job, now));
	if (job->phase == PHASE_PENDING)
		set_pending_status(table, job, other, now);
	else
		set_running_status(table, job, other, now);
	controls_set_marks(table, MARKS, job);
	if (job->promotion || job->protection)
		table_append(table, STATUS,
			     job->promotion ? ", promoted" : ", protected");
	free(id);
	free(other);
}

static void set_start(table_t *table, int64_t start, time_t now)
{
	table_number(table, START, start);
	if (start > now)
		table_format(table, START_TEXT, "+%s",
			     text_duration(start - now).text);
	else if (start >= 0)
		table_text(table, START_TEXT, "now");
}

static bool wants_pending(const job_list_t *list, const filter_t *filter)
{
	for (int i = 0; i < list->count; i++)
		if (list->jobs[i].phase == PHASE_PENDING &&
		    is_wanted(&list->jobs[i], filter))
			return true;
	return false;
}

static bool has_any_start(const forecast_t *forecast, const job_list_t *list,
			  const filter_t *filter)
{
	for (int i = 0; i < list->count; i++)
		if (forecast_start(forecast, &list->jobs[i], 0) >= 0 &&
		    is_wanted(&list->jobs[i], filter))
			return true;
	return false;
}

static void show(const cluster_t *cluster, const filter_t *filter,
		 const output_t *output)
{
	column_t shown[COUNT_OF(columns)];
	forecast_t forecast = { 0 };
	rights_t rights = { 0 };
	job_list_t list;

	job_list_load(&list, cluster, true);
	if (wants_pending(&list, filter)) {
		rights_load(&rights, cluster->conf, false);
		forecast_load(&forecast, cluster, &list, &rights);
		forecast_play(&forecast, is_wanted, filter);
	}
	memcpy(shown, columns, sizeof(shown));
	if (!has_any_start(&forecast, &list, filter))
		shown[START_TEXT].title = NULL;

	const job_t **jobs = job_list_in_order(&list);
	table_t *table = table_create("jobs", shown, COUNT_OF(shown), output);
	time_t now = time(NULL);

	for (int i = 0; i < list.count && jobs[i]->phase != PHASE_OVER; i++) {
		if (!is_wanted(jobs[i], filter))
			continue;
		add_row(table, &list, jobs[i], now);
		set_start(table, forecast_start(&forecast, jobs[i], 0), now);
	}
	table_finish(table);
	controls_print_pauses(cluster, output);
	free((void *) jobs);
	forecast_destroy(&forecast);
	rights_destroy(&rights);
	job_list_destroy(&list);
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "partition", required_argument, NULL, 'p' },
		{ "queue", required_argument, NULL, 'p' },
		{ "user", required_argument, NULL, 'u' },
		{ "me", no_argument, NULL, OPTION_ME },
		{ "all", no_argument, NULL, 'a' },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	output_t output = { 0 };
	cluster_t cluster;
	filter_t filter = { .cluster = &cluster };
	int option;

	while ((option = command_next_option(&jobs_command, argc, argv, options,
					     0)) != -1) {
		if (option == 'p')
			filter.queues = optarg;
		else if (option == 'a')
			filter.all = true;
		else if (option == OPTION_ME)
			user_set_add(&filter.users, getuid());
		else if (option == 'u')
			user_set_add_list(&filter.users, optarg);
		else
			output_option(&output, option);
	}

	cluster_load(&cluster);
	cluster_need_named_queues(&cluster, filter.queues);
	show(&cluster, &filter, &output);
	cluster_destroy(&cluster);
	free(filter.users.uids);
	return STATUS_OK;
}

const command_t jobs_command = {
	.name = "jobs",
	.summary =
		"running jobs, and pending ones in the order in which they may start",
	.help = "Usage: sclass jobs [OPTION]...\n"
		"List running jobs, then pending jobs in the order in which they may start.\n"
		"START is how soon each is expected to, if all jobs run to their time limits.\n"
		"\n"
		"  -p, --partition QUEUES  only these queues (also --queue)\n"
		"  -u, --user USERS        only these users\n"
		"      --me                only your own jobs\n"
		"  -a, --all               hidden queues too\n" OUTPUT_HELP "\n"
		"Examples:\n"
		"  sclass jobs --me\n"
		"  sclass jobs -p research --json | jq '.jobs[] | select(.class == \"high\")'\n",
	.run = run,
};
