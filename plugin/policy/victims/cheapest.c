/*
 * V2 and V4: the cheapest victims up to a class, as far as the model knows.
 *
 * A one-node job is solved exactly. For a larger one, nodes are priced one by
 * one, which is exact until a victim spans nodes or relieves the quota. So the
 * search runs in rounds, with prices that guess at those ties, and keeps the
 * round whose true cost is least.
 */
#include "cheapest.h"

#include <string.h>

#include "spread.h"

/* The bound on rounds after the first. */
#define BASE_STEPS 100000
#define STEPS_PER_ENTRY 40
#define MAX_ROUNDS 64

#define SHARING_ROUNDS 3

struct cheapest {
	model_t *model;
	room_t *room;
	spread_t *spread; /* NULL for a one-node job */
	const bool *barred;

	bool *best; /* by candidate */
	cost_t best_cost;
	int rounds;
	int64_t effort_limit;

	int *shares; /* by candidate: the nodes that its cost is split over */
	double rebate; /* off the price, for each GPU of quota relief */
	int *witness; /* by node: an assignment that is known to work */
	bool has_witness;
	int *victims; /* scratch */
	bool *taken; /* scratch, by node */
};

static bool is_one_node(const sclass_problem_t *problem)
{
	const sclass_demand_t *wants = problem->demands;

	return problem->demand_count == 1 && wants->min_nodes <= 1 &&
	       (wants->max_nodes == 1 ||
		(!wants->required && wants->units <= wants->min_node_units));
}

cheapest_t *cheapest_create(arena_t *arena, model_t *model,
			    sclass_class_t ceiling)
{
	const sclass_problem_t *problem = model->problem;
	cheapest_t *search;

	if (!ARENA_ARRAY(arena, search, 1))
		return NULL;
	search->model = model;
	search->room = room_create(arena, model, ceiling);
	if (search->room && !is_one_node(problem)) {
		search->spread = spread_create(arena, search->room);
		ARENA_ARRAY(arena, search->best, problem->candidate_count);
		ARENA_ARRAY(arena, search->shares, problem->candidate_count);
		ARENA_ARRAY(arena, search->victims, problem->candidate_count);
		ARENA_ARRAY(arena, search->witness, problem->node_count);
		ARENA_ARRAY(arena, search->taken, problem->node_count);
	}
	return arena->failed ? NULL : search;
}

static bool find_one_node(cheapest_t *search, int *component)
{
	model_t *model = search->model;
	const sclass_demand_t *wants = model->problem->demands;
	room_request_t request = {
		.node = -1, .units = wants->units, .quota = true, .links = true
	};
	int node;

	for (int n = 0; n < model->problem->node_count; n++) {
		component[n] = -1;
		if (wants->required && wants->required[n])
			request.node = n;
	}
	model_set_all(model, NULL);
	node = room_make(search->room, request, search->barred, COST_INFINITE);
	if (node < 0)
		return false;
	component[node] = 0;
	return true;
}

static double relief_of(const sclass_problem_t *problem, int candidate)
{
	double gpus = 0;

	for (int q = 0; q < SCLASS_MAX_QUOTA_LIMITS; q++)
		gpus += (double) room_relief(problem, candidate, q);
	return gpus;
}

static void set_prices(cheapest_t *search)
{
	const sclass_problem_t *problem = search->model->problem;

	for (int c = 0; c < problem->candidate_count; c++) {
		cost_t price = cost_of(&problem->candidates[c]);

		if (problem->candidates[c].class > search->room->ceiling)
			continue;
		if (search->rebate > 0)
			price.work -= search->rebate * relief_of(problem, c);
		price.work = GREATER(price.work, 0) / search->shares[c];
		spread_set_price(search->spread, c, price);
	}
	search->model->effort += problem->candidate_count;
}

/* Makes the model's victims a minimal set, and keeps it if it is the best. */
static bool consider(cheapest_t *search)
{
	model_t *model = search->model;
	cost_t cost;

	if (!room_meet_quota(search->room) || model_test(model) != FIT_YES)
		return false;
	model_spare(model, NULL, NULL);
	cost = model_cost(model);
	if (cost_compare(&cost, &search->best_cost) >= 0)
		return false;
	search->best_cost = cost;
	memcpy(search->best, model->stops, model->problem->candidate_count);
	return true;
}

static bool may_go_on(const cheapest_t *search)
{
	return !search->rounds ||
	       (search->rounds < MAX_ROUNDS &&
		search->model->effort < search->effort_limit);
}

/* The components take turns to choose first. */
static const int *place(cheapest_t *search)
{
	int first = search->rounds % search->model->problem->demand_count;
	const int *component =
		spread_place(search->spread, first, NULL, search->barred);

	if (!component && search->has_witness)
		component = spread_place(search->spread, first, search->witness,
					 search->barred);
	if (!search->rounds++)
		search->effort_limit = search->model->effort + BASE_STEPS +
				       STEPS_PER_ENTRY * search->model->size;
	return component;
}

