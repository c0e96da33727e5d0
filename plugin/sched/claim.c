/* A claim's states (P3). */
#include "plugin/sched/claim.h"
#include "plugin/sched/fit.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/relief.h"
#include "plugin/sched/victim.h"

#define TO(state) (1U << (state))

static const unsigned transitions[] = {
	[CLAIM_NEW] = TO(CLAIM_PROVISIONAL) | TO(CLAIM_WAITING),
	[CLAIM_PROVISIONAL] = TO(CLAIM_WAITING) | TO(CLAIM_ENDED),
	[CLAIM_WAITING] = TO(CLAIM_READY) | TO(CLAIM_ENDED),
	[CLAIM_READY] = TO(CLAIM_WAITING) | TO(CLAIM_ENDED),
	[CLAIM_ENDED] = 0,
};

void footprint_release(footprint_t *footprint)
{
	for (int i = 0; i < footprint->count; i++)
		free(footprint->shares[i].nodes);
	free(footprint->shares);
	charges_free(footprint->charges, footprint->count);
	free(footprint->nodes);
	free(footprint->awaited.items);
	*footprint = (footprint_t){ 0 };
}

static void insert_in_order(sched_t *sched, claim_t *claim)
{
	int at = sched->claims.count;

	SCLASS_APPEND(sched->claims, claim);
	for (; at &&
	       line_compare(claim->job, sched->claims.items[at - 1]->job) < 0;
	     at--)
		sched->claims.items[at] = sched->claims.items[at - 1];
	sched->claims.items[at] = claim;
}

void claim_reorder(sched_t *sched, claim_t *claim)
{
	REMOVE_ITEM(sched->claims, claim);
	insert_in_order(sched, claim);
	sched->claims_advanced_for = 0;
}

/* The one way to change a claim's state, with all that follows from it. */
static void claim_set_state(sched_t *sched, claim_t *claim, claim_state_t state)
{
	job_t *job = claim->job;

	INVARIANT(transitions[claim->state] & TO(state));
	if (claim->state == CLAIM_NEW) {
		INVARIANT(!job->claim && job_is_eligible(job));
		job->claim = claim;
		insert_in_order(sched, claim);
	}
	if (claim->state <= CLAIM_PROVISIONAL)
		note_change(sched, CHANGE_USAGE);
	claim->state = state;
	if (state != CLAIM_READY)
		job_lose_room(sched, job);
	if (state != CLAIM_ENDED)
		return;
	job->claim = NULL;
	REMOVE_ITEM(sched->claims, claim);
	footprint_release(&claim->footprint);
	free(claim);
	note_change(sched, CHANGE_RELEASE);
}

/* Whether both wait in the high line of this record, and the holder first. */
static bool is_ahead(const claim_t *claim, const record_t *record)
{
	const record_t *holder = job_record_in(claim->job, record->line->queue);

	return record->line->class == SCLASS_HIGH && holder &&
	       holder->line == record->line &&
	       line_compare(claim->job, record->job) < 0;
}

/* P2: victims have been stopped in the belief that the jobs ahead will start.
 */
static void make_firm_ahead(sched_t *sched, const record_t *record)
{
	SCLASS_ARRAY(claim_t *) ahead = { 0 };

	FOR_EACH (claim_t, claim, sched->claims)
		if (!claim_is_firm(claim) && is_ahead(claim, record))
			SCLASS_APPEND(ahead, claim);
	FOR_EACH (claim_t, claim, ahead)
		claim_set_state(sched, claim, CLAIM_WAITING);
	FOR_EACH (claim_t, claim, ahead)
		claims_end_overtaken(sched, claim_record(claim),
				     claim->footprint.nodes, true);
	free(ahead.items);
}

claim_t *claim_create(sched_t *sched, job_t *job, footprint_t *footprint,
		      bool has_victims)
{
	const record_t *record = job_record_in(job, footprint->queue);
	claim_t *claim = sclass_alloc(1, sizeof(*claim));
	bool is_firm = has_victims;

	FOR_EACH (claim_t, other, sched->claims)
		is_firm |= claim_is_firm(other) &&
			   other->job->place.class == SCLASS_HIGH &&
			   claim_is_behind(other, record);
	if (is_firm)
		make_firm_ahead(sched, record);
	claims_end_overtaken(sched, record, footprint->nodes, is_firm);
	*claim = (claim_t){ CLAIM_NEW, job, sched->now, *footprint,
			    has_victims };
	*footprint = (footprint_t){ 0 };
	claim_set_state(sched, claim,
			is_firm ? CLAIM_WAITING : CLAIM_PROVISIONAL);
	return claim;
}

void claim_end(sched_t *sched, claim_t *claim, claim_end_t end)
{
	static const char *const causes[] = {
		[CLAIM_NOT_WAITING] = "the job is no longer waiting as it was",
		[CLAIM_LOST_NODE] = "it has lost a node",
		[CLAIM_NO_ROOM] = "the job no longer fits there",
		[CLAIM_NOT_STARTED] = "Slurm has not started the job",
	};

	if (causes[end] && claim_is_firm(claim))
		emit(sched, (sclass_action_t){ .kind = SCLASS_CLAIM_ENDED,
					       .job.job_id = claim->job->id,
					       .cause = causes[end] });
	sched->owes_wake |= end != CLAIM_USED;
	claim_set_state(sched, claim, CLAIM_ENDED);
}

