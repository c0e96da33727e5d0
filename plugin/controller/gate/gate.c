/* Every start passes here: the scheduler's word on it, then cons_tres's. */
#include "plugin/controller/gate/gate.h"
#include "plugin/controller/actions/actions.h"
#include "plugin/controller/agent.h"
#include "plugin/controller/answers/limits.h"
#include "plugin/controller/answers/neighbours.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/compat/rpc.h"
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/events/pending.h"
#include "plugin/controller/gate/shortlist.h"
#include "plugin/controller/placement/placement.h"
#include "plugin/controller/quota/fit.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/scheduler.h"

typedef struct {
	job_test_t *test;
	sclass_sched_t *sched;
	const queue_t *queue; /* or NULL */
	const sclass_quota_t *quota; /* or NULL */
	sclass_start_t start;
} entry_t;

static int allocate(const entry_t *entry)
{
	job_test_t *test = entry->test;
	bitstr_t *required = test->job->details->req_node_bitmap;

	if ((uint32_t) bit_set_count(test->nodes) < test->min_nodes ||
	    (entry->start.is_now && required &&
	     !bit_super_set(required, test->nodes)))
		return ESLURM_NODES_BUSY;
	if (test->candidates)
		return allocator_test(test);
	if (!entry->start.is_now)
		return shortlist_will_run(test);
	return quota_allocate(test, entry->quota, &entry->start.quota_room);
}

static bool takes_only_spare(const entry_t *entry)
{
	const job_record_t *job = entry->test->job;
	const job_resources_t *picked = job->job_resrcs;
	int nth = -1;

	if (!picked)
		return false;
	FOR_EACH_NODE (index, picked->node_bitmap) {
		sclass_amount_t amount = { 0 };

		nth++;
		if (!nodeset_has(entry->start.spare, index))
			continue;
		amount.of[SCLASS_CPUS] = picked->cpus[nth];
		if (compat_memory_is_consumed())
			amount.of[SCLASS_MEMORY] =
				(int64_t) picked->memory_allocated[nth];
		amount.of[SCLASS_GPUS] = job_picked_gpus(
			job, node_record_table_ptr[index], NULL);
		if (!sclass_sched_can_spare(entry->sched, index, &amount))
			return false;
	}
	return true;
}

static int allocate_on(const entry_t *entry, bitstr_t *offered)
{
	bit_copybits(entry->test->nodes, offered);
	bitmap_keep(entry->test->nodes, entry->start.nodes);
	return allocate(entry);
}

/* P3: claimed nodes only if the others will not do. */
static int allocate_around_claims(entry_t *entry)
{
	job_record_t *job = entry->test->job;
	bitstr_t *offered = bit_copy(entry->test->nodes);
	int rc = allocate_on(entry, offered);

	if (rc != SLURM_SUCCESS && !nodeset_is_empty(entry->start.spare) &&
	    !compat_wants_whole_nodes(job) && !job_wants_other_gres(job)) {
		nodeset_add(entry->start.nodes, entry->start.spare);
		rc = allocate_on(entry, offered);
		if (rc == SLURM_SUCCESS && !takes_only_spare(entry))
			rc = ESLURM_NODES_BUSY;
	}
	if (rc == SLURM_SUCCESS && entry->start.claim_count &&
	    !limits_leave_room(job, entry->test->nodes, &entry->start))
		rc = ESLURM_NODES_BUSY;
	if (rc != SLURM_SUCCESS)
		free_job_resources(&job->job_resrcs);
	FREE_NULL_BITMAP(offered);
	return rc;
}

/*
 * After a restart Slurm offers a node once a job has left it. If the node has
 * not registered its GPUs, the next job gets none and the node loses them.
 */
static void keep_off_unregistered(bitstr_t *nodes)
{
	FOR_EACH_NODE (index, nodes)
		if (node_has_unregistered_gpus(node_record_table_ptr[index]))
			bit_clear(nodes, index);
}

/* cons_tres would test every other node too, only to leave it out. */
static void keep_to_named_nodes(job_test_t *test)
{
	bitstr_t *named = test->job->details->req_node_bitmap;

	if (named && (uint32_t) bit_set_count(named) == test->max_nodes &&
	    bit_super_set(named, test->nodes))
		bit_copybits(test->nodes, named);
}

static bool may_yet_be_refused(job_record_t *leader)
{
	return leader->het_job_id && leader->batch_flag &&
	       compat_het_submission_is_open() && leader->details &&
	       time(NULL) - leader->details->submit_time <= 1 &&
	       !job_first_active(leader);
}

static bool has_turn(entry_t *entry, job_record_t *leader)
{
	job_record_t *job = entry->test->job;
	sclass_start_t *start = &entry->start;

	if (entry->test->mode == SELECT_MODE_RUN_NOW &&
	    may_yet_be_refused(leader))
		return false;
	/* Once a component has started, the job is told of as running. */
	if (queue_job_class(entry->queue, job) && !job_first_active(leader) &&
	    !(job_is_pending_leader(leader) &&
	      arrivals_admit(entry->sched, leader)))
		return false;
	start->job_id = leader->job_id;
	start->component = (int) (job->job_id - leader->job_id);
	start->queue = entry->queue ? entry->queue->index : -1;
	start->is_now = entry->test->mode == SELECT_MODE_RUN_NOW;
	/* Only srun and salloc are tried as they are submitted. */
	start->skips_sort = start->is_now && !job->batch_flag &&
			    sclass_sched_version(entry->sched,
						 leader->job_id) == PROVISIONAL;
	start->is_exclusive = job_is_exclusive(job);
	return sclass_sched_may_start(entry->sched, clock_now(), start);
}

int gate_test(job_test_t *test)
{
	entry_t entry = { .test = test };
	int rc = ESLURM_NODES_BUSY;

	if (job_is_half_requeued(test->job)) {
		agent_wake();
		return rc;
	}
	entry.sched = scheduler_catch_up();
	entry.queue = queue_find(test->job->part_ptr);
	entry.quota = queue_job_quota(entry.queue, test->job);
	keep_to_named_nodes(test);
	entry.start.nodes = nodeset_from_bitmap(test->nodes);
	entry.start.spare = nodeset_create(node_record_count);
	/* A job from before its queue was managed has no class, but counts. */
	if (has_turn(&entry, job_leader(test->job)) &&
	    quota_admits(entry.quota, test->job, &entry.start.quota_room)) {
		/* Backfill starts a heterogeneous job by its plan alone. */
		if ((entry.start.is_now || test->job->het_job_id) &&
		    test->job->gres_list_req)
			keep_off_unregistered(test->nodes);
		rc = allocate_around_claims(&entry);
	}
	free(entry.start.nodes);
	free(entry.start.spare);
	actions_carry_out(entry.sched);
	return rc;
}
