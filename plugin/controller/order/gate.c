/* Every start passes here (O1, O3, O5, P3, A1). */
#include "plugin/controller/order/gate.h"
#include "plugin/controller/agent.h"
#include "plugin/controller/order/arrivals.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/preemption/claims.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/placement/placement.h"
#include "plugin/controller/quota/fit.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/preemption/review.h"
#include "plugin/controller/order/shortlist.h"
#include "plugin/controller/preemption/spare.h"
#include "plugin/controller/order/turn.h"

typedef struct {
	job_test_t *test;
	job_record_t *leader;
	const queue_t *queue; /* or NULL */
	const seat_t *seat; /* NULL without a class, or once partly started */
	const claim_t *claim;
	tally_t room;
} entry_t;

/* P3: a review must say first if the claim passes to a job that is ahead. */
static bool is_contested(const seat_t *seat)
{
	for (int class = SCLASS_HIGH; class > (int) seat->ticket->place.class;
	     class --) {
		const seat_t *head = turn_head(&seat->lane->rows[class]);

		if (head && !head->ticket->is_reviewed &&
		    !claims_find(head->ticket->job_id))
			return true;
	}
	return false;
}

static void keep_to_claim(const entry_t *entry)
{
	const footprint_t *footprint = &entry->claim->footprint;
	int index = (int) (entry->test->job->job_id - entry->leader->job_id);

	if (index < footprint->count)
		bit_and(entry->test->nodes, footprint->shares[index].nodes);
}

static bool leaves_room_for_claims(job_record_t *job)
{
	charge_t charge = { 0 };
	job_visit_t visit;
	bool has_room;

	if (!claims_first())
		return true;
	job_preserve(&visit, job);
	charge_add_job(&charge, job, NULL);
	has_room = claims_leave_room(job, &charge);
	charge_release(&charge);
	job_visit_end(&visit);
	return has_room;
}

static bool has_turn(const entry_t *entry)
{
	job_test_t *test = entry->test;
	const seat_t *seat = entry->seat;

	if (entry->claim && (!seat || claim_is_ripe(entry->claim))) {
		keep_to_claim(entry);
		return !seat || !is_contested(seat);
	}
	/* Backfill should set nothing else aside for it. */
	if (entry->claim && test->mode == SELECT_MODE_WILL_RUN)
		keep_to_claim(entry);
	/* Only srun and salloc are tried as they are submitted. */
	if (seat && !seat->ticket->counted && !test->job->batch_flag &&
	    test->mode == SELECT_MODE_RUN_NOW)
		turn_narrow_newcomer(seat, test->nodes);
	return !seat || (!turn_narrow(seat, test->nodes).why &&
			 leaves_room_for_claims(test->job));
}

static int allocate(const entry_t *entry)
{
	job_test_t *test = entry->test;
	bitstr_t *required = test->job->details->req_node_bitmap;

	if ((uint32_t) bit_set_count(test->nodes) < test->min_nodes ||
	    (test->mode == SELECT_MODE_RUN_NOW && required &&
	     !bit_super_set(required, test->nodes)))
		return ESLURM_NODES_BUSY;
	if (test->mode == SELECT_MODE_WILL_RUN)
		return shortlist_will_run(test);
	return entry->queue ? quota_allocate(test, entry->queue, &entry->room) :
			      placement_allocate(test);
}

static int allocate_spare(const entry_t *entry, bitstr_t *offered,
			  bitstr_t *claimed)
{
	job_test_t *test = entry->test;
	bitstr_t *closed = bit_copy(claimed);
	int rc = ESLURM_NODES_BUSY;

	spare_open(test->job, closed);
	bit_copybits(test->nodes, offered);
	bit_and_not(test->nodes, closed);
	if (bit_overlap_any(test->nodes, claimed) &&
	    allocate(entry) == SLURM_SUCCESS &&
	    spare_covers(test->job, claimed))
		rc = SLURM_SUCCESS;
	else
		free_job_resources(&test->job->job_resrcs);
	FREE_NULL_BITMAP(closed);
	return rc;
}

static int allocate_around_claims(const entry_t *entry)
{
	job_test_t *test = entry->test;
	bitstr_t *claimed = spare_claimed_nodes(entry->leader->job_id);
	bitstr_t *offered;
	int rc;

	if (!claimed)
		return allocate(entry);
	offered = bit_copy(test->nodes);
	bit_and_not(test->nodes, claimed);
	rc = allocate(entry);
	if (rc != SLURM_SUCCESS && test->mode == SELECT_MODE_RUN_NOW)
		rc = allocate_spare(entry, offered, claimed);
	FREE_NULL_BITMAP(offered);
	FREE_NULL_BITMAP(claimed);
	return rc;
}

/* A refusal now would make Slurm kill the components that have started. */
static bool is_half_started(job_record_t *leader)
{
	FOR_EACH_COMPONENT (job, leader)
		if (job_is_active(job))
			return true;
	return false;
}

/* False if the job is not known to be one that could be waiting. */
static bool identify(entry_t *entry)
{
	job_record_t *job = entry->test->job;
	const claim_t *claim = claims_find(entry->leader->job_id);

	entry->queue = queue_find(job->part_ptr);
	if (!queue_job_class(entry->queue, job))
		return true;
	if (is_half_started(entry->leader)) {
		entry->claim = claim;
		return true;
	}
	/* Its place is not known until the review that the update asked for. */
	if (arrivals_owes_update())
		return false;
	entry->seat = line_seat(arrivals_admit(entry->leader), entry->queue);
	if (claim && entry->seat && claim_seat(claim) == entry->seat)
		entry->claim = claim;
	return !entry->seat || !entry->seat->ticket->hindrance;
}

/*
 * After a restart Slurm offers a node once a job has left it. If the node has
 * not registered its typed GPUs, the next job gets none and the node loses
 * them.
 */
static void keep_off_unregistered(bitstr_t *nodes)
{
	FOR_EACH_NODE (index, nodes)
		if (node_owes_gpu_types(node_record_table_ptr[index]))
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

int gate_test(job_test_t *test)
{
	entry_t entry = { .test = test, .leader = job_leader(test->job) };

	if (!review_knows_claims() || job_is_half_requeued(test->job)) {
		agent_wake();
		return ESLURM_NODES_BUSY;
	}
	census_catch_up();
	standing_refresh();
	if (!identify(&entry) || !has_turn(&entry))
		return ESLURM_NODES_BUSY;
	keep_to_named_nodes(test);
	if (test->mode == SELECT_MODE_RUN_NOW && test->job->gres_list_req)
		keep_off_unregistered(test->nodes);
	/* A job from before its queue was managed has no class, but counts. */
	if (entry.queue) {
		entry.room =
			claims_quota_room(entry.queue, entry.leader->job_id);
		if (!quota_admits(entry.queue, test->job, &entry.room))
			return ESLURM_NODES_BUSY;
	}
	return allocate_around_claims(&entry);
}
