/* Who holds each queue's GPUs and who waits for them. */
#include "contrib/sclass/reports/queue_stats.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "contrib/sclass/slurm/accounting.h"
#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/slurm/gpus.h"

/* Seconds for its answer, once slurmdbd has shown that it is there. */
#define LONGEST_QUERY 120

typedef struct {
	int64_t held[SCLASS_CLASS_COUNT];
	shared_gpus_t shared;
} node_use_t;

static void count_job(class_stats_t *stats, const job_t *job, time_t now)
{
	int64_t jobs = job_count(job);
	int64_t wait = job_wait(job, now);

	if (jobs) {
		stats->times_set_aside += job->facts.set_aside;
		stats->misjudged_jobs += job->facts.misjudged > 0;
	}
	if (job->phase == PHASE_OVER)
		return;
	if (job->phase == PHASE_RUNNING) {
		stats->running_jobs += jobs;
		stats->protected_jobs += job->protection ? jobs : 0;
		stats->used_gpus += job->gpus;
		return;
	}
	stats->pending_jobs += jobs;
	stats->promoted_jobs += job->promotion ? jobs : 0;
	if (job->reason.why == SCLASS_WHY_SET_ASIDE)
		stats->set_aside_jobs += jobs;
	if (!job_is_waiting(job))
		return;
	stats->waiting_jobs += jobs;
	stats->waiting_gpus += job->gpus * job->tasks;
	if (wait > stats->oldest_wait)
		stats->oldest_wait = wait;
}

static void count_in_queues(const cluster_t *cluster, queue_stats_t *by_queue,
			    const job_t *job, time_t now)
{
	for (const char *at = job->info->partition; at;
	     at = text_list_next(at)) {
		const queue_t *queue = cluster_queue(cluster, at);

		if (queue) {
			queue_stats_t *stats =
				&by_queue[queue - cluster->queues];

			count_job(&stats->of[job->place.class], job, now);
			count_job(&stats->all, job, now);
		}
		if (job->phase != PHASE_PENDING)
			break;
	}
}

static void count_on_nodes(node_use_t *uses, int node_count, const job_t *job)
{
	const slurm_job_info_t *info = job->info;
	const int32_t *ranges = info->node_inx;
	int node = -1;

	for (uint32_t i = 0; i < info->gres_detail_cnt; i++) {
		node = node_ranges_next(&ranges, node);
		if (node < 0 || node >= node_count)
			return;
		uses[node].held[job->place.class] +=
			gpus_in_gres(info->gres_detail_str[i], NULL);
		gpus_note_shared(&uses[node].shared, info->gres_detail_str[i]);
	}
}

static bool takes_jobs(const node_info_t *node)
{
	uint32_t state = node->node_state & NODE_STATE_BASE;

	return state != NODE_STATE_DOWN && state != NODE_STATE_FUTURE &&
	       state != NODE_STATE_UNKNOWN &&
	       !(node->node_state & (NODE_STATE_DRAIN | NODE_STATE_FAIL |
				     NODE_STATE_MAINT | NODE_STATE_NO_RESPOND));
}

/* Up to Slurm 23.02 the node's own text forgets a GPU when one job leaves it.
 */
static int64_t count_shared(const node_info_t *node, shared_gpus_t of_jobs)
{
	gpus_note_shared(&of_jobs, node->gres_used);
	return gpus_shared(&of_jobs);
}

static void count_node(queue_stats_t *stats, const node_info_t *node,
		       const node_use_t *use)
{
	int64_t gpus = gpus_in_gres(node->gres, NULL);
	int64_t idle = gpus - gpus_in_gres(node->gres_used, NULL) -
		       count_shared(node, use->shared);

	stats->gpus += gpus;
	if (idle > 0 && takes_jobs(node))
		stats->free += idle;
	else if (idle > 0)
		stats->unavailable += idle;
}

