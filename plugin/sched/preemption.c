/* One job's case: whether it preempts, and what it claims (P2, P3). */
#include "plugin/sched/preemption.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/reason.h"
#include "plugin/sched/turn.h"
#include "plugin/sched/victim.h"

/* A search that was first cut off so long ago runs to its end. */
#define LONGEST_SEARCH (5 * SCLASS_SECOND)

nodeset_t *preemption_nodes(sched_t *sched, const record_t *record)
{
	const fit_t *fit = record_fit(record);
	nodeset_t *nodes;

	/* A node that has yet to register may have room. */
	if (!fit || nodeset_overlaps(fit->usable, sched->states.unregistered))
		return NULL;
	if (record->line->class == SCLASS_HIGH) {
		nodes = nodeset_copy(fit->usable);
	} else if (turn_nodes(sched, record, &nodes).why) {
		free(nodes);
		return NULL;
	}
	nodeset_keep(nodes, sched->states.up);
	return nodes;
}

/* An estimate that spares most searches in a full queue. */
static bool could_have_room(const sched_t *sched, const wish_t *wish)
{
	return sched->leaving.count ||
	       (wish->may_preempt &&
		victims_may_exist(sched, wish->record->line, false)) ||
	       fit_has_idle_gpus(sched, record_fit(wish->record), wish->nodes);
}

/* It may stop more jobs only where it could also have stopped the holders. */
static plan_t *plan_takeover(sched_t *sched, wish_t wish, outcome_t *outcome)
{
	FOR_EACH (claim_t, claim, sched->claims) {
		if (!claim_is_firm(claim) ||
		    !claim_is_behind(claim, wish.record))
			continue;
		wish.takes_over = true;
		wish.may_preempt &=
			claim->job->place.class < wish.record->line->class;
	}
	return wish.takes_over && wish.record->job->state != JOB_DELAYED &&
			       record_fit(wish.record) ?
		       plan_find(sched, &wish, outcome) :
		       NULL;
}

static bool may_cut_off(const sched_t *sched, const fit_t *fit)
{
	return sched->budget.effort == EFFORT_CYCLE &&
	       (!fit->memos.count ||
		llabs(sched->now - fit->memos.items[0].time) < LONGEST_SEARCH);
}

static plan_t *plan_in(sched_t *sched, record_t *record,
		       const nodeset_t *shunned, outcome_t *outcome)
{
	wish_t wish = { record, .shunned = shunned,
			.may_preempt = record->job->state != JOB_DELAYED };
	nodeset_t *nodes = record_could_surely_run(sched, record) ?
				   preemption_nodes(sched, record) :
				   NULL;
	plan_t *plan = NULL;

	wish.nodes = nodes;
	if (!nodes) {
		*outcome = OUTCOME_NOT_THIS_JOB;
	} else if (could_have_room(sched, &wish)) {
		wish.may_cut_off = may_cut_off(sched, record_fit(record));
		plan = plan_find(sched, &wish, outcome);
		wish.may_cut_off = false;
		if (*outcome != OUTCOME_CUT_OFF &&
		    (!plan || plan->victims.count))
			plan = plan_cheaper(
				plan, plan_takeover(sched, wish, outcome));
	}
	free(nodes);
	return plan;
}

bool preemption_is_paused(sched_t *sched, record_t *record)
{
	wish_t wish = { record, .may_preempt = true, .disregards_pause = true };
	outcome_t outcome = OUTCOME_NO_ROOM;
	nodeset_t *nodes;
	plan_t *plan = NULL;

	if (!victims_may_exist(sched, record->line, true))
		return false;
	if ((wish.nodes = nodes = preemption_nodes(sched, record))) {
		wish.may_cut_off = may_cut_off(sched, record_fit(record));
		plan = plan_find(sched, &wish, &outcome);
	}
	plan_destroy(plan);
	free(nodes);
	/* It is not worth a search over several cycles. */
	return plan || outcome == OUTCOME_CUT_OFF;
}

static bool has_turn_to_claim(sched_t *sched, record_t *record)
{
	int at = 0;

	return record->line->class != SCLASS_HIGH ||
	       turn_first_unclaimed(sched, record->line, &at) == record;
}

/* Of two plans without victims, the one that need not wait. */
static plan_t *prefer(sched_t *sched, plan_t *a, plan_t *b)
{
	bool b_is_sooner = a && b && !b->victims.count &&
			   !b->footprint.awaited.count &&
			   !claims_are_ahead(sched, b->record) &&
			   (a->footprint.awaited.count ||
			    claims_are_ahead(sched, a->record));

	return b_is_sooner ? plan_cheaper(b, a) : plan_cheaper(a, b);
}

plan_t *preemption_plan(sched_t *sched, record_t *record,
			const nodeset_t *shunned, outcome_t *outcome)
{
	job_t *job = record->job;
	plan_t *own = plan_in(sched, record, shunned, outcome), *best = NULL;
	effort_t effort;

	if (!own || job->record_count == 1)
		return own;
	/* Nobody is stopped while another of its queues might have room. */
	effort = budget_set_effort(sched, EFFORT_FULL);
	for (record_t *each = job->records;
	     each < job->records + job->record_count; each++) {
		outcome_t ignored = OUTCOME_NO_ROOM;

		if (each == record)
			best = prefer(sched, best, own);
		else if (has_turn_to_claim(sched, each))
			best = prefer(sched, best,
				      plan_in(sched, each, shunned, &ignored));
	}
	budget_set_effort(sched, effort);
	return best;
}