/* Splits each victim's cost over the nodes where it was of use. */
static bool learn_shares(cheapest_t *search, const int *component)
{
	const sclass_problem_t *problem = search->model->problem;
	bool changed = false;

	for (int c = 0; c < problem->candidate_count; c++) {
		const sclass_candidate_t *job = &problem->candidates[c];
		int used = 0;

		for (int h = 0;
		     search->model->stops[c] && h < job->holding_count; h++)
			used += component[job->holdings[h].node] >= 0;
		if (used && used != search->shares[c]) {
			search->shares[c] = used;
			changed = true;
		}
	}
	return changed;
}

/* Starts from the hope that a victim is of use on up to `nodes` nodes. */
static void try_shares(cheapest_t *search, int64_t nodes)
{
	const sclass_problem_t *problem = search->model->problem;
	bool changed = true;

	for (int c = 0; c < problem->candidate_count; c++)
		search->shares[c] = (int) GREATER(
			LESSER(problem->candidates[c].holding_count, nodes), 1);
	for (int i = 0; i < SHARING_ROUNDS && changed && may_go_on(search);
	     i++) {
		const int *component;

		set_prices(search);
		component = place(search);
		if (!component)
			return;
		changed = learn_shares(search, component) ||
			  i + 1 < problem->demand_count;
		consider(search);
	}
}

/* What the quota alone pays for its dearest GPU; 0 if it asks for none. */
static double quota_margin(cheapest_t *search)
{
	model_t *model = search->model;
	double margin = 0;
	int count;

	model_set_all(model, NULL);
	if (model_within_quota(model) || !room_meet_quota(search->room))
		return 0;
	count = model_list_victims(model, search->victims);
	for (int i = 0; i < count; i++) {
		int c = search->victims[i];

		margin = GREATER(
			margin,
			(double) model->problem->candidates[c].lost_work /
				relief_of(model->problem, c));
	}
	if (!search->barred)
		consider(search);
	return margin;
}

/* One round without a victim of the best set; the others may come free. */
static bool try_without(cheapest_t *search, int victim, bool others_free)
{
	set_prices(search);
	for (int c = 0;
	     others_free && c < search->model->problem->candidate_count; c++)
		if (search->best[c])
			spread_set_price(search->spread, c, (cost_t){ 0 });
	spread_set_price(search->spread, victim, COST_INFINITE);
	return place(search) && consider(search);
}

static void try_replacements(cheapest_t *search)
{
	bool improved = true;

	while (improved) {
		int count;

		improved = false;
		model_set_all(search->model, search->best);
		count = model_list_victims(search->model, search->victims);
		for (int i = 0; i < 2 * count && !improved && may_go_on(search);
		     i++)
			improved = try_without(search, search->victims[i / 2],
					       i % 2 == 0);
	}
}

/* Whether a node's price is all there is to know about it. */
static bool is_separable(const cheapest_t *search)
{
	const sclass_problem_t *problem = search->model->problem;

	for (int c = 0; c < problem->candidate_count; c++)
		if (problem->candidates[c].class <= search->room->ceiling &&
		    problem->candidates[c].holding_count > 1)
			return false;
	return problem->demand_count == 1 && !search->room->reliever_count;
}

/* About how many nodes the job takes; `witness` takes the fewest. */
static int64_t count_nodes(const cheapest_t *search)
{
	int64_t nodes = 0;

	for (int n = 0; n < search->model->problem->node_count; n++)
		nodes += search->witness[n] >= 0;
	return nodes;
}

static bool find_many_nodes(cheapest_t *search, int *component)
{
	model_t *model = search->model;
	double margin;

	search->best_cost = COST_INFINITE;
	search->rounds = 0;
	model_stop_up_to(model, search->room->ceiling);
	search->has_witness = model_assign(model, search->witness);
	margin = quota_margin(search);

	search->rebate = margin;
	try_shares(search, count_nodes(search));
	if (!is_separable(search)) {
		search->rebate = 0;
		try_shares(search, 1);
		search->rebate = margin / 2;
		try_shares(search, model->problem->node_count);
		if (isfinite(search->best_cost.work))
			try_replacements(search);
	}
	if (isinf(search->best_cost.work) && !search->barred) {
		model_stop_up_to(model, search->room->ceiling);
		consider(search);
	}
	if (isinf(search->best_cost.work))
		return false;
	model_set_all(model, search->best);
	return model_assign(model, component);
}

bool cheapest_find(cheapest_t *search, const bool *barred, int *component)
{
	search->barred = barred;
	return search->spread ? find_many_nodes(search, component) :
				find_one_node(search, component);
}
