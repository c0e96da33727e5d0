/* Every start passes here (O1, O3-O6, P3, A1). */
#include "plugin/sched/budget.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/expectation.h"
#include "plugin/sched/fit.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/relief.h"
#include "plugin/sched/spare.h"
#include "plugin/sched/turn.h"

/* Until the first cycle, nobody knows which nodes a stored claim had. */
static void keep_off_stored_claims(sched_t *sched, nodeset_t *nodes)
{
	for (const queue_t *queue = sched->queues;
	     queue < sched->queues + sched->queue_count; queue++) {
		if (queue->has_stored_claim) {
			nodeset_remove(nodes, queue->nodes);
			sched->has_guessed = true;
		}
	}
}

/* P3: a cycle must say first if the claim passes to a job that is ahead. */
static bool is_contested(sched_t *sched, const record_t *record)
{
	for (sclass_class_t class = SCLASS_HIGH; class >= record->line->class;
	     class --) {
		const record_t *first = NULL;

		if (class > record->line->class)
			first = turn_head(sched,
					  line_sibling(record->line, class));
		else if (class == SCLASS_HIGH)
			first = turn_first_ahead(sched, record);
		if (!first || first->job->claim)
			continue;
		sched->has_guessed |= !first->job->is_considered;
		if (!first->job->is_considered ||
		    (first->line == record->line &&
		     first->job->state == JOB_EXPECTED))
			return true;
	}
	return false;
}

static bool may_have_room(const sched_t *sched, const record_t *record,
			  const nodeset_t *nodes)
{
	const fit_t *fit = record->eq_class->fit;

	if (!fit)
		return !record->job->is_considered ||
		       record->eq_class->examined.generation !=
			       sched->generation.release;
	return fit_is_outdated(sched, fit) ||
	       fit_has_idle_gpus(sched, fit, nodes);
}

static bool has_sound_claim(const sched_t *sched, const job_t *job)
{
	return job->claim &&
	       nodeset_covers(sched->available, job->claim->footprint.nodes);
}

/* O4: a cycle must say first if a preempted job claims what has come free. */
static bool awaits_delayed(sched_t *sched, const record_t *record,
			   const nodeset_t *nodes)
{
	uint64_t walk = ++sched->walks;

	for (sclass_class_t class = SCLASS_HIGH; class >= record->line->class;
	     class --) {
		if (sched->delayed_seen_for[class] == sched->generation.release)
			continue;
		FOR_EACH (record_t, other,
			  line_sibling(record->line, class)->delayed) {
			fit_t *fit = other->eq_class->fit;

			if (has_sound_claim(sched, other->job) ||
			    (fit && fit->walk == walk) ||
			    line_compare(other->job, record->job) > 0)
				continue;
			if (may_have_room(sched, other, nodes))
				return sched->has_guessed = true;
			if (fit)
				fit->walk = walk;
		}
	}
	return false;
}

static void keep_to_claim(const claim_t *claim, sclass_start_t *start)
{
	if (start->component < claim->footprint.count)
		nodeset_keep(start->nodes,
			     claim->footprint.shares[start->component].nodes);
}

static bool has_turn(sched_t *sched, const job_t *job, const record_t *record,
		     sclass_start_t *start)
{
	const claim_t *claim =
		job && claim_is_firm(job->claim) &&
				claim_record(job->claim) == record ?
			job->claim :
			NULL;

	if (claim && (!record || claim->state == CLAIM_READY)) {
		keep_to_claim(claim, start);
		return !record || (!claims_are_ahead(sched, record) &&
				   !is_contested(sched, record));
	}
	/* It has no class, or some of its components have started. */
	if (!job || !record)
		return true;
	if (job->own_reason)
		return false;
	/* One component might start, and be killed for the next that cannot. */
	if (job->claim && job->claim->footprint.count > 1 && start->is_now)
		return false;
	/* Backfill should set nothing else aside for it. */
	if (claim && !start->is_now)
		keep_to_claim(claim, start);
	if (start->skips_sort)
		turn_narrow_newcomer(sched, record, start->nodes);
	if (record->ranked_in == sched->sorts &&
	    record->tier == TIER_EXPECTED && job->state == JOB_EXPECTED)
		nodeset_keep(start->nodes, job->room->uncontested);
	if (start->is_now)
		expectation_narrow(sched, record, start->nodes);
	return !turn_narrow(sched, record, start->nodes).why &&
	       !(start->is_now && awaits_delayed(sched, record, start->nodes));
}

/* Takes the nodes that a holder could not share with the job out of the offer.
 */
static void keep_apart(sched_t *sched, const claim_t *claim,
		       sclass_start_t *start)
{
	nodeset_t *nodes = nodeset_copy(claim->footprint.nodes);

	if (ASK_HOST(sched, excludes, start->job_id, start->queue,
		     claim->job->id, claim->footprint.queue->index, nodes))
		nodeset_remove(start->nodes, nodes);
	free(nodes);
}

static void respect_claims(sched_t *sched, const job_t *job,
			   const record_t *record, sclass_start_t *start)
{
	const claim_t *own =
		job && claim_is_firm(job->claim) ? job->claim : NULL;

	nodeset_clear(start->spare);
	sched->bookings.count = 0;
	FOR_EACH (claim_t, claim, sched->claims) {
		if (claim->job == job || !claim_binds(claim, record))
			continue;
		nodeset_add(start->spare, claim->footprint.nodes);
		if (start->is_exclusive || claim->footprint.is_exclusive)
			keep_apart(sched, claim, start);
		/* A holder's limits were settled as it made its claim. */
		if (!own && claim_record(claim))
			SCLASS_APPEND(sched->bookings,
				      footprint_booking(&claim->footprint,
							claim->job));
	}
	start->claims = sched->bookings.items;
	start->claim_count = sched->bookings.count;
	if (start->claim_count)
		start->leaving = relief_list_leaving(sched);
	if (own)
		nodeset_remove(start->spare, own->footprint.nodes);
	nodeset_keep(start->spare, start->nodes);
	nodeset_remove(start->nodes, start->spare);
	if (start->is_now)
		spare_narrow(sched, record, start->spare);
	else
		nodeset_clear(start->spare);
}

/* A job runs once its first component has started. */
static sclass_class_t class_in(const job_t *job, const record_t *record)
{
	if (record)
		return record->line->class;
	return job && job->run ? job->run->facts.class : SCLASS_NO_CLASS;
}

bool sclass_sched_may_start(sclass_sched_t *sched, int64_t now,
			    sclass_start_t *start)
{
	const queue_t *queue =
		start->queue < 0 ? NULL : &sched->queues[start->queue];
	const job_t *job = job_by_id(sched, start->job_id);
	const record_t *record = job_record_in(job, queue);
	effort_t effort = budget_set_effort(sched, EFFORT_GATE);
	bool may_start;

	sched->now = now;
	sched->has_guessed = false;
	if (!sched->has_restored_claims)
		keep_off_stored_claims(sched, start->nodes);
	claims_advance(sched);
	if ((may_start = has_turn(sched, job, record, start))) {
		respect_claims(sched, job, record, start);
		start->quota_room = quota_room_for(
			sched, quota_in(queue, class_in(job, record)), job,
			record);
	}
	if (sched->has_guessed) {
		sched->owes_retry = true;
		emit(sched, (sclass_action_t){ .kind = SCLASS_REQUEST_CYCLE });
	}
	budget_set_effort(sched, effort);
	return may_start;
}
