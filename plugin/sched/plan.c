/* Where a job could start, and at whose cost (V1-V4, A2, A5). */
#include "plugin/sched/plan.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/confirm.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/fit.h"
#include "plugin/sched/job.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/victim.h"

/* Seconds from the end of a grace to the start of the preemptor. */
#define CHANGEOVER 5

/* How often a plan that would start too late is looked for anew. */
#define MAX_RETRIES 3

typedef struct {
	sched_t *sched;
	const wish_t *wish;
	const option_t *option;
	overrun_t overrun; /* in that option */
	outcome_t outcome;
	plan_t *over_limit; /* a plan that the job's limits do not allow */
} planner_t;

void plan_destroy(plan_t *plan)
{
	if (!plan)
		return;
	footprint_release(&plan->footprint);
	free(plan->victims.items);
	free(plan);
}

static bool costs_less(const plan_t *a, const plan_t *b)
{
	if (a->top_class != b->top_class)
		return a->top_class < b->top_class;
	if (a->cost != b->cost)
		return a->cost < b->cost;
	return a->victims.count < b->victims.count;
}

plan_t *plan_cheaper(plan_t *a, plan_t *b)
{
	bool keeps_b = b && (!a || costs_less(b, a));

	plan_destroy(keeps_b ? a : b);
	return keeps_b ? b : a;
}

static plan_t *give_up(planner_t *planner, plan_t *plan, outcome_t outcome)
{
	planner->outcome = MAX(planner->outcome, outcome);
	plan_destroy(plan);
	return NULL;
}

static bool must_respect(const wish_t *wish, const claim_t *claim)
{
	return claim->job != wish->record->job &&
	       claim_binds(claim, wish->record) &&
	       !(wish->takes_over && claim_is_behind(claim, wish->record));
}

static void measure(const search_t *search, const sclass_plan_t *solution,
		    footprint_t *footprint)
{
	const snapshot_t *snapshot = search->snapshot;
	const option_t *option = search->subject.option;

	*footprint = (footprint_t){
		.queue = search->subject.record->line->queue,
		.quota = quota_of(search->subject.record),
		.way = option->way,
		.kinds = snapshot->kinds,
		.is_exclusive = option->model.is_exclusive,
		.is_tied_to_sockets = option->model.is_tied_to_sockets,
		.count = snapshot->demand_count,
		.nodes = nodeset_create(search->sched->node_count),
		.need = confirm_need(search, solution),
	};
	SCLASS_NEW(footprint->shares, footprint->count);
	SCLASS_NEW(footprint->charges, footprint->count);
	for (int i = 0; i < footprint->count; i++) {
		share_t *share = &footprint->shares[i];

		share->nodes =
			snapshot_nodes_of(search->sched, snapshot, solution, i);
		share->each = sclass_demand_most(&snapshot->demands[i],
						 nodeset_count(share->nodes));
		share->is_whole = snapshot->demands[i].whole_nodes;
		nodeset_add(footprint->nodes, share->nodes);
	}
	footprint->stock = quota_stock_on(search->sched, footprint->quota,
					  footprint->nodes);
}

static void await(footprint_t *footprint, const occupant_t *occupant)
{
	SCLASS_APPEND(footprint->awaited, occupant->job->id);
	footprint->free_at = MAX(footprint->free_at, occupant->leaves_at);
}

static void await_leaving(const search_t *search, footprint_t *footprint)
{
	const sched_t *sched = search->sched;
	const overrun_t *overrun = search->subject.overrun;
	sclass_tally_t room = quota_left(footprint->quota);
	bool awaits_quota =
		!sclass_quota_fits(footprint->quota->limits, &room,
				   &footprint->need, &footprint->stock);

	footprint->awaits_limits = overrun->shortfalls.count;
	for (int i = 0; i < search->snapshot->occupants.count; i++) {
		const occupant_t *occupant =
			&search->snapshot->occupants.items[i];
		const run_t *run = occupant->job->run;

		if (occupant->is_leaving &&
		    (occupant_matters_on(occupant, footprint->nodes) ||
		     overrun_is_relieved_by(overrun, run->index) ||
		     (awaits_quota &&
		      quotas_overlap(run->quota, footprint->quota))))
			await(footprint, occupant);
	}
	for (int i = 0; i < sched->completing.count; i++)
		if (overrun_is_relieved_by(overrun, sched->running.count + i))
			SCLASS_APPEND(footprint->awaited,
				      sched->completing.items[i].id);
}

