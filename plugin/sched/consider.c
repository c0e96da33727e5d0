/* Whether a job's case is looked into in this cycle, and what comes of it. */
#include "plugin/sched/consider.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/expectation.h"
#include "plugin/sched/job.h"
#include "plugin/sched/patience.h"
#include "plugin/sched/preemption.h"
#include "plugin/sched/turn.h"

/* For what no event tells of: how long each outcome stands. */
#define NO_ROOM_LIFE (5 * SCLASS_SECOND)
#define NOT_YET_LIFE (SCLASS_SECOND * 9 / 10)

/* A longer search that finds nothing is not made again for 50 times as long. */
#define LONG_SEARCH 25000
#define REST_FACTOR 50

/* Seconds that the host gets to start a job with room, before others claim it.
 */
#define HEAD_START 3

/* A start takes room and frees none, so "no room" outlasts it. */
static uint64_t generation_for(const sched_t *sched, outcome_t outcome)
{
	return outcome == OUTCOME_NO_ROOM ? sched->generation.release :
					    sched->generation.usage;
}

static bool is_refused(const sched_t *sched, const record_t *record)
{
	return record->eq_class &&
	       staleness_of(sched, &record->eq_class->refused,
			    sched->generation.usage, NOT_YET_LIFE) == FRESH;
}

static staleness_t plan_staleness(sched_t *sched, const record_t *record,
				  uint64_t nodes, bool is_head)
{
	const fit_t *fit = record_fit(record);
	bool is_new = !record->job->is_considered;
	staleness_t staleness = staleness_of(
		sched, &fit->planned, generation_for(sched, fit->outcome),
		fit->outcome == OUTCOME_NO_ROOM ? NO_ROOM_LIFE : NOT_YET_LIFE);

	if (sched->now < fit->rests_until ||
	    (is_refused(sched, record) && !(is_new && is_head)))
		return FRESH;
	if (is_new && record->eq_class->examined.is_backlog &&
	    !fit->planned.generation)
		return STALE_BACKLOG;
	if (fit->outcome == OUTCOME_CUT_OFF ||
	    patience_has_run_out(sched, record) ||
	    (is_new && is_head && fit->outcome != OUTCOME_NO_ROOM) ||
	    (is_new && firm_claims_are_behind(sched, record)))
		return STALE_NEW;
	if (staleness > STALE_CHANGED &&
	    (fit->planned_on != nodes ||
	     (fit->deferral == SCLASS_WHY_PATIENCE &&
	      fit->saves != sched->saves)))
		return STALE_CHANGED;
	/* O7 needs a fresh look, however many other answers are old. */
	return staleness == STALE_OLD && record->job->state == JOB_EXPECTED ?
		       STALE_NEW :
		       staleness;
}

static bool is_spoken_for(const sched_t *sched, const round_t *round,
			  const plan_t *plan)
{
	const footprint_t *footprint = &plan->footprint;

	/* A provisional claim does not bind other queues, but it is older. */
	FOR_EACH (claim_t, claim, sched->claims)
		if (!claim_is_firm(claim) &&
		    claim->footprint.queue != footprint->queue &&
		    claim->job->place.class >= plan->record->line->class &&
		    claim->job->state != JOB_DELAYED &&
		    nodeset_overlaps(claim->footprint.nodes,
				     footprint->nodes) &&
		    claim_awaits_nodes(sched, claim))
			return true;
	return nodeset_overlaps(footprint->nodes, round->spoken_for);
}

static bool has_room_now(const sched_t *sched, const plan_t *plan)
{
	return !plan->takes_over && !plan->footprint.awaited.count &&
	       !nodeset_overlaps(plan->footprint.nodes,
				 sched->states.completing) &&
	       !claims_are_ahead(sched, plan->record);
}

/* Starting it is for the host's schedulers, which may have reasons not to. */
static void leave_to_host(sched_t *sched, const round_t *round,
			  const plan_t *plan)
{
	nodeset_t *uncontested = nodeset_copy(plan->footprint.queue->nodes);
	bool is_expected;

	nodeset_remove(uncontested, round->contested);
	nodeset_remove(uncontested, round->spoken_for);
	FOR_EACH (claim_t, claim, sched->claims)
		if (claim_binds(claim, plan->record))
			nodeset_remove(uncontested, claim->footprint.nodes);
	is_expected = nodeset_covers(uncontested, plan->footprint.nodes) &&
		      turn_head(sched, plan->record->line) == plan->record;
	expectation_note_room(sched, plan->record->job, &plan->footprint,
			      is_expected ? uncontested : NULL);
	free(uncontested);
}

/* False if the job is left without a claim. */
static bool act_on(sched_t *sched, const round_t *round, plan_t *plan,
		   bool is_head)
{
	if (has_room_now(sched, plan)) {
		if (is_head)
			leave_to_host(sched, round, plan);
		return false;
	}
	job_lose_room(sched, plan->record->job);
	if (is_spoken_for(sched, round, plan))
		return false;
	preemption_carry_out(sched, plan);
	return true;
}

static void note_failure(sched_t *sched, const record_t *record, fit_t *fit,
			 outcome_t outcome)
{
	static const char *const words[] = {
		[OUTCOME_NO_ROOM] = "no room, whoever is stopped",
		[OUTCOME_NOT_YET] = "nothing to claim for now",
		[OUTCOME_NOT_THIS_JOB] =
			"its limits or its time do not allow it",
		[OUTCOME_CUT_OFF] = "the search goes on in the next cycle",
	};

	trace(sched, "JobId=%u: %s", record->job->id, words[outcome]);
	if (outcome == OUTCOME_CUT_OFF)
		budget_note_backlog(sched, SCLASS_BACKLOG_CHANGES);
	if (outcome == OUTCOME_NOT_THIS_JOB) {
		if (record->eq_class)
			stamp_renew(sched, &record->eq_class->refused,
				    sched->generation.usage);
		return;
	}
	fit->outcome = outcome;
	fit->considered_in = sched->cycles;
	stamp_renew(sched, &fit->planned, generation_for(sched, outcome));
}

