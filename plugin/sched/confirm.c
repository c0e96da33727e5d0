/* The last word on where a job could run: the host's, and the quotas' (P2). */
#include "plugin/sched/confirm.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/fit.h"
#include "plugin/sched/job.h"
#include "plugin/sched/nodes.h"
#include "plugin/sched/quota.h"

/* A cycle makes so many whatever its budget, so that each search ends. */
#define LEAST_DRY_RUNS 2

/* Frees both lists. */
static sclass_answer_t ask(sched_t *sched, sclass_dry_run_t *run, ids_t *gone,
			   ids_t *staying)
{
	static const char *const words[] = {
		[SCLASS_NO_ROOM] = "no room",
		[SCLASS_OVER_LIMIT] = "over a limit",
		[SCLASS_STARTS] = "it starts",
	};
	int offered = nodeset_count(run->nodes);
	sclass_answer_t answer = SCLASS_NO_ROOM;

	run->gone = gone->items;
	run->gone_count = gone->count;
	run->staying = staying->items;
	run->staying_count = staying->count;
	if (offered) {
		sched->budget.dry_runs++;
		answer = ASK_HOST(sched, dry_run, run);
		trace(sched, "JobId=%u on %d %snodes without %d jobs: %s",
		      run->attempt.job_id + run->component, offered,
		      run->is_hypothetical ? "emptied " : "", gone->count,
		      words[answer]);
	}
	free(gone->items);
	free(staying->items);
	return answer;
}

static bool is_gone(const occupant_t *occupant, const sclass_plan_t *solution)
{
	return occupant->is_leaving || (occupant->candidate >= 0 &&
					solution->stops[occupant->candidate]);
}

static memo_t *find_memo(const fit_t *fit, uint64_t key)
{
	for (int i = fit->memos.count - 1; i >= 0; i--)
		if (fit->memos.items[i].key == key)
			return &fit->memos.items[i];
	return NULL;
}

static bool must_cut_off(search_t *search)
{
	search->is_cut_off |=
		search->may_cut_off &&
		search->sched->budget.dry_runs >= LEAST_DRY_RUNS &&
		budget_is_spent(search->sched);
	return search->is_cut_off;
}

/* NULL if the search is cut off. The answer holds until the next call. */
static const memo_t *try_on(search_t *search, const sclass_plan_t *solution,
			    int component, const nodeset_t *nodes,
			    bool as_of_now)
{
	sched_t *sched = search->sched;
	const record_t *record = search->subject.record;
	fit_t *fit = record_fit(record);
	sclass_dry_run_t run = {
		.attempt = option_attempt(search->subject.option, record->job,
					  record->line->queue),
		.component = component,
		.disregards_usage = search->subject.overrun->is_over_alone,
	};
	uint64_t key = sclass_hash(run.attempt.job_id, run.attempt.way);
	ids_t gone = { 0 }, staying = { 0 };
	const memo_t *known;
	memo_t memo = { .usage = sched->generation.usage, .time = sched->now };

	key = sclass_hash(sclass_hash(key, component), run.disregards_usage);
	key = nodeset_hash(key, nodes);
	for (int i = 0; i < search->snapshot->occupants.count; i++) {
		const occupant_t *occupant =
			&search->snapshot->occupants.items[i];
		bool goes = is_gone(occupant, solution);

		if (!occupant_matters_on(occupant, nodes))
			continue;
		key += sclass_hash(occupant->job->id, goes);
		SCLASS_APPEND(*(goes ? &gone : &staying), occupant->job->id);
	}
	known = find_memo(fit, key);
	if (known && as_of_now &&
	    (known->usage != memo.usage || known->time != memo.time))
		known = NULL;
	if (known || (!as_of_now && must_cut_off(search))) {
		free(gone.items);
		free(staying.items);
		return known;
	}
	run.nodes = memo.nodes = nodeset_copy(nodes);
	memo.key = key;
	memo.answer = ask(sched, &run, &gone, &staying);
	memo.charge = run.charge;
	SCLASS_APPEND(fit->memos, memo);
	return &fit->memos.items[fit->memos.count - 1];
}