static plan_t *write_down(const wish_t *wish, const search_t *search,
			  const sclass_plan_t *solution)
{
	const snapshot_t *snapshot = search->snapshot;
	const occupant_t *end =
		snapshot->occupants.items + snapshot->occupants.count;
	plan_t *plan = sclass_alloc(1, sizeof(*plan));
	footprint_t *footprint = &plan->footprint;

	plan->record = wish->record;
	plan->takes_over = wish->takes_over;
	measure(search, solution, footprint);
	await_leaving(search, footprint);
	for (const occupant_t *at = snapshot->occupants.items; at < end; at++) {
		const sclass_candidate_t *candidate;

		if (at->candidate < 0 || !solution->stops[at->candidate])
			continue;
		candidate = &snapshot->candidates.items[at->candidate];
		SCLASS_APPEND(plan->victims,
			      (planned_victim_t){ at->job, at->leaves_at });
		plan->top_class = MAX(plan->top_class, candidate->class);
		plan->cost += candidate->lost_work;
		await(footprint, at);
	}
	return plan;
}

/* Into `sched->bookings`. */
static void book_claims(sched_t *sched, const wish_t *wish)
{
	sched->bookings.count = 0;
	FOR_EACH (claim_t, claim, sched->claims)
		if (must_respect(wish, claim) && claim_record(claim))
			SCLASS_APPEND(sched->bookings,
				      footprint_booking(&claim->footprint,
							claim->job));
}

/* On its nodes a job can be larger than it asked, as with --exclusive. */
static plan_t *check_limits(planner_t *planner, search_t *search,
			    const sclass_plan_t *solution, plan_t *plan)
{
	switch (confirm_footprint(search, solution, &plan->footprint)) {
	case SCLASS_NO_ROOM:
		return give_up(planner, plan, OUTCOME_NOT_YET);
	case SCLASS_OVER_LIMIT:
		planner->over_limit = plan_cheaper(planner->over_limit, plan);
		return give_up(planner, NULL, OUTCOME_NOT_THIS_JOB);
	default:
		return confirm_limits(search, solution,
				      footprint_booking(&plan->footprint,
							plan->record->job)) ?
			       plan :
			       give_up(planner, plan, OUTCOME_NOT_THIS_JOB);
	}
}

static bool can_stop_all(const sched_t *sched, const plan_t *plan)
{
	sclass_attempt_t attempt =
		footprint_booking(&plan->footprint, plan->record->job).attempt;

	for (int i = 0; sched->host.can_stop && i < plan->victims.count; i++)
		if (!ASK_HOST(sched, can_stop, &attempt,
			      plan->victims.items[i].job->id))
			return false;
	return true;
}

static int64_t link_score(void *arg, int slot, uint64_t gpus)
{
	const search_t *search = arg;
	const snapshot_t *snapshot = search->snapshot;
	int64_t count = sclass_demand_least(snapshot->demands).of[SCLASS_GPUS];

	return ASK_HOST(search->sched, link_score, snapshot->node_index[slot],
			gpus, (int) MIN(count, INT16_MAX));
}

/* What new victims must give back, once those that are leaving have gone. */
static void add_shortfalls(const search_t *search, sclass_problem_t *problem)
{
	const overrun_t *overrun = search->subject.overrun;
	const sched_t *sched = search->sched;

	for (int i = 0; i < overrun->shortfalls.count; i++) {
		int64_t excess = overrun->shortfalls.of[i].excess;

		FOR_EACH (job_t, job, sched->leaving)
			if (job->run->facts.end_time <
			    search->subject.gone_before)
				excess -= overrun->relief[i][job->run->index];
		for (int j = 0; j < sched->completing.count; j++)
			excess -= overrun->relief[i][sched->running.count + j];
		problem->over_quota[problem->quota_count++] = MAX(excess, 0);
	}
}

/* With `as_limit` not -1, all its GPUs are of that limit's type. */
static plan_t *solve(planner_t *planner, search_t *search, int as_limit)
{
	snapshot_t *snapshot = search->snapshot;
	const wish_t *wish = planner->wish;
	const quota_t *quota = quota_of(wish->record);
	sclass_problem_t problem =
		snapshot_problem(snapshot, &planner->option->model);
	sclass_need_t need = planner->option->need;
	sclass_plan_t solution;
	plan_t *plan = NULL;

	if (as_limit >= 0) {
		int kind = sclass_kinds_find(&snapshot->kinds,
					     quota_resource(quota, as_limit));

		for (int i = 0; i < quota_count(quota); i++)
			if (quota->gpu_types[i] == quota->gpu_types[as_limit])
				need.by_limit[i] = need.total;
		for (int i = 0; kind >= 0 && i < snapshot->demand_count; i++) {
			sclass_demand_t *demand = &snapshot->demands[i];

			demand->base.of[kind] = demand->base.of[SCLASS_GPUS];
			demand->unit.of[kind] = demand->unit.of[SCLASS_GPUS];
		}
	}
	problem.quota_count = quota_count(quota);
	for (int i = 0; i < problem.quota_count; i++)
		if (need.by_limit[i])
			problem.over_quota[i] = MAX(
				need.by_limit[i] - search->room.by_limit[i], 0);
	add_shortfalls(search, &problem);
	if (!nodeset_overlaps(wish->nodes, planner->sched->states.unregistered))
		problem.confirm = confirm_solution;
	INVARIANT(problem.confirm || !wish->may_preempt);
	problem.link_score = link_score;
	problem.arg = search;
	if (sclass_victims_find(&problem, &solution) < 0)
		return NULL;
	if (!search->is_cut_off)
		plan = write_down(wish, search, &solution);
	if (plan && !can_stop_all(planner->sched, plan))
		plan = give_up(planner, plan, OUTCOME_NOT_YET);
	if (plan && problem.confirm)
		plan = check_limits(planner, search, &solution, plan);
	sclass_plan_destroy(&solution);
	return plan;
}