static void count_nodes(queue_stats_t *stats, const queue_t *queue,
			const node_info_msg_t *nodes, const node_use_t *uses,
			int node_count)
{
	const int32_t *ranges = queue->partition->node_inx;

	for (int node = -1; (node = node_ranges_next(&ranges, node)) >= 0;) {
		if (nodes && (uint32_t) node < nodes->record_count)
			count_node(stats, &nodes->node_array[node],
				   &uses[node]);
		for (int i = 0; i < SCLASS_CLASS_COUNT && node < node_count;
		     i++)
			stats->on_nodes[i] += uses[node].held[i];
	}
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		if (queue_is_managed(queue) &&
		    sclass_class_kind(class) < queue->policy.kind)
			stats->lent += stats->on_nodes[class] -
				       stats->of[class].used_gpus;

	stats->other = stats->gpus - stats->all.used_gpus - stats->lent -
		       stats->free - stats->unavailable;
	/* Jobs and nodes are read a moment apart. */
	if (stats->other < 0)
		stats->other = 0;
	if (!nodes)
		stats->gpus = stats->other = stats->free = stats->unavailable =
			STATS_UNKNOWN;
}

static int nodes_in_queues(const cluster_t *cluster)
{
	int count = 0;

	for (int i = 0; i < cluster->queue_count; i++)
		for (const int32_t *range =
			     cluster->queues[i].partition->node_inx;
		     range && *range >= 0; range += 2)
			if (range[1] >= count)
				count = range[1] + 1;
	return count;
}

queue_stats_t *queue_stats_take(const cluster_t *cluster,
				const job_list_t *list)
{
	int node_count = nodes_in_queues(cluster);
	queue_stats_t *by_queue =
		must_allocate(cluster->queue_count, sizeof(queue_stats_t));
	node_use_t *uses = must_allocate(node_count, sizeof(node_use_t));
	node_info_msg_t *nodes = api_nodes();
	time_t now = time(NULL);

	for (int i = 0; i < list->count; i++) {
		const job_t *job = &list->jobs[i];

		count_in_queues(cluster, by_queue, job, now);
		if (job->phase == PHASE_RUNNING)
			count_on_nodes(uses, node_count, job);
	}
	for (int i = 0; i < cluster->queue_count; i++)
		count_nodes(&by_queue[i], &cluster->queues[i], nodes, uses,
			    node_count);

	slurm_free_node_info_msg(nodes);
	free(uses);
	return by_queue;
}

static void count_preemptions(const cluster_t *cluster, queue_stats_t *by_queue,
			      time_t since)
{
	accounting_t accounting;

	alarm(cluster->conf->msg_timeout);
	accounting_open(&accounting, cluster->conf->cluster_name);
	alarm(LONGEST_QUERY);

	slurmdb_job_rec_t **runs =
		accounting_preempted_runs(&accounting, since);

	for (; *runs; runs++) {
		const slurmdb_job_rec_t *run = *runs;
		const queue_t *queue = cluster_queue(cluster, run->partition);

		if (!queue)
			continue;

		sclass_class_t class = cluster_job_class(
			cluster, run->partition,
			accounting_qos_name(&accounting, run->qosid));
		class_stats_t *stats =
			&by_queue[queue - cluster->queues].of[class];
		char *tres =
			accounting_tres_text(&accounting, run->tres_alloc_str);

		stats->preempted_runs +=
			!run->het_job_id || !run->het_job_offset;
		stats->preempted_gpu_seconds +=
			gpus_in_tres(tres, NULL) * run->elapsed;
		free(tres);
	}
	accounting_close(&accounting);
}

/* In a process of its own: libslurm waits many minutes for a slurmdbd that
 * hangs. */
bool queue_stats_add_preemptions(const cluster_t *cluster,
				 queue_stats_t *by_queue, time_t since)
{
	size_t size = cluster->queue_count * sizeof(*by_queue);
	queue_stats_t *shared = mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = 0;

	if (shared == MAP_FAILED)
		command_exit(STATUS_FAILED, "out of memory");
	memcpy(shared, by_queue, size);
	signal(SIGCHLD, SIG_DFL);

	pid_t child = fork();

	if (!child) {
		signal(SIGALRM, SIG_DFL);
		count_preemptions(cluster, shared, since);
		_exit(STATUS_OK);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		command_exit(STATUS_FAILED, "cannot start a process: %s",
			     strerror(errno));
	if (WIFSIGNALED(status))
		command_fail(STATUS_OK, "no answer from slurmdbd: %s",
			     WTERMSIG(status) == SIGALRM ?
				     "it takes too long" :
				     strsignal(WTERMSIG(status)));
	if (!status)
		memcpy(by_queue, shared, size);
	munmap(shared, size + 1);
	return !status;
}