static bool has_room_in(const record_t *record)
{
	return record->job->room && record->job->room->line == record->line;
}

static void set_deferral(sched_t *sched, fit_t *fit, sclass_why_t deferral)
{
	if (fit->deferral != deferral)
		fit->explained_in = 0;
	fit->deferral = deferral;
	fit->saves = sched->saves;
}

/* A plan that has to wait is as good as none: the job has no room for now. */
static plan_t *plan_for_now(sched_t *sched, const round_t *round,
			    record_t *record, outcome_t *outcome)
{
	fit_t *fit = record_fit(record);
	plan_t *plan =
		preemption_plan(sched, record, round->contested, outcome);

	if (plan && patience_defers(sched, plan)) {
		int64_t until = patience_ends_at(plan->record);

		trace(sched, "JobId=%u could preempt, and is patient",
		      record->job->id);
		sched->patience_ends_at = MIN(sched->patience_ends_at, until);
		set_deferral(sched, fit, SCLASS_WHY_PATIENCE);
		plan_destroy(plan);
		*outcome = OUTCOME_NO_ROOM;
		return NULL;
	}
	if (*outcome != OUTCOME_CUT_OFF)
		set_deferral(
			sched, fit,
			!plan && *outcome == OUTCOME_NO_ROOM &&
					preemption_is_paused(sched, record) ?
				SCLASS_WHY_PAUSED :
				SCLASS_WHY_UNKNOWN);
	return plan;
}

static void look_into(sched_t *sched, const round_t *round, record_t *record,
		      bool is_head)
{
	int64_t began_at = ASK_HOST(sched, work_clock), cost;
	outcome_t outcome = OUTCOME_NO_ROOM;
	fit_t *fit = record_fit(record);
	plan_t *plan;

	trace(sched, "considering JobId=%u, class %s", record->job->id,
	      sclass_class_name(record->line->class));
	plan = plan_for_now(sched, round, record, &outcome);
	cost = ASK_HOST(sched, work_clock) - began_at;
	record->job->is_considered |= outcome != OUTCOME_CUT_OFF;
	if (!plan) {
		if (has_room_in(record))
			job_lose_room(sched, record->job);
		note_failure(sched, record, fit, outcome);
		if (outcome == OUTCOME_NO_ROOM && cost > LONG_SEARCH &&
		    !fit->deferral)
			fit->rests_until = sched->now + REST_FACTOR * cost;
	} else if (act_on(sched, round, plan, is_head)) {
		fit->outcome = OUTCOME_NOT_YET;
		fit->planned.generation = 0;
	} else {
		note_failure(sched, record, fit, OUTCOME_NOT_YET);
		if (is_head && record->job->room)
			record->job->room->line = record->line;
	}
	plan_destroy(plan);
}

static void keep_room(const sched_t *sched, round_t *round, const job_t *job)
{
	job->room->head_in = sched->cycles;
	if (job->state == JOB_EXPECTED ||
	    now_seconds(sched) - job->room->since < HEAD_START)
		nodeset_add(round->spoken_for, job->room->nodes);
}

void consider(sched_t *sched, round_t *round, record_t *record, bool is_head)
{
	job_t *job = record->job;
	fit_t *fit = record_fit(record);
	nodeset_t *nodes;
	staleness_t staleness = FRESH;
	stint_t stint;
	uint64_t hash = 0;

	/* Its plan was for all of its queues. */
	if (!fit || (job->room && job->room->cycle == sched->cycles))
		return;
	if ((nodes = preemption_nodes(sched, record))) {
		hash = nodeset_hash(0, nodes);
		staleness = plan_staleness(sched, record, hash, is_head);
	} else if (has_room_in(record)) {
		job_lose_room(sched, job);
	}
	free(nodes);
	if (stint_begin(sched, &stint, TASK_PLAN, staleness, &fit->planned)) {
		fit->planned_on = hash;
		look_into(sched, round, record, is_head);
		stint_end(sched, &stint);
	} else {
		job->is_considered |= staleness == FRESH;
		if (!is_refused(sched, record))
			fit->considered_in = sched->cycles;
	}
	if (is_head && job->room && has_room_in(record))
		keep_room(sched, round, job);
}

void consider_return(sched_t *sched, const round_t *round, record_t *record)
{
	eq_class_t *class = record->eq_class;
	outcome_t outcome = OUTCOME_NO_ROOM;
	uint64_t generation;
	nodeset_t *nodes;
	plan_t *plan;

	if (budget_is_spent(sched)) {
		budget_note_backlog(sched, SCLASS_BACKLOG_CHANGES);
		return;
	}
	record->job->is_considered = true;
	if (!record_could_run(sched, record))
		return;
	nodes = preemption_nodes(sched, record);
	/* A refusal stands while nothing comes free, on the same nodes. */
	generation =
		nodes ? nodeset_hash(sched->generation.release, nodes) | 1 : 0;
	free(nodes);
	if (!generation || staleness_of(sched, &class->refused, generation,
					NO_ROOM_LIFE) == FRESH)
		return;
	if ((plan = preemption_plan(sched, record, round->contested, &outcome)))
		preemption_carry_out(sched, plan);
	else if (outcome != OUTCOME_CUT_OFF)
		stamp_renew(sched, &class->refused, generation);
	plan_destroy(plan);
}
