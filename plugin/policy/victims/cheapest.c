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
#define BASE_STEPS 400000
#define STEPS_PER_ENTRY 15
#define MAX_ROUNDS 400

#define SHARING_ROUNDS 3

struct cheapest {
	model_t *model;
	room_t *room;
	spread_t *spread; /* NULL for a one-node job */
	const bool *barred;

	bool *best; /* by candidate */
	int *best_component; /* by node; the caller's */
	cost_t best_cost;
	int rounds;
	int64_t effort_limit;

	int *shares; /* by candidate: the nodes that its cost is split over */
	bool *tempting; /* by candidate: spans nodes, and a round chose it */
	double rebate; /* off the price, for each GPU of quota relief */
	int *witness; /* by node: an assignment that is known to work */
	bool has_witness;
	int *victims; /* scratch */
	int *component, *kept_for; /* scratch, by node */
	int nodes; /* about how many the job takes */
};

/* How a round departs from plain prices. */
typedef struct {
	int banned; /* a candidate that is no victim, or -1 */
	int forced; /* a candidate that comes free, or -1 */
	bool keeps_best; /* the best victims so far come free */
	const int *kept_for; /* as for spread_place() */
} move_t;

#define NO_MOVE ((move_t){ .banned = -1, .forced = -1 })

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
		ARENA_ARRAY(arena, search->tempting, problem->candidate_count);
		ARENA_ARRAY(arena, search->kept_for, problem->node_count);
		ARENA_ARRAY(arena, search->witness, problem->node_count);
		ARENA_ARRAY(arena, search->component, problem->node_count);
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
	node = room_make(search->room, request, search->barred);
	if (node < 0)
		return false;
	component[node] = 0;
	return true;
}

static double relief_of(const sclass_problem_t *problem, int candidate)
{
	double gpus = 0;

	for (int q = 0; q < problem->quota_count; q++)
		gpus += (double) room_relief(problem, candidate, q);
	return gpus;
}

static void set_prices(cheapest_t *search, const move_t *move)
{
	const sclass_problem_t *problem = search->model->problem;

	for (int c = 0; c < problem->candidate_count; c++) {
		cost_t price = cost_of(&problem->candidates[c]);

		if (problem->candidates[c].class > search->room->ceiling)
			continue;
		if (search->rebate > 0)
			price.work -= search->rebate * relief_of(problem, c);
		price.work = GREATER(price.work, 0) / search->shares[c];
		if (c == move->banned)
			price = COST_INFINITE;
		else if (c == move->forced ||
			 (move->keeps_best && search->best[c]))
			price = (cost_t){ 0 };
		spread_set_price(search->spread, c, price);
	}
	search->model->effort += problem->candidate_count / 2;
}

/* Spares all whom it can on these nodes, and drops those left unused. */
static void spare_in_place(model_t *model, int *component)
{
	model_confine(model, component);
	model_spare(model, NULL, NULL);
	model_assign(model, component);
	model_confine(model, NULL);
}

/* Notes an undecided test, and takes it for a no. */
static bool is_certain(void *arg, fit_answer_t answer)
{
	*(bool *) arg |= answer == FIT_UNDECIDED;
	return answer == FIT_YES;
}

/*
 * Makes the model's victims, which make room on the nodes of `component`, a
 * minimal set within the quota. Keeps it if it is the best so far.
 */
static bool consider(cheapest_t *search, const int *component)
{
	model_t *model = search->model;
	size_t size = model->problem->node_count * sizeof(*component);
	bool undecided = false;
	cost_t cost;

	if (!room_meet_quota(search->room))
		return false;
	memcpy(search->component, component, size);
	model_spare(model, is_certain, &undecided);
	if (!model_assign(model, search->component) || undecided)
		spare_in_place(model, search->component);

	cost = model_cost(model);
	if (cost_compare_loss(&cost, &search->best_cost) >= 0)
		return false;
	search->best_cost = cost;
	memcpy(search->best, model->stops, model->problem->candidate_count);
	memcpy(search->best_component, search->component, size);
	return true;
}

static bool may_go_on(const cheapest_t *search)
{
	return !search->rounds ||
	       (search->rounds < MAX_ROUNDS &&
		search->model->effort < search->effort_limit);
}

/* The components choose in another order each round. */
static const int *place(cheapest_t *search, const int *kept_for)
{
	int order = search->rounds % (2 * search->model->problem->demand_count);
	const int *component =
		spread_place(search->spread, order, kept_for, search->barred);

	if (!component && search->has_witness)
		component = spread_place(search->spread, order, search->witness,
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
		search->tempting[c] |= used && job->holding_count > 1;
		if (used && used != search->shares[c]) {
			search->shares[c] = used;
			changed = true;
		}
	}
	return changed;
}

