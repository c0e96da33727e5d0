/* Who holds each queue's GPUs and who waits for them. */
#include "contrib/sclass/census.h"

#include "contrib/sclass/accounting.h"
#include "contrib/sclass/api.h"
#include "contrib/sclass/gpus.h"
#include "contrib/sclass/job.h"

typedef struct {
	int64_t held[SCLASS_CLASS_COUNT];
} node_use_t;

static void count_job(class_census_t *census, const job_t *job, time_t now)
{
	/* A heterogeneous job is one job, with the GPUs of all components. */
	bool is_follower = job->info->het_job_id && job->info->het_job_offset;
	int64_t jobs = is_follower ? 0 : job->tasks;
	int64_t wait = job_wait(job, now);

	if (!is_follower) {
		census->times_set_aside += job->facts.set_aside;
		census->misjudged_jobs += job->facts.misjudged > 0;
	}
	if (job->phase == PHASE_OVER)
		return;
	if (job->phase == PHASE_RUNNING) {
		census->running_jobs += jobs;
		census->used_gpus += job->gpus;
		return;
	}
	census->pending_jobs += jobs;
	if (job->verdict.why == SCLASS_WHY_SET_ASIDE)
		census->set_aside_jobs += jobs;
	if (!job_is_waiting(job))
		return;
	census->waiting_jobs += jobs;
	census->waiting_gpus += job->gpus * job->tasks;
	if (wait > census->oldest_wait)
		census->oldest_wait = wait;
}

static void count_in_queues(const cluster_t *cluster, census_t *censuses,
			    const job_t *job, time_t now)
{
	for (const char *at = job->info->partition; at;
	     at = text_list_next(at)) {
		const queue_t *queue = cluster_queue(cluster, at);

		if (queue) {
			census_t *census = &censuses[queue - cluster->queues];

			count_job(&census->of[job->place.class], job, now);
			count_job(&census->all, job, now);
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

static void count_node(census_t *census, const node_info_t *node)
{
	int64_t gpus = gpus_in_gres(node->gres, NULL);
	int64_t idle = gpus - gpus_in_gres(node->gres_used, NULL);

	census->gpus += gpus;
	if (idle > 0 && takes_jobs(node))
		census->free += idle;
	else if (idle > 0)
		census->unavailable += idle;
}

static void count_nodes(census_t *census, const queue_t *queue,
			const node_info_msg_t *nodes, const node_use_t *uses,
			int node_count)
{
	const int32_t *ranges = queue->partition->node_inx;

	for (int node = -1; (node = node_ranges_next(&ranges, node)) >= 0;) {
		if (nodes && (uint32_t) node < nodes->record_count)
			count_node(census, &nodes->node_array[node]);
		for (int i = 0; i < SCLASS_CLASS_COUNT && node < node_count;
		     i++)
			census->on_nodes[i] += uses[node].held[i];
	}
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		if (queue_is_managed(queue) &&
		    sclass_class_kind(class) < queue->policy.kind)
			census->lent += census->on_nodes[class] -
					census->of[class].used_gpus;

	census->other = census->gpus - census->all.used_gpus - census->lent -
			census->free - census->unavailable;
	/* Jobs and nodes are read a moment apart. */
	if (census->other < 0)
		census->other = 0;
	if (!nodes)
		census->gpus = census->other = census->free =
			census->unavailable = CENSUS_UNKNOWN;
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

census_t *census_take(const cluster_t *cluster)
{
	int node_count = nodes_in_queues(cluster);
	census_t *censuses =
		must_allocate(cluster->queue_count, sizeof(census_t));
	node_use_t *uses = must_allocate(node_count, sizeof(node_use_t));
	node_info_msg_t *nodes = api_nodes();
	job_list_t list;

	job_list_load(&list, cluster, true);

	time_t now = time(NULL);

	for (int i = 0; i < list.count; i++) {
		const job_t *job = &list.jobs[i];

		count_in_queues(cluster, censuses, job, now);
		if (job->phase == PHASE_RUNNING)
			count_on_nodes(uses, node_count, job);
	}
	for (int i = 0; i < cluster->queue_count; i++)
		count_nodes(&censuses[i], &cluster->queues[i], nodes, uses,
			    node_count);

	job_list_destroy(&list);
	slurm_free_node_info_msg(nodes);
	free(uses);
	return censuses;
}

void census_add_preemptions(const cluster_t *cluster, census_t *censuses,
			    time_t since)
{
	accounting_t accounting;

	accounting_open(&accounting, cluster->conf->cluster_name);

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
		class_census_t *census =
			&censuses[queue - cluster->queues].of[class];
		char *tres =
			accounting_tres_text(&accounting, run->tres_alloc_str);

		census->preempted_runs +=
			!run->het_job_id || !run->het_job_offset;
		census->preempted_gpu_seconds +=
			gpus_in_tres(tres, NULL) * run->elapsed;
		free(tres);
	}
	accounting_close(&accounting);
}
