/* sclass when: for each class, when a job would start and whom it would stop.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/forecast/forecast.h"
#include "contrib/sclass/output/table.h"
#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/slurm/gpus.h"

#define MOST_GPUS 1000000

enum {
	QUEUE,
	CLASS,
	START,
	START_TEXT,
	WAIT,
	PREEMPTS,
	PREEMPTED_JOBS,
	PREEMPTED_GPUS,
	LOST,
	VICTIMS_TEXT,
};

static const column_t columns[] = {
	[QUEUE] = { "QUEUE", "queue", 0 },
	[CLASS] = { "CLASS", "class", 0 },
	[START] = { NULL, "expected_start", COLUMN_NUMBER },
	[START_TEXT] = { "START", NULL, 0 },
	[WAIT] = { "WAIT", "wait_seconds", COLUMN_NUMBER },
	[PREEMPTS] = { NULL, "preempts", 0 },
	[PREEMPTED_JOBS] = { NULL, "preempted_jobs", COLUMN_NUMBER },
	[PREEMPTED_GPUS] = { NULL, "preempted_gpus", COLUMN_NUMBER },
	[LOST] = { "LOST-H", "lost_gpu_hours", COLUMN_NUMBER },
	[VICTIMS_TEXT] = { "PREEMPTS", NULL, COLUMN_SHRINKS },
};

typedef struct {
	const char *queue, *account;
	char *gpus; /* as in a job's record, or NULL */
	uint32_t nodes; /* or 0 */
	uint32_t minutes; /* or NO_VAL */
	output_t output;
} question_t;

static const queue_t *find_queue(const cluster_t *cluster, const char *name)
{
	const queue_t *queue = cluster_queue(cluster, name);

	cluster_need_queues(cluster);
	cluster_need_named_queues(cluster, name);
	for (int i = 0; !queue && i < cluster->queue_count; i++)
		if (cluster->queues[i].partition->flags & PART_FLAG_DEFAULT)
			queue = &cluster->queues[i];
	if (!queue)
		command_exit(STATUS_USAGE,
			     "there is no default queue; name one with -p");
	if (!queue_is_managed(queue))
		command_exit(STATUS_FAILED,
			     "%s offers no classes; see 'sclass queues'",
			     queue->name);
	return queue;
}

static uint32_t minutes_in(const queue_t *queue, uint32_t minutes)
{
	const partition_info_t *partition = queue->partition;

	if (minutes == NO_VAL)
		minutes = partition->default_time == NO_VAL ?
				  partition->max_time :
				  partition->default_time;
	if (minutes > partition->max_time)
		command_exit(
			STATUS_FAILED, "%s allows a time limit of at most %s",
			queue->name,
			text_duration(60 * (int64_t) partition->max_time).text);
	return minutes;
}

/* The QOS by which this user could have the class, or NULL. */
static const slurmdb_qos_rec_t *usable_qos(const forecast_t *forecast,
					   const question_t *question,
					   const queue_t *queue,
					   sclass_class_t class)
{
	const cluster_t *cluster = forecast->cluster;
	const rights_t *rights = forecast->rights;
	const slurmdb_assoc_rec_t *association = rights_association(
		rights,
		question->account ? question->account : rights->default_account,
		queue->name);
	bool may_use_any = !(cluster->conf->accounting_storage_enforce &
			     COMPAT_ENFORCE_QOS);
	const char *name;

	if (question->account && !association)
		command_exit(STATUS_NOT_FOUND,
			     "you are not in the account '%s'",
			     question->account);
	for (int i = 0; (name = sclass_config_qos(cluster->config, class, i));
	     i++) {
		const slurmdb_qos_rec_t *qos = rights_qos(rights, name);

		if (qos &&
		    sclass_allow_qos_has(queue->partition->allow_qos, name) &&
		    (may_use_any ||
		     (association && rights_grant(association, qos))))
			return qos;
	}
	return NULL;
}

static void add_row(table_t *table, const job_t *job,
		    const prospect_t *prospect, time_t now)
{
	char *ids = NULL;

	table_add_row(table);
	table_text(table, QUEUE, job->queue->name);
	table_text(table, CLASS, sclass_class_name(job->place.class));
	table_colour(table, CLASS, job->place.class);
	if (prospect->start < 0)
		return;
	for (int i = 0; i < prospect->victims.count; i++) {
		char *id = job_name_id(prospect->victims.items[i]);

		text_append(&ids, "%s%s", i ? "," : "", id);
		free(id);
	}
	table_number(table, START, prospect->start);
	table_text(table, START_TEXT,
		   prospect->start > now ? text_time(prospect->start).text :
					   "now");
	table_seconds(table, WAIT, prospect->start - now);
	table_text(table, PREEMPTS, ids);
	table_text(table, VICTIMS_TEXT, ids ? ids : "nobody");
	table_number(table, PREEMPTED_JOBS, prospect->victims.count);
	table_number(table, PREEMPTED_GPUS, prospect->gpus);
	table_format(table, LOST, "%.2f",
		     (double) prospect->lost_gpu_seconds / 3600);
	free(ids);
}

/* It asks for GPUs alone: one CPU on each node, and no memory. */
static slurm_job_info_t info_for(const question_t *question,
				 const queue_t *queue)
{
	return (slurm_job_info_t){
		.job_id = NO_VAL - 1,
		.job_state = JOB_PENDING,
		.partition = (char *) queue->name,
		.tres_per_job = question->gpus,
		.num_nodes = MAX(question->nodes, 1),
		.max_nodes = question->nodes,
		.time_limit = minutes_in(queue, question->minutes),
		.priority = 1,
		.shared = NO_VAL16,
	};
}