static bool names_a_gpu_type(const sclass_kinds_t *kinds)
{
	for (int i = 0; i < kinds->count; i++)
		if (kinds->of[i].name == SCLASS_GPUS && kinds->of[i].type)
			return true;
	return false;
}

/* A job that names no type may make room in the quota of any one. */
static plan_t *solve_for_each_type(planner_t *planner, search_t *search)
{
	const quota_t *quota = quota_of(planner->wish->record);
	plan_t *best = solve(planner, search, -1);

	if (!planner->option->need.total ||
	    names_a_gpu_type(&planner->option->model.kinds))
		return best;
	for (int i = 0;
	     i < quota_count(quota) && (!best || best->victims.count); i++)
		if (quota->gpu_types[i])
			best = plan_cheaper(best, solve(planner, search, i));
	return best;
}

static void set_weight(snapshot_t *snapshot, int node, uint32_t weight)
{
	if (snapshot->slot[node] >= 0)
		snapshot->nodes[snapshot->slot[node]].weight = weight;
}

/* Room that is there goes first, but a restored claim goes to its victims. */
static void weigh_nodes(const planner_t *planner, snapshot_t *snapshot)
{
	const wish_t *wish = planner->wish;

	for (int i = 0; i < snapshot->node_count; i++)
		snapshot->nodes[i].weight =
			MIN(MAX(snapshot->nodes[i].weight, 1), UINT32_MAX - 2);
	if (wish->shunned)
		NODESET_FOR_EACH (node, wish->shunned)
			set_weight(snapshot, node, UINT32_MAX - 1);
	NODESET_FOR_EACH (node, planner->sched->states.completing)
		set_weight(snapshot, node, UINT32_MAX);
	for (int pass = 0; pass <= wish->is_restoring; pass++) {
		FOR_EACH (job_t, job, planner->sched->leaving) {
			const sclass_running_t *facts = &job->run->facts;

			if (pass &&
			    facts->preempted_by != wish->record->job->id)
				continue;
			for (int i = 0; i < facts->portion_count; i++)
				set_weight(snapshot, facts->portions[i].node,
					   pass ? 0 : UINT32_MAX);
		}
	}
	for (int i = 0;
	     wish->is_restoring && i < planner->sched->completing.count; i++) {
		const completing_t *job = &planner->sched->completing.items[i];

		if (job->preempted_by == wish->record->job->id)
			NODESET_FOR_EACH (node, job->nodes)
				set_weight(snapshot, node, 0);
	}
}

static void open_search(const planner_t *planner, search_t *search,
			const nodeset_t *nodes)
{
	sched_t *sched = planner->sched;
	const quota_t *quota = quota_of(planner->wish->record);
	sclass_kinds_t kinds = planner->option->model.kinds;

	for (int i = 0; i < quota_count(quota); i++)
		(void) sclass_kinds_add(&kinds, quota_resource(quota, i));
	search->snapshot = snapshot_create(sched, &kinds, nodes);
	snapshot_add_jobs(sched, search->snapshot, &search->subject);
	weigh_nodes(planner, search->snapshot);
	search->room = quota_left(quota);
	for (int i = 0; i < search->snapshot->occupants.count; i++) {
		const occupant_t *occupant =
			&search->snapshot->occupants.items[i];

		if (occupant->is_leaving) {
			sclass_tally_t relief =
				quota_relief(quota, occupant->job->run);

			tally_add(&search->room, &relief, 1);
		}
	}
	FOR_EACH (claim_t, claim, sched->claims) {
		if (!must_respect(planner->wish, claim))
			continue;
		snapshot_add_claim(sched, search->snapshot, claim,
				   &search->subject);
		quota_deduct(quota, claim, &search->room);
	}
}