/* Claims what is free or being vacated, among `nodes` unless that is NULL. */
static bool claim_again(sched_t *sched, record_t *record,
			const nodeset_t *nodes, bool has_victims)
{
	wish_t wish = { record, .is_restoring = true };
	outcome_t outcome = OUTCOME_NO_ROOM;
	nodeset_t *allowed;
	plan_t *plan;

	if (!record_could_surely_run(sched, record))
		return false;
	wish.nodes = allowed = nodeset_copy(record_usable(sched, record));
	nodeset_remove(allowed, sched->states.returning);
	if (nodes)
		nodeset_keep(allowed, nodes);
	if ((plan = plan_find(sched, &wish, &outcome)))
		claim_create(sched, record->job, &plan->footprint, has_victims);
	plan_destroy(plan);
	free(allowed);
	return record->job->claim;
}

static bool could_have_stopped(const record_t *record, const job_t *victim)
{
	const line_t *line = record->line;

	return victim->run->queue == line->queue ||
	       (sclass_may_preempt(line->class, victim->run->facts.class,
				   false) &&
		job_runs_on(victim, line->queue->nodes));
}

static void restore_claim(sched_t *sched, record_t *record)
{
	const job_t *job = record->job;
	const job_t *victim = job_by_id(sched, job->reason.job);

	if (job->reason.why == SCLASS_WHY_VICTIMS && !job->claim &&
	    job->state == JOB_QUEUED &&
	    (job->record_count == 1 || !job_is_leaving(victim) ||
	     could_have_stopped(record, victim)))
		(void) claim_again(sched, record, NULL, true);
}

void preemption_restore(sched_t *sched)
{
	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		FOR_EACH (line_t, lines, sched->lines) {
			line_sort(&lines[class]);
			FOR_EACH (record_t, record, lines[class].records)
				restore_claim(sched, record);
		}
	}
}

typedef struct {
	record_t *record;
	nodeset_t *nodes; /* of its claim */
	bool has_victims;
} loser_t;

/* Those behind keep only what the new holder leaves of their own claims. */
static void displace(sched_t *sched, const claim_t *taker)
{
	SCLASS_ARRAY(loser_t) losers = { 0 };

	FOR_EACH (claim_t, claim, sched->claims)
		if (claim_is_firm(claim) &&
		    claim_is_behind(claim, claim_record(taker)))
			SCLASS_APPEND(
				losers,
				(loser_t){ claim_record(claim),
					   nodeset_copy(claim->footprint.nodes),
					   claim->has_victims });
	for (int i = 0; i < losers.count; i++)
		claim_end(sched, losers.items[i].record->job->claim,
			  CLAIM_PASSED);
	for (int i = 0; i < losers.count; i++) {
		const loser_t *loser = &losers.items[i];
		job_t *job = loser->record->job;

		if (!claim_again(sched, loser->record, loser->nodes,
				 loser->has_victims) ||
		    nodeset_overlaps(loser->nodes, taker->footprint.nodes))
			emit(sched,
			     (sclass_action_t){ .kind = SCLASS_CLAIM_PASSED,
						.job.job_id = job->id,
						.other_id = taker->job->id });
		reason_publish(sched, job);
		free(loser->nodes);
	}
	free(losers.items);
}

static uint32_t *list_victims(const plan_t *plan)
{
	uint32_t *ids = sclass_alloc(plan->victims.count, sizeof(*ids));

	for (int i = 0; i < plan->victims.count; i++)
		ids[i] = plan->victims.items[i].job->id;
	return ids;
}

void preemption_carry_out(sched_t *sched, plan_t *plan)
{
	job_t *job = plan->record->job;
	sclass_action_t action = {
		.kind = SCLASS_CLAIM,
		.job = footprint_booking(&plan->footprint, job).attempt,
		.victims = list_victims(plan),
		.victim_count = plan->victims.count,
	};
	const claim_t *claim =
		claim_create(sched, job, &plan->footprint,
			     plan->victims.count || plan->takes_over);

	trace(sched, "JobId=%u claims room on %d nodes, with %d victims",
	      job->id, nodeset_count(claim->footprint.nodes),
	      plan->victims.count);
	for (int i = 0; i < plan->victims.count; i++)
		victim_signal(sched, plan->victims.items[i].job, job,
			      plan->victims.items[i].leaves_at);
	/* First, so that no victim is ever without a stored claim. */
	if (!job->is_array)
		reason_publish(sched, job);
	emit(sched, action);
	if (plan->takes_over)
		displace(sched, claim);
	if (job->is_array)
		budget_note_backlog(sched, SCLASS_BACKLOG_NEW_JOBS);
	sched->owes_wake = true;
}

int sclass_sched_preview(sclass_sched_t *sched, int64_t now, uint32_t job_id,
			 uint32_t **victims, nodeset_t *nodes)
{
	job_t *job = job_by_id(sched, job_id);
	effort_t effort = budget_set_effort(sched, EFFORT_FULL);
	plan_t *plan = NULL;
	int count = 0;

	sched->now = now;
	*victims = NULL;
	for (int i = 0; job && !job->claim && !plan && i < job->record_count;
	     i++) {
		outcome_t outcome = OUTCOME_NO_ROOM;

		if (sched->has_restored_claims &&
		    has_turn_to_claim(sched, &job->records[i]))
			plan = preemption_plan(sched, &job->records[i], NULL,
					       &outcome);
	}
	if (plan) {
		count = plan->victims.count;
		*victims = list_victims(plan);
		nodeset_assign(nodes, plan->footprint.nodes);
	}
	plan_destroy(plan);
	budget_set_effort(sched, effort);
	return count;
}