/* What is free on each node after the stops. Free it. */
static sclass_amount_t *count_free(const snapshot_t *snapshot,
				   const sclass_plan_t *solution)
{
	sclass_amount_t *amounts;

	SCLASS_NEW(amounts, snapshot->node_count);
	for (int i = 0; i < snapshot->node_count; i++)
		amounts[i] = snapshot->nodes[i].free;
	for (int i = 0; i < snapshot->candidates.count; i++) {
		const sclass_candidate_t *candidate =
			&snapshot->candidates.items[i];

		for (int j = 0;
		     solution->stops[i] && j < candidate->holding_count; j++)
			sclass_amount_add(&amounts[candidate->holdings[j].node],
					  &candidate->holdings[j].amount, 1);
	}
	return amounts;
}

/* The host knows nothing of claims, so it gets only nodes with room left. */
static nodeset_t *roomy_nodes(const search_t *search,
			      const sclass_plan_t *solution, int component,
			      const sclass_amount_t *amounts)
{
	const snapshot_t *snapshot = search->snapshot;
	const sclass_demand_t *demand = &snapshot->demands[component];
	sclass_amount_t least = sclass_demand_least(demand);
	nodeset_t *nodes = nodeset_create(search->sched->node_count);

	for (int i = 0; i < snapshot->node_count; i++)
		if (solution->component[i] < 0 && demand->usable[i] &&
		    sclass_amount_covers(&amounts[i], &least) &&
		    !(demand->whole_nodes && snapshot->nodes[i].pinned))
			nodeset_put(nodes, snapshot->node_index[i], true);
	return nodes;
}

/* Whether the host has spread the job over so few nodes that it needs what is
 * claimed there. */
static bool takes_claimed_room(const snapshot_t *snapshot, int component,
			       const sclass_amount_t *amounts,
			       const memo_t *memo)
{
	const sclass_demand_t *demand = &snapshot->demands[component];
	int64_t units = 0;

	if (!memo || memo->answer == SCLASS_NO_ROOM ||
	    !nodeset_overlaps(memo->nodes, snapshot->claimed))
		return false;
	NODESET_FOR_EACH (index, memo->nodes)
		units += MAX(sclass_demand_units(
				     demand, &amounts[snapshot->slot[index]],
				     snapshot->kinds.count),
			     0);
	return units < demand->units;
}

/* On any nodes that have room, which it notes. */
static const memo_t *try_anywhere(search_t *search, sclass_plan_t *solution,
				  int component, const sclass_amount_t *amounts)
{
	const snapshot_t *snapshot = search->snapshot;
	nodeset_t *nodes = roomy_nodes(search, solution, component, amounts);
	const memo_t *memo = try_on(search, solution, component, nodes, false);

	if (takes_claimed_room(snapshot, component, amounts, memo)) {
		nodeset_remove(nodes, snapshot->claimed);
		memo = try_on(search, solution, component, nodes, false);
	}
	/* The host may refuse the very nodes that it has chosen among more. */
	if (memo && memo->answer != SCLASS_NO_ROOM &&
	    !nodeset_equals(nodes, memo->nodes)) {
		nodeset_assign(nodes, memo->nodes);
		memo = try_on(search, solution, component, nodes, false);
	}
	if (memo && memo->answer != SCLASS_NO_ROOM)
		NODESET_FOR_EACH (index, nodes)
			solution->component[snapshot->slot[index]] = component;
	free(nodes);
	return memo;
}

static bool has_room(search_t *search, sclass_plan_t *solution, int component,
		     bool anywhere, const sclass_amount_t *amounts,
		     sclass_charge_t *charge)
{
	nodeset_t *nodes = snapshot_nodes_of(search->sched, search->snapshot,
					     solution, component);
	const memo_t *memo =
		anywhere ? try_anywhere(search, solution, component, amounts) :
			   try_on(search, solution, component, nodes, false);

	free(nodes);
	if (!memo || memo->answer == SCLASS_NO_ROOM ||
	    takes_claimed_room(search->snapshot, component, amounts, memo))
		return false;
	*charge = memo->charge;
	return true;
}

