/*
 * bench-load: submits and watches jobs by the thousand, without a process each.
 *
 * Each line of input gets one line of answer, or "error: " and the cause.
 *
 *   allocate KEY=VALUE...  as salloc --no-shell, but never waits  ID
 *   batch KEY=VALUE...     as sbatch                              ID
 *   end ID                 as scancel                             ok
 *   begin ID               cuts the requeue delay short           ok
 *   saved ID               as sclass saved, with no rate limit    PAUSE
 *   ping                   the cheapest of Slurm's own RPCs       ok
 *   jobs [ID]              ID:STATE:RESTARTS for each job
 *   cycles                 main cycles, backfill cycles, jobs that backfill saw
 *
 * Keys: partition, qos, account, nodes, nodelist, gpus, gpus-per-node,
 * cpus-per-gpu, mem-per-gpu (MB), time (minutes), comment and exclusive (no
 * value).
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include "sclass/rpc.h"

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 11, 0)
#define GPU_TRES "gres/gpu"
#else
#define GPU_TRES "gres:gpu"
#endif

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
#define JOB_ID(record) ((record)->step_id.job_id)
#else
#define JOB_ID(record) ((record)->job_id)
#endif

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
#define JOB(id)                                                                \
	((slurm_step_id_t){                                                    \
		.job_id = (id), .step_id = NO_VAL, .step_het_comp = NO_VAL })
#else
#define JOB(id) (id)
#endif

/* libslurm exports these, and its header leaves them out. */
extern char *slurm_job_state_string(uint32_t state);
extern void slurm_xfree(void **item);
extern void slurm_free_stats_response_msg(stats_info_response_msg_t *stats);

enum {
	TRES_SIZE = 32,
};

typedef struct {
	job_desc_msg_t job;
	char gpus[TRES_SIZE], gpus_per_node[TRES_SIZE];
	char cpus_per_gpu[TRES_SIZE], mem_per_gpu[TRES_SIZE];
} request_t;

static char *next_word(char **line)
{
	return strtok_r(NULL, " \t\r\n", line);
}

static uint32_t number(const char *text)
{
	char *end;
	unsigned long value = text ? strtoul(text, &end, 10) : 0;

	if (!text || end == text || *end || value >= NO_VAL)
		errx(EXIT_FAILURE, "not a number: %s", text ? text : "nothing");
	return value;
}

static char *gpu_tres(char *tres, const char *count)
{
	(void) snprintf(tres, TRES_SIZE, GPU_TRES ":%u", number(count));
	return tres;
}

static void set_key(request_t *request, const char *key, char *value)
{
	job_desc_msg_t *job = &request->job;

	if (!strcmp(key, "partition"))
		job->partition = value;
	else if (!strcmp(key, "qos"))
		job->qos = value;
	else if (!strcmp(key, "account"))
		job->account = value;
	else if (!strcmp(key, "comment"))
		job->comment = value;
	else if (!strcmp(key, "exclusive"))
		job->shared = JOB_SHARED_NONE;
	else if (!strcmp(key, "nodes"))
		job->min_nodes = job->max_nodes = number(value);
	else if (!strcmp(key, "nodelist"))
		job->req_nodes = value;
	else if (!strcmp(key, "gpus"))
		job->tres_per_job = gpu_tres(request->gpus, value);
	else if (!strcmp(key, "gpus-per-node"))
		job->tres_per_node = gpu_tres(request->gpus_per_node, value);
	else if (!strcmp(key, "cpus-per-gpu"))
		job->cpus_per_tres = gpu_tres(request->cpus_per_gpu, value);
	else if (!strcmp(key, "mem-per-gpu"))
		job->mem_per_tres = gpu_tres(request->mem_per_gpu, value);
	else if (!strcmp(key, "time"))
		job->time_limit = number(value);
	else
		errx(EXIT_FAILURE, "unknown key: %s", key);
}

static void read_request(request_t *request, char **line)
{
	char *value;

	slurm_init_job_desc_msg(&request->job);
	request->job.name = "load";
	request->job.user_id = getuid();
	request->job.group_id = getgid();
	request->job.work_dir = "/";
	while ((value = next_word(line))) {
		const char *key = strsep(&value, "=");

		set_key(request, key, value);
	}
}