void claims_end_overtaken(sched_t *sched, const record_t *record,
			  const nodeset_t *nodes, bool binds_all)
{
	for (int i = sched->claims.count - 1; i >= 0; i--) {
		claim_t *claim = sched->claims.items[i];

		if (!claim_binds(claim, record) &&
		    (binds_all || claim_is_behind(claim, record)) &&
		    (nodeset_overlaps(claim->footprint.nodes, nodes) ||
		     (record && quotas_overlap(quota_of(record),
					       claim->footprint.quota))))
			claim_end(sched, claim, CLAIM_NO_ROOM);
	}
}

static const job_t *last_to_leave(const sched_t *sched, const claim_t *claim)
{
	const job_t *last = NULL;

	for (int i = 0; i < claim->footprint.awaited.count; i++) {
		const job_t *job =
			job_by_id(sched, claim->footprint.awaited.items[i]);

		if (job_is_leaving(job) &&
		    (!last ||
		     job->run->facts.end_time >= last->run->facts.end_time))
			last = job;
	}
	return last;
}

bool claim_awaits_nodes(const sched_t *sched, const claim_t *claim)
{
	return nodeset_overlaps(claim->footprint.nodes,
				sched->states.completing) ||
	       (sched->leaving.count && last_to_leave(sched, claim)) ||
	       (claim->footprint.awaits_limits &&
		relief_is_completing(sched, &claim->footprint.awaited));
}

/* O1 holds between claims, whoever's victims leave first. */
static void advance(sched_t *sched, claim_t *claim, uint64_t pass)
{
	const record_t *record = claim_record(claim);
	const job_t *job = claim->job;
	bool must_wait = (record && record->line->stalled_in == pass) ||
			 claim_awaits_nodes(sched, claim);
	claim_state_t state = must_wait ? CLAIM_WAITING : CLAIM_READY;

	for (int i = 0; must_wait && i < job->record_count; i++)
		if (job->place.class == SCLASS_HIGH)
			job->records[i].line->stalled_in = pass;
	if (claim_is_firm(claim) && claim->state != state)
		claim_set_state(sched, claim, state);
}

void claims_advance(sched_t *sched)
{
	uint64_t pass = ++sched->walks;

	if (sched->claims_advanced_for == sched->generation.usage)
		return;
	FOR_EACH (claim_t, claim, sched->claims)
		advance(sched, claim, pass);
	sched->claims_advanced_for = sched->generation.usage;
}

record_t *claim_record(const claim_t *claim)
{
	return job_record_in(claim->job, claim->footprint.queue);
}

static bool is_in_same_lines(const claim_t *claim, const record_t *record)
{
	const record_t *holder = claim_record(claim);

	return holder && lines_are_siblings(holder->line, record->line);
}

bool claim_binds(const claim_t *claim, const record_t *record)
{
	return claim_is_firm(claim) || (record && is_ahead(claim, record)) ||
	       (record && is_in_same_lines(claim, record) &&
		line_compare(claim->job, record->job) < 0);
}

bool claim_is_behind(const claim_t *claim, const record_t *record)
{
	return is_in_same_lines(claim, record) &&
	       line_compare(record->job, claim->job) < 0;
}

bool firm_claims_are_behind(const sched_t *sched, const record_t *record)
{
	FOR_EACH (claim_t, claim, sched->claims)
		if (claim_is_firm(claim) && claim_is_behind(claim, record))
			return true;
	return false;
}

bool claims_are_ahead(const sched_t *sched, const record_t *record)
{
	FOR_EACH (claim_t, claim, sched->claims)
		if (is_ahead(claim, record))
			return true;
	return false;
}

int64_t claims_ahead_until(const sched_t *sched, const record_t *record)
{
	int64_t until = 0;

	FOR_EACH (claim_t, claim, sched->claims)
		if (is_ahead(claim, record))
			until = MAX(until, claim->footprint.free_at);
	return until;
}

int64_t sclass_sched_oldest_claim(const sclass_sched_t *sched, int queue)
{
	int64_t oldest = 0;

	FOR_EACH (claim_t, claim, sched->claims)
		if (claim_is_firm(claim) &&
		    claim->footprint.queue->index == queue &&
		    (!oldest || claim->made_at < oldest))
			oldest = claim->made_at;
	return oldest;
}

sclass_reason_t claim_reason(const sched_t *sched, const claim_t *claim)
{
	const job_t *last = last_to_leave(sched, claim);
	sclass_reason_t reason = { .why = SCLASS_WHY_VICTIMS };

	if (last) {
		reason.job = last->id;
		reason.until = last->run->facts.end_time;
	} else if (claim->job->reason.why == SCLASS_WHY_VICTIMS) {
		reason.job = claim->job->reason.job;
	} else if (claim->footprint.awaited.count) {
		reason.job = claim->footprint.awaited.items[0];
	}
	return reason;
}