/* Starts from the hope that a victim is of use on up to `nodes` nodes. */
static void reset_shares(cheapest_t *search, int nodes)
{
	const sclass_problem_t *problem = search->model->problem;

	for (int c = 0; c < problem->candidate_count; c++)
		search->shares[c] = GREATER(
			LESSER(problem->candidates[c].holding_count, nodes), 1);
}

/* Rounds until the shares settle. Returns whether one beat the best. */
static bool try_move(cheapest_t *search, move_t move, int nodes)
{
	bool changed = true, improved = false;

	reset_shares(search, nodes);
	for (int i = 0; i < SHARING_ROUNDS && changed && may_go_on(search);
	     i++) {
		const int *component;

		set_prices(search, &move);
		component = place(search, move.kept_for);
		if (!component)
			break;
		changed = learn_shares(search, component);
		improved |= consider(search, component);
	}
	return improved;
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
	if (!search->barred && model_assign(model, search->best_component))
		consider(search, search->best_component);
	return margin;
}

/* Does without one of the best victims at a time, the dearest first. */
static bool try_bans(cheapest_t *search, bool keeps_best)
{
	move_t move = NO_MOVE;
	int count;

	move.keeps_best = keeps_best;
	model_set_all(search->model, search->best);
	count = model_list_victims(search->model, search->victims);
	for (int i = 0; i < count && may_go_on(search); i++) {
		move.banned = search->victims[i];
		if (try_move(search, move, search->nodes))
			return true;
	}
	return false;
}

/* Builds on one victim of several nodes at a time. */
static bool try_forcing(cheapest_t *search)
{
	move_t move = NO_MOVE;

	for (int c = 0;
	     c < search->model->problem->candidate_count && may_go_on(search);
	     c++) {
		if (!search->tempting[c] || search->best[c])
			continue;
		move.forced = c;
		if (try_move(search, move, 1))
			return true;
	}
	return false;
}

/* Keeps one node of the best plan at a time for another component. */
static bool try_trades(cheapest_t *search)
{
	const sclass_problem_t *problem = search->model->problem;
	move_t move = NO_MOVE;

	move.kept_for = search->kept_for;
	for (int n = 0; n < problem->node_count; n++)
		search->kept_for[n] = -1;
	for (int n = 0; n < problem->node_count; n++) {
		int holder = search->best_component[n];

		for (int d = 0; holder >= 0 && d < problem->demand_count &&
				may_go_on(search);
		     d++) {
			search->kept_for[n] = d;
			if (d != holder &&
			    try_move(search, move, search->nodes))
				return true;
		}
		search->kept_for[n] = -1;
	}
	return false;
}

static void improve(cheapest_t *search, double margin)
{
	int demands = search->model->problem->demand_count;

	search->rebate = 0;
	try_move(search, NO_MOVE, 1);
	search->rebate = margin / 2;
	for (int i = 0; i < 2 * demands - 1 && may_go_on(search); i++)
		try_move(search, NO_MOVE, search->nodes);
	while (isfinite(search->best_cost.work) &&
	       (try_forcing(search) || try_bans(search, true) ||
		try_bans(search, false) || try_trades(search)))
		continue;
}

/* About how many nodes the job takes; `witness` takes the fewest. */
static int count_nodes(const cheapest_t *search)
{
	int nodes = 0;

	for (int n = 0; n < search->model->problem->node_count; n++)
		nodes += search->witness[n] >= 0;
	return nodes;
}

static bool find_many_nodes(cheapest_t *search, int *component)
{
	model_t *model = search->model;
	double margin;

	search->best_cost = COST_INFINITE;
	search->best_component = component;
	search->rounds = 0;
	model_stop_up_to(model, search->room->ceiling);
	search->has_witness = model_assign(model, search->witness);
	margin = quota_margin(search);

	search->nodes = count_nodes(search);

	search->rebate = margin;
	try_move(search, NO_MOVE,
		 model->problem->demand_count > 1 ?
			 search->nodes :
			 model->problem->demands->max_nodes);
	/* If no shared victim tempts at its most hopeful price, that is all. */
	if (margin > 0 || model->problem->demand_count > 1 ||
	    memchr(search->tempting, true, model->problem->candidate_count))
		improve(search, margin);
	if (isinf(search->best_cost.work) && search->has_witness &&
	    !search->barred) {
		model_stop_up_to(model, search->room->ceiling);
		consider(search, search->witness);
	}
	if (isinf(search->best_cost.work))
		return false;
	model_set_all(model, search->best);
	return true;
}

bool cheapest_find(cheapest_t *search, const bool *barred, int *component)
{
	search->barred = barred;
	return search->spread ? find_many_nodes(search, component) :
				find_one_node(search, component);
}
