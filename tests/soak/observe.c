/*
 * soak-observe: what the controller says of the cluster, without a process and
 * a page of text for each look.
 *
 * Each line of input gets one line for each job, node, partition and
 * reservation, and then "end", or "error" if the controller did not answer.
 * The fields are separated by tabs, in the order of history.py's records.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <slurm/slurm.h>

#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
#define JOB_ID(record) ((record)->step_id.job_id)
#else
#define JOB_ID(record) ((record)->job_id)
#endif

/* libslurm exports this, and its header leaves it out. */
extern char *slurm_job_state_string(uint32_t state);

static const char *text(const char *value)
{
	return value ? value : "";
}

/* The tasks of an array that are not yet split off go by the lowest. */
static long task_of(const slurm_job_info_t *job)
{
	if (job->array_task_id != NO_VAL)
		return job->array_task_id;
	return job->array_task_str ? strtol(job->array_task_str, NULL, 10) : 0;
}

static void print_job(const slurm_job_info_t *job)
{
	printf("job\t%u\t%s\t%ld\t%u\t%s\t%d\t%u\t%s\t%s\t%d\t%d\t%lld\t",
	       JOB_ID(job), text(job->name), task_of(job),
	       job->het_job_id ? job->het_job_offset : 0,
	       slurm_job_state_string(job->job_state & JOB_STATE_BASE),
	       (job->job_state & JOB_COMPLETING) != 0, job->restart_cnt,
	       text(job->qos), text(job->partition), job->priority == 0,
	       *text(job->dependency) != '\0', (long long) job->eligible_time);
	printf("%u\t%u\t%u\t%s\t", job->priority, job->time_limit,
	       job->num_cpus, text(job->nodes));
	for (uint32_t i = 0; i < job->gres_detail_cnt; i++)
		printf("%s%s", i ? " " : "", job->gres_detail_str[i]);
	putchar('\n');
}

static bool print_jobs(void)
{
	job_info_msg_t *reply;

	if (slurm_load_jobs(0, &reply, SHOW_ALL | SHOW_DETAIL))
		return false;
	for (uint32_t i = 0; i < reply->record_count; i++)
		print_job(&reply->job_array[i]);
	slurm_free_job_info_msg(reply);
	return true;
}

static bool is_up(uint32_t state)
{
	uint32_t base = state & NODE_STATE_BASE;

	return base != NODE_STATE_DOWN && base != NODE_STATE_UNKNOWN &&
	       !(state & (NODE_STATE_DRAIN | NODE_STATE_NO_RESPOND));
}

static bool print_nodes(void)
{
	node_info_msg_t *reply;

	if (slurm_load_node(0, &reply, SHOW_ALL))
		return false;
	for (uint32_t i = 0; i < reply->record_count; i++)
		printf("node\t%s\t%d\n", text(reply->node_array[i].name),
		       is_up(reply->node_array[i].node_state));
	slurm_free_node_info_msg(reply);
	return true;
}

static bool print_partitions(void)
{
	partition_info_msg_t *reply;

	if (slurm_load_partitions(0, &reply, SHOW_ALL))
		return false;
	for (uint32_t i = 0; i < reply->record_count; i++)
		printf("queue\t%s\t%s\n", reply->partition_array[i].name,
		       text(reply->partition_array[i].nodes));
	slurm_free_partition_info_msg(reply);
	return true;
}

static bool print_reservations(void)
{
	reserve_info_msg_t *reply;

	if (slurm_load_reservations(0, &reply))
		return false;
	for (uint32_t i = 0; i < reply->record_count; i++)
		printf("reservation\t%s\t%s\n",
		       reply->reservation_array[i].name,
		       text(reply->reservation_array[i].node_list));
	slurm_free_reservation_info_msg(reply);
	return true;
}

int main(void)
{
	slurm_init(NULL);
	while (getchar() == '\n') {
		bool whole = print_jobs() && print_nodes() &&
			     print_partitions() && print_reservations();

		puts(whole ? "end" : "error");
		(void) fflush(stdout);
	}
	return EXIT_SUCCESS;
}