static void answer(forecast_t *forecast, const question_t *question,
		   const queue_t *queue)
{
	slurm_job_info_t infos[SCLASS_CLASS_COUNT];
	job_t jobs[SCLASS_CLASS_COUNT];
	prospect_t prospects[SCLASS_CLASS_COUNT];
	bool has_unknown = false;
	int count = 0;

	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		const slurmdb_qos_rec_t *qos =
			usable_qos(forecast, question, queue, class);

		if (!qos)
			continue;
		infos[count] = info_for(question, queue);
		infos[count].eligible_time = forecast->now;
		infos[count].qos = qos->name;
		jobs[count] = job_from_info(forecast->cluster, &infos[count]);
		count++;
	}
	if (!count)
		command_exit(STATUS_FAILED,
			     "you may use none of the classes of %s",
			     queue->name);
	forecast_prospects(forecast, jobs, count, prospects);

	table_t *table = table_create("when", columns, COUNT_OF(columns),
				      &question->output);

	for (int i = 0; i < count; i++) {
		add_row(table, &jobs[i], &prospects[i], forecast->now);
		has_unknown |= prospects[i].start < 0;
		free(prospects[i].victims.items);
	}
	table_finish(table);
	if (forecast->obstacle)
		command_fail(STATUS_OK, "no forecast: %s", forecast->obstacle);
	else if (has_unknown && question->output.format == FORMAT_PEOPLE &&
		 !question->output.no_header)
		puts("\n-: too large for the queue, behind a job with no time limit, or too far off.");
}

static void ask(const question_t *question)
{
	forecast_t forecast;
	cluster_t cluster;
	job_list_t list;
	rights_t rights;

	cluster_load(&cluster);

	const queue_t *queue = find_queue(&cluster, question->queue);

	job_list_load(&list, &cluster, true);
	rights_load(&rights, cluster.conf, true);
	forecast_load(&forecast, &cluster, &list, &rights);
	answer(&forecast, question, queue);
	forecast_destroy(&forecast);
	rights_destroy(&rights);
	job_list_destroy(&list);
	cluster_destroy(&cluster);
}

/* "[TYPE:]N" */
static char *read_gpus(const char *text)
{
	const char *colon = strrchr(text, ':');

	(void) command_number("--gpus", colon ? colon + 1 : text, 0, MOST_GPUS);
	return text_format("gres/gpu:%s", text);
}

static uint32_t read_minutes(const char *text)
{
	uint32_t minutes = slurm_time_str2mins(text);

	if (!*text || (minutes != INFINITE && minutes > INT32_MAX))
		command_exit(
			STATUS_USAGE,
			"--time: '%s' is no time limit; try 90, 1:30:00 or 2-0",
			text);
	return minutes ? minutes : INFINITE;
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "partition", required_argument, NULL, 'p' },
		{ "queue", required_argument, NULL, 'p' },
		{ "gpus", required_argument, NULL, 'G' },
		{ "nodes", required_argument, NULL, 'N' },
		{ "time", required_argument, NULL, 't' },
		{ "account", required_argument, NULL, 'A' },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	question_t question = { .minutes = NO_VAL };
	const char *gpus = NULL;
	int option;

	while ((option = command_next_option(&when_command, argc, argv, options,
					     0)) != -1) {
		if (option == 'p')
			question.queue = optarg;
		else if (option == 'G')
			gpus = optarg;
		else if (option == 'N')
			question.nodes = command_number("--nodes", optarg, 1,
							MODEL_MAX_NODES);
		else if (option == 't')
			question.minutes = read_minutes(optarg);
		else if (option == 'A')
			question.account = optarg;
		else
			output_option(&question.output, option);
	}
	if (!gpus)
		command_exit(STATUS_USAGE,
			     "give --gpus; see 'sclass when --help'");
	if (text_list_next(question.queue))
		command_exit(STATUS_USAGE, "name one queue at a time");
	question.gpus = read_gpus(gpus);

	int64_t count = gpus_in_gres(question.gpus, NULL);

	if (count && count < question.nodes)
		command_exit(
			STATUS_USAGE,
			"--gpus counts those of all nodes, and cannot be under --nodes");
	ask(&question);
	free(question.gpus);
	return STATUS_OK;
}

const command_t when_command = {
	.name = "when",
	.summary =
		"when a job would start in each class, and what it would preempt",
	.help = "Usage: sclass when --gpus [TYPE:]N [OPTION]...\n"
		"For each class that you may use, say when such a job would start and what it\n"
		"would preempt, if all jobs ran to their time limits. It submits nothing.\n"
		"\n"
		"  -G, --gpus [TYPE:]N     the job's GPUs, on all nodes together\n"
		"  -p, --partition QUEUE   its queue (the default one; also --queue)\n"
		"  -N, --nodes N           its nodes (as many as it takes)\n"
		"  -t, --time TIME         its time limit, as for sbatch (the queue's default)\n"
		"  -A, --account ACCOUNT   its account (your default one)\n" OUTPUT_HELP
		"\n"
		"Examples:\n"
		"  sclass when --gpus 8\n"
		"  sclass when -p research --gpus 16 -N 2 -t 4:00:00\n",
	.run = run,
};
