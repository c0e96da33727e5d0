/* Keeping only the claims that can still come true (P3). */
#include "plugin/sched/audit.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/expectation.h"
#include "plugin/sched/fit.h"
#include "plugin/sched/job.h"
#include "plugin/sched/preemption.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/reason.h"
#include "plugin/sched/turn.h"
#include "plugin/sched/victim.h"

/* Seconds after which a job that has not started is tried on its claim. */
#define RETRY_AFTER 2

static bool has_its_nodes(const sched_t *sched, const claim_t *claim,
			  const fit_t *fit)
{
	const footprint_t *footprint = &claim->footprint;
	const option_t *option = fit_option(fit, footprint->way.id);

	return option && nodeset_covers(option->usable, footprint->nodes) &&
	       nodeset_covers(sched->available, footprint->nodes) &&
	       !nodeset_overlaps(sched->states.returning, footprint->nodes);
}

/* It stands only for as long as its holder has to wait, and has its turn. */
static bool is_of_use(sched_t *sched, const claim_t *claim)
{
	const record_t *record = claim_record(claim);
	nodeset_t *nodes;
	bool has_turn;

	if (record->line->class == SCLASS_HIGH) {
		const record_t *first = turn_first_ahead(sched, record);

		return first ? first->job->claim != NULL :
			       claim_awaits_nodes(sched, claim);
	}
	nodes = preemption_nodes(sched, record);
	has_turn = nodes && nodeset_covers(nodes, claim->footprint.nodes);
	free(nodes);
	return has_turn && (claim->job->state == JOB_DELAYED ||
			    claim_awaits_nodes(sched, claim));
}

/* Holders on one node take its resources as they come free, whoever freed them.
 */
static bool shares_with_victims(const sched_t *sched, const claim_t *claim)
{
	const footprint_t *footprint = &claim->footprint;

	FOR_EACH (job_t, job, sched->leaving)
		if (job_runs_on(job, footprint->nodes) ||
		    quotas_overlap(job->run->quota, footprint->quota))
			return true;
	return false;
}

static bool still_fits(sched_t *sched, job_t *job)
{
	wish_t wish = { .record = claim_record(job->claim),
			.nodes = job->claim->footprint.nodes };
	outcome_t outcome = OUTCOME_NO_ROOM;
	plan_t *plan;

	if (!record_could_surely_run(sched, wish.record))
		return false;
	plan = plan_find(sched, &wish, &outcome);
	plan_destroy(plan);
	return plan != NULL;
}

static void watch_ready(sched_t *sched, job_t *job, fit_t *fit)
{
	const claim_t *claim = job->claim;

	if (claims_are_ahead(sched, claim_record(claim)) ||
	    nodeset_overlaps(claim->footprint.nodes,
			     sched->states.unregistered)) {
		job_lose_room(sched, job);
	} else if (shares_with_victims(sched, claim)) {
		expectation_note_room(sched, job, &claim->footprint, NULL);
	} else if (job->state != JOB_EXPECTED ||
		   now_seconds(sched) - job->room->expected_since <
			   RETRY_AFTER ||
		   still_fits(sched, job)) {
		expectation_note_room(sched, job, &claim->footprint,
				      claim->footprint.nodes);
	} else if (job->claim) {
		/* O7: whatever went wrong may do so again, at a victim's cost.
		 */
		if (claim->has_victims && fit->failed_claims++)
			expectation_set_aside(sched, job, fit,
					      "its claims keep failing");
		if (job->claim)
			claim_end(sched, job->claim, CLAIM_NO_ROOM);
	}
}

/* Asking the host about a job can end its claim. */
static void audit(sched_t *sched, job_t *job)
{
	const record_t *record = claim_record(job->claim);
	bool could_run = record && record_could_run(sched, record) &&
			 job_verify(sched, job);
	fit_t *fit = could_run ? record_fit(record) : NULL;

	if (!job->claim)
		return;
	if (!could_run)
		claim_end(sched, job->claim,
			  record ? CLAIM_NOT_WAITING : CLAIM_USED);
	else if (!fit)
		return;
	else if (!has_its_nodes(sched, job->claim, fit))
		claim_end(sched, job->claim, CLAIM_LOST_NODE);
	else if (job->claim->state == CLAIM_READY)
		watch_ready(sched, job, fit);
	else if (!claim_is_firm(job->claim) && !is_of_use(sched, job->claim))
		claim_end(sched, job->claim, CLAIM_PASSED);
}

void audit_claims(sched_t *sched)
{
	SCLASS_ARRAY(job_t *) holders = { 0 };

	FOR_EACH (claim_t, claim, sched->claims)
		SCLASS_APPEND(holders, claim->job);
	claims_advance(sched);
	FOR_EACH (job_t, job, holders) {
		if (job->claim)
			audit(sched, job);
		if (job_is_pending(job) && !(job->claim && job->is_array))
			reason_publish(sched, job);
	}
	free(holders.items);
}