static plan_t *search_on(planner_t *planner, const nodeset_t *nodes,
			 int64_t gone_before)
{
	const wish_t *wish = planner->wish;
	const sclass_request_model_t *model = &planner->option->model;
	search_t search = {
		.sched = planner->sched,
		.subject = { wish->record, planner->option, &planner->overrun,
			     wish->may_preempt, wish->disregards_pause,
			     gone_before },
		.may_cut_off = wish->may_cut_off,
	};
	plan_t *plan;

	for (int i = 0; i < model->count; i++)
		if (model->components[i].required &&
		    !nodeset_covers(nodes, model->components[i].required))
			return NULL;
	open_search(planner, &search, nodes);
	plan = solve_for_each_type(planner, &search);
	snapshot_destroy(search.snapshot);
	return search.is_cut_off ? give_up(planner, plan, OUTCOME_CUT_OFF) :
				   plan;
}

/* Whether a deadline or a reservation comes first. If so, it narrows `nodes`.
 */
static bool is_too_late(const planner_t *planner, const plan_t *plan,
			nodeset_t *nodes)
{
	sched_t *sched = planner->sched;
	const footprint_t *footprint = &plan->footprint;
	sclass_attempt_t attempt = option_attempt(
		planner->option, plan->record->job, footprint->queue);
	int64_t when = MAX(footprint->free_at,
			   claims_ahead_until(sched, plan->record));
	bool is_late = false;

	for (int i = 0; when && !is_late && i < footprint->count; i++) {
		nodeset_t *left = nodeset_copy(nodes);

		ASK_HOST(sched, narrow_to_time, &attempt, i,
			 MAX(when, now_seconds(sched)) + CHANGEOVER, left);
		if ((is_late =
			     !nodeset_covers(left, footprint->shares[i].nodes)))
			nodeset_assign(nodes, left);
		free(left);
	}
	return is_late;
}

/* Other nodes may be free for longer, and other victims may leave sooner. */
static plan_t *search_in_time(planner_t *planner, const nodeset_t *nodes,
			      int64_t gone_before, int retries)
{
	plan_t *plan = search_on(planner, nodes, gone_before);
	nodeset_t *left = nodeset_copy(nodes);

	if (plan && is_too_late(planner, plan, left)) {
		int64_t free_at = plan->footprint.free_at;

		trace(planner->sched, "JobId=%u would start too late",
		      plan->record->job->id);
		plan = give_up(planner, plan, OUTCOME_NOT_THIS_JOB);
		if (retries && !nodeset_is_empty(left))
			plan = search_in_time(planner, left, gone_before,
					      retries - 1);
		if (retries && free_at)
			plan = plan_cheaper(plan, search_in_time(planner, nodes,
								 free_at,
								 retries - 1));
	}
	free(left);
	return plan;
}

static plan_t *search_option(planner_t *planner)
{
	const wish_t *wish = planner->wish;
	sclass_booking_t booking = option_booking(
		planner->option, wish->record->job, wish->record->line->queue);
	nodeset_t *nodes = nodeset_copy(wish->nodes);
	plan_t *plan = NULL;

	nodeset_keep(nodes, planner->option->usable);
	if (overrun_measure(planner->sched, &booking, &planner->overrun))
		plan = search_in_time(planner, nodes, INT64_MAX, MAX_RETRIES);
	else
		(void) give_up(planner, NULL, OUTCOME_NOT_THIS_JOB);
	/* With a shorter time limit, another job may be over less. */
	if (!plan && planner->overrun.shortfalls.count)
		(void) give_up(planner, NULL, OUTCOME_NOT_THIS_JOB);
	overrun_release(&planner->overrun);
	free(nodes);
	return plan;
}

plan_t *plan_find(sched_t *sched, const wish_t *wish, outcome_t *outcome)
{
	fit_t *fit = record_fit(wish->record);
	planner_t planner = { sched, wish, .outcome = *outcome };
	plan_t *best = NULL;

	book_claims(sched, wish);
	for (int i = 0; i < fit->count && (!best || best->victims.count); i++) {
		planner.option = &fit->options[i];
		if (planner.option->is_possible)
			best = plan_cheaper(best, search_option(&planner));
	}
	if (planner.outcome == OUTCOME_CUT_OFF)
		best = give_up(&planner, best, OUTCOME_CUT_OFF);
	else if (!best && planner.over_limit)
		fit_revise(sched, fit, wish->record->job,
			   &planner.over_limit->footprint);
	if (planner.outcome != OUTCOME_CUT_OFF)
		fit_forget_memos(fit);
	plan_destroy(planner.over_limit);
	*outcome = planner.outcome;
	return best;
}