sclass_need_t confirm_need(const search_t *search,
			   const sclass_plan_t *solution)
{
	const record_t *record = search->subject.record;
	const queue_t *queue = record->line->queue;
	const option_t *option = search->subject.option;
	sclass_attempt_t attempt = option_attempt(option, record->job, queue);
	sclass_need_t need = { 0 };

	for (int i = 0; quota_of(record)->limits && i < option->model.count;
	     i++) {
		const sclass_demand_t *demand =
			&option->model.components[i].demand;
		nodeset_t *nodes = snapshot_nodes_of(
			search->sched, search->snapshot, solution, i);

		/* The gate takes a range of nodes down to the least. */
		ASK_HOST(search->sched, add_quota_need, &attempt, i, nodes,
			 demand->units ? nodeset_count(nodes) :
					 demand->min_nodes,
			 &need);
		free(nodes);
	}
	return need;
}

/* The model counts the least that a job needs, and of no type unless named. */
static bool fits_the_quota(const search_t *search,
			   const sclass_plan_t *solution,
			   const sclass_amount_t *amounts)
{
	const quota_t *quota = quota_of(search->subject.record);
	const snapshot_t *snapshot = search->snapshot;
	sclass_need_t need = confirm_need(search, solution);
	sclass_tally_t room = search->room;
	sclass_stock_t stock = { 0 };

	for (int limit = 0; limit < quota_count(quota); limit++) {
		int kind = sclass_kinds_find(&snapshot->kinds,
					     quota_resource(quota, limit));

		for (int i = 0; i < snapshot->candidates.count; i++)
			if (solution->stops[i])
				room.by_limit[limit] +=
					snapshot->candidates.items[i]
						.quota_relief[limit];
		for (int i = 0; kind >= 0 && i < snapshot->node_count; i++)
			if (solution->component[i] >= 0)
				stock.by_limit[limit] += amounts[i].of[kind];
	}
	for (int i = 0; i < snapshot->node_count; i++)
		if (solution->component[i] >= 0)
			stock.total += amounts[i].of[SCLASS_GPUS];
	return sclass_quota_fits(quota->limits, &room, &need, &stock);
}

bool confirm_limits(const search_t *search, const sclass_plan_t *solution,
		    sclass_booking_t job)
{
	const snapshot_t *snapshot = search->snapshot;
	sched_t *sched = search->sched;

	(void) relief_list_leaving(sched);
	for (int i = 0; i < snapshot->candidates.count; i++)
		if (solution->stops[i])
			SCLASS_APPEND(sched->gone,
				      snapshot->candidates.items[i].job_id);
	job.gone = ids_view(&sched->gone);
	return ASK_HOST(sched, is_within_limits, &job, sched->bookings.items,
			sched->bookings.count);
}

static bool fits_the_limits(const search_t *search,
			    const sclass_plan_t *solution,
			    const sclass_charge_t *charges)
{
	const record_t *record = search->subject.record;
	sclass_booking_t booking = option_booking(
		search->subject.option, record->job, record->line->queue);
	nodeset_t *nodes = nodeset_create(search->sched->node_count);
	bool fits;

	for (int i = 0; i < search->snapshot->node_count; i++)
		nodeset_put(nodes, search->snapshot->node_index[i],
			    solution->component[i] >= 0);
	booking.charges = charges;
	booking.nodes = nodes;
	fits = confirm_limits(search, solution, booking);
	free(nodes);
	return fits;
}

bool confirm_solution(void *arg, sclass_plan_t *solution, bool anywhere)
{
	search_t *search = arg;
	const snapshot_t *snapshot = search->snapshot;
	sclass_amount_t *amounts;
	sclass_charge_t *charges; /* the amounts are the memos' */
	bool fits = true;

	if (search->is_cut_off)
		return false;
	amounts = count_free(snapshot, solution);
	SCLASS_NEW(charges, snapshot->demand_count);
	for (int i = 0; anywhere && i < snapshot->node_count; i++)
		solution->component[i] = -1;
	for (int i = 0; fits && i < snapshot->demand_count; i++)
		fits = has_room(search, solution, i, anywhere, amounts,
				&charges[i]);
	if (fits && quota_of(search->subject.record)->limits)
		fits = fits_the_quota(search, solution, amounts);
	if (fits && search->subject.overrun->shortfalls.count)
		fits = fits_the_limits(search, solution, charges);
	free(charges);
	free(amounts);
	return fits;
}