static int allocate(char **line)
{
	resource_allocation_response_msg_t *reply = NULL;
	request_t request;

	read_request(&request, line);
	if (slurm_allocate_resources(&request.job, &reply) || !reply)
		return SLURM_ERROR;
	printf("%u\n", JOB_ID(reply));
	slurm_free_resource_allocation_response_msg(reply);
	return SLURM_SUCCESS;
}

static int batch(char **line)
{
	char *environment[] = { "PATH=/bin", NULL };
	submit_response_msg_t *reply = NULL;
	request_t request;

	read_request(&request, line);
	request.job.script = "#!/bin/sh\n";
	request.job.environment = environment;
	request.job.env_size = 1;
	if (slurm_submit_batch_job(&request.job, &reply) || !reply)
		return SLURM_ERROR;
	printf("%u\n", JOB_ID(reply));
	slurm_free_submit_response_response_msg(reply);
	return SLURM_SUCCESS;
}

static int acknowledge(int rc)
{
	if (rc == SLURM_SUCCESS)
		puts("ok");
	return rc;
}

static int end(char **line)
{
	uint32_t id = number(next_word(line));

	return acknowledge(slurm_kill_job(JOB(id), SIGKILL, 0));
}

static int begin(char **line)
{
	job_desc_msg_t update;

	slurm_init_job_desc_msg(&update);
	JOB_ID(&update) = number(next_word(line));
	update.begin_time = time(NULL);
	return acknowledge(slurm_update_job(&update));
}

static int saved(char **line)
{
	char *words[] = { SCLASS_RPC_WORD, "saved", next_word(line), "0" };
	char *answer = NULL;
	const char *text;

	if (slurm_load_burst_buffer_stat(4, words, &answer))
		return SLURM_ERROR;
	/* A job may have been preempted since it was last seen running. */
	if (sclass_rpc_read(answer, &text) != SCLASS_DONE &&
	    sclass_rpc_read(answer, &text) != SCLASS_FAILED)
		errx(EXIT_FAILURE, "the save was not taken: %s", text);
	printf("%ld\n", strtol(text, NULL, 10));
	slurm_xfree((void **) &answer);
	return SLURM_SUCCESS;
}

static int ping(char **line)
{
	(void) line;
	return acknowledge(slurm_ping(0));
}

static int jobs(char **line)
{
	const char *id = next_word(line);
	job_info_msg_t *reply;

	if (id ? slurm_load_job(&reply, JOB(number(id)), SHOW_ALL) :
		 slurm_load_jobs(0, &reply, SHOW_ALL))
		return SLURM_ERROR;
	for (uint32_t i = 0; i < reply->record_count; i++) {
		const slurm_job_info_t *job = &reply->job_array[i];

		printf("%u:%s:%u ", JOB_ID(job),
		       slurm_job_state_string(job->job_state),
		       job->restart_cnt);
	}
	putchar('\n');
	slurm_free_job_info_msg(reply);
	return SLURM_SUCCESS;
}

static int cycles(char **line)
{
	stats_info_request_msg_t request = { .command_id = STAT_COMMAND_GET };
	stats_info_response_msg_t *stats;

	(void) line;
	if (slurm_get_statistics(&stats, &request))
		return SLURM_ERROR;
	printf("%u %u %u\n", stats->schedule_cycle_counter,
	       stats->bf_cycle_counter, stats->bf_depth_sum);
	slurm_free_stats_response_msg(stats);
	return SLURM_SUCCESS;
}

static int run(char *line)
{
	static const struct {
		const char *name;
		int (*run)(char **line);
	} commands[] = {
		{ "allocate", allocate }, { "batch", batch },
		{ "end", end },		  { "begin", begin },
		{ "jobs", jobs },	  { "cycles", cycles },
		{ "saved", saved },	  { "ping", ping },
	};
	const char *name = next_word(&line);

	for (size_t i = 0; name && i < sizeof(commands) / sizeof(*commands);
	     i++)
		if (!strcmp(name, commands[i].name))
			return commands[i].run(&line);
	errx(EXIT_FAILURE, "unknown command: %s", name ? name : "");
}

int main(void)
{
	char *line = NULL;
	size_t size = 0;

	slurm_init(NULL);
	while (getline(&line, &size, stdin) > 0) {
		if (run(line) != SLURM_SUCCESS)
			printf("error: %s\n", slurm_strerror(errno));
		(void) fflush(stdout);
	}
	free(line);
	return EXIT_SUCCESS;
}