sclass_answer_t confirm_footprint(search_t *search,
				  const sclass_plan_t *solution,
				  footprint_t *footprint)
{
	sclass_answer_t worst = SCLASS_STARTS;

	for (int i = 0; worst != SCLASS_NO_ROOM && i < footprint->count; i++) {
		const memo_t *memo = try_on(search, solution, i,
					    footprint->shares[i].nodes, true);

		worst = MIN(worst, memo->answer);
		footprint->charges[i] = charge_copy(&memo->charge);
	}
	return worst;
}

/* It may keep a whole block from a node that is not its own. */
static bool is_in_the_way(sched_t *sched, const option_t *option,
			  const sclass_attempt_t *attempt, const job_t *job,
			  const nodeset_t *nodes)
{
	const sclass_running_t *facts = &job->run->facts;
	bool is_in_way = job_runs_on(job, nodes);
	nodeset_t *excluded;

	if (is_in_way || (!facts->is_exclusive && !option->model.is_exclusive))
		return is_in_way;
	excluded = portions_nodes(sched, facts->portions, facts->portion_count);
	is_in_way = ASK_HOST(sched, excludes, attempt->job_id, attempt->queue,
			     job->id, facts->queue, excluded) &&
		    nodeset_overlaps(excluded, nodes);
	free(excluded);
	return is_in_way;
}

/* On the solution's nodes, or without one on any that are left. */
static bool runs_when_emptied(sched_t *sched, option_t *option,
			      sclass_attempt_t attempt,
			      const snapshot_t *snapshot,
			      const sclass_plan_t *solution)
{
	nodeset_t *left = nodeset_copy(option->usable);
	bool runs = true;

	for (int i = 0; runs && i < option->model.count; i++) {
		sclass_dry_run_t run = { attempt, i, .is_hypothetical = true };
		ids_t gone = { 0 }, staying = { 0 };

		run.nodes = solution ? snapshot_nodes_of(sched, snapshot,
							 solution, i) :
				       nodeset_copy(left);
		nodeset_keep(run.nodes, option->model.components[i].usable);
		FOR_EACH (job_t, job, sched->running)
			if (is_in_the_way(sched, option, &attempt, job,
					  run.nodes))
				SCLASS_APPEND(gone, job->id);
		runs = ask(sched, &run, &gone, &staying) != SCLASS_NO_ROOM;
		free(option->charges[i].amounts);
		option->charges[i] = run.charge;
		nodeset_remove(left, run.nodes);
		free(run.nodes);
	}
	free(left);
	return runs;
}

/* The smallest nodes go first, since a job may be charged for all of a node. */
static snapshot_t *snapshot_emptied(const sched_t *sched,
				    const option_t *option)
{
	const sclass_request_model_t *model = &option->model;
	snapshot_t *snapshot =
		snapshot_create(sched, &model->kinds, option->usable);

	for (int i = 0; i < snapshot->node_count; i++)
		snapshot->nodes[i].weight =
			(uint32_t) snapshot->nodes[i].free.of[SCLASS_GPUS];
	for (int i = 0;
	     model->count == 1 && i < model->components->reserved.count; i++) {
		const sclass_portion_t *taken =
			&model->components->reserved.items[i];
		int slot = snapshot->slot[taken->node];

		if (slot >= 0)
			sclass_amount_put(&snapshot->nodes[slot].free,
					  &model->kinds, taken->resource,
					  -taken->count);
	}
	return snapshot;
}

bool confirm_when_emptied(sched_t *sched, option_t *option, const job_t *job,
			  const queue_t *queue)
{
	sclass_attempt_t attempt = option_attempt(option, job, queue);
	snapshot_t *snapshot = snapshot_emptied(sched, option);
	sclass_problem_t problem = snapshot_problem(snapshot, &option->model);
	sclass_plan_t solution;
	bool is_possible = sclass_victims_find(&problem, &solution) >= 0;

	SCLASS_NEW(option->charges, option->model.count);
	if (is_possible) {
		is_possible =
			nodeset_overlaps(option->usable,
					 sched->states.unregistered) ||
			runs_when_emptied(sched, option, attempt, snapshot,
					  &solution) ||
			runs_when_emptied(sched, option, attempt, NULL, NULL);
		sclass_plan_destroy(&solution);
	}
	snapshot_destroy(snapshot);
	return is_possible;
}
