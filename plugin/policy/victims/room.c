/* The cheapest way to make room on one node, under the quota, or both. */
#include "room.h"

#include <stdlib.h>
#include <string.h>

/* Every node gets a short search, and those left in doubt a long one. */
#define SHORT_STEPS 400
#define LONG_STEPS 400000

/* The bound on all of them together. */
#define BASE_STEPS 2000000
#define STEPS_PER_ENTRY 100

/* Where a need of the cover comes from: a resource, or one of these. */
enum {
	FIRST_QUOTA_LIMIT = SCLASS_MAX_RESOURCES,
	EMPTY_NODE = FIRST_QUOTA_LIMIT + SCLASS_MAX_QUOTAS,
};

int64_t room_relief(const sclass_problem_t *problem, int candidate, int limit)
{
	return LESSER(problem->candidates[candidate].quota_relief[limit],
		      GREATER(problem->over_quota[limit], 0));
}

static int compare_relief(const sclass_problem_t *problem, int a, int b)
{
	for (int q = 0; q < problem->quota_count; q++) {
		int64_t more =
			room_relief(problem, a, q) - room_relief(problem, b, q);

		if (more)
			return COMPARE(more, 0);
	}
	return 0;
}

static int compare_relievers(const void *left, const void *right, void *arg)
{
	const room_t *room = arg;
	int a = *(const int *) left, b = *(const int *) right;
	int order = compare_relief(room->model->problem, a, b);

	return order ? order : cost_compare(&room->price[a], &room->price[b]);
}

/* How many candidates with this one's relief the quota could need. */
static int64_t useful_alike(const sclass_problem_t *problem, int candidate)
{
	int64_t most = 0;

	for (int q = 0; q < problem->quota_count; q++) {
		int64_t relief = room_relief(problem, candidate, q);

		if (relief > 0)
			most = GREATER(most, divide_up(problem->over_quota[q],
						       relief));
	}
	return most;
}

/* Keeps the cheapest of each relief, and one more in case one is barred. */
static void list_relievers(room_t *room)
{
	const sclass_problem_t *problem = room->model->problem;
	int count = 0, alike = 0, previous = -1;

	for (int c = 0; c < problem->candidate_count; c++)
		if (isfinite(room->price[c].work) && useful_alike(problem, c))
			room->relievers[count++] = c;
	qsort_r(room->relievers, count, sizeof(int), compare_relievers, room);
	for (int i = 0; i < count; i++) {
		int c = room->relievers[i];

		if (previous < 0 || compare_relief(problem, previous, c))
			alike = 0;
		if (alike++ <= useful_alike(problem, c))
			room->relievers[room->reliever_count++] = c;
		previous = c;
	}
}

/* Returns the most tenants that a node has. */
static int list_tenants(room_t *room)
{
	const sclass_problem_t *problem = room->model->problem;
	int *first = room->first_tenant, most = 0;

	for (int c = 0; c < problem->candidate_count; c++)
		for (int h = 0; h < problem->candidates[c].holding_count; h++)
			first[problem->candidates[c].holdings[h].node]++;
	for (int n = 0; n < problem->node_count; n++)
		most = GREATER(most, first[n]);
	for (int n = 0; n < problem->node_count; n++)
		first[n + 1] += first[n];
	for (int c = 0; c < problem->candidate_count; c++) {
		const sclass_candidate_t *job = &problem->candidates[c];

		for (int h = 0; h < job->holding_count; h++)
			room->tenants[--first[job->holdings[h].node]] =
				(tenant_t){ c, &job->holdings[h] };
	}
	return most;
}

room_t *room_create(arena_t *arena, model_t *model, sclass_class_t ceiling)
{
	int candidates = model->problem->candidate_count;
	int nodes = model->problem->node_count;
	room_t *room;

	if (!ARENA_ARRAY(arena, room, 1))
		return NULL;
	ARENA_ARRAY(arena, room->price, candidates);
	ARENA_ARRAY(arena, room->relievers, candidates);
	ARENA_ARRAY(arena, room->listed, candidates);
	ARENA_ARRAY(arena, room->best, candidates);
	ARENA_ARRAY(arena, room->tenants, model->size - candidates - nodes);
	ARENA_ARRAY(arena, room->first_tenant, nodes + 1);
	ARENA_ARRAY(arena, room->unproven, nodes);
	if (arena->failed)
		return NULL;

	room->model = model;
	room->ceiling = ceiling;
	room->effort_limit =
		model->effort + BASE_STEPS + STEPS_PER_ENTRY * model->size;
	room->scores_left = model->problem->link_score ? MAX_LINK_SCORES : 0;
	for (int c = 0; c < candidates; c++) {
		const sclass_candidate_t *job = &model->problem->candidates[c];

		room->price[c] =
			job->class <= ceiling ? cost_of(job) : COST_INFINITE;
	}
	list_relievers(room);
	room->cover =
		cover_create(arena, list_tenants(room) + room->reliever_count,
			     &model->effort);
	return room->cover ? room : NULL;
}

static int64_t distance_of(void *arg, uint64_t gpus)
{
	room_t *room = arg;
	const sclass_problem_t *problem = room->model->problem;
	int node = room->scored_node;
	int64_t score;

	if (!room->scores_left)
		return UNSCORED;
	room->scores_left--;
	gpus |= problem->nodes[node].free_gpus;
	for (int t = room->first_tenant[node]; t < room->first_tenant[node + 1];
	     t++)
		if (room->model->stops[room->tenants[t].candidate])
			gpus |= room->tenants[t].holding->gpus;
	score = problem->link_score(problem->arg, node, gpus);
	return -LESSER(GREATER(score, -UNSCORED), UNSCORED);
}

static void add_need(cover_t *cover, int *origins, int origin, int64_t amount)
{
	if (amount > 0) {
		origins[cover->need_count] = origin;
		cover->needs[cover->need_count++] = amount;
	}
}

/* False if no victims could make the node do. */
static bool add_node_needs(room_t *room, const room_request_t *request,
			   int *origins)
{
	const sclass_problem_t *problem = room->model->problem;
	const sclass_demand_t *wants = &problem->demands[request->demand];
	const model_node_t *has = &room->model->nodes[request->node];
	int64_t units = GREATER(request->units, wants->min_node_units);

	if (!wants->usable[request->node] || units > wants->max_node_units ||
	    (wants->whole_nodes && problem->nodes[request->node].pinned))
		return false;
	for (int r = 0; r < problem->resource_count; r++) {
		int64_t amount = wants->base.of[r] + units * wants->unit.of[r];

		if (amount > 0)
			add_need(room->cover, origins, r,
				 amount - has->free.of[r]);
	}
	if (wants->whole_nodes)
		add_need(room->cover, origins, EMPTY_NODE, has->running);
	return true;
}

/* `holding` is NULL for a candidate that is not on the node. */
static void add_item(room_t *room, const int *origins, int candidate,
		     const sclass_holding_t *holding, const cost_t *bound)
{
	const sclass_candidate_t *job =
		&room->model->problem->candidates[candidate];
	cover_t *cover = room->cover;
	cover_item_t *item = &cover->items[cover->item_count];
	bool useful = false;

	room->model->effort++;
	if (room->model->stops[candidate] || isinf(room->price[candidate].work))
		return;
	/* Prices are for nodes; a victim elsewhere costs what it costs. */
	item->cost = holding ? room->price[candidate] : cost_of(job);
	if (item->cost.work > bound->work)
		return;
	for (int r = 0; r < cover->need_count; r++) {
		int64_t gives = 0;

		if (origins[r] == EMPTY_NODE)
			gives = holding != NULL;
		else if (origins[r] >= FIRST_QUOTA_LIMIT)
			gives = job->quota_relief[origins[r] -
						  FIRST_QUOTA_LIMIT];
		else if (holding)
			gives = holding->amount.of[origins[r]];
		item->gives[r] = LESSER(gives, cover->needs[r]);
		useful |= gives > 0;
	}
	item->candidate = candidate;
	item->gpus = holding ? holding->gpus : 0;
	cover->item_count += useful;
}

static bool solve(room_t *room, const room_request_t *request,
		  const cost_t *bound, int64_t steps)
{
	const model_t *model = room->model;
	cover_t *cover = room->cover;
	int origins[COVER_MAX_NEEDS], first = 0, end = 0;

	cover->need_count = cover->item_count = 0;
	cover->fixed = (cost_t){ .distance = request->links ? UNSCORED : 0 };
	cover->distance = NULL;
	cover->proven = true;
	if (request->node >= 0) {
		if (!add_node_needs(room, request, origins))
			return false;
		first = room->first_tenant[request->node];
		end = room->first_tenant[request->node + 1];
		/* The 1 makes fewer nodes win. */
		cover->fixed.weight =
			1 +
			(int64_t) model->problem->nodes[request->node].weight;
	}
	if (request->links && room->scores_left) {
		cover->distance = distance_of;
		cover->arg = room;
		room->scored_node = request->node;
	}
	for (int q = 0; request->quota && q < model->problem->quota_count; q++)
		add_need(cover, origins, FIRST_QUOTA_LIMIT + q,
			 model->over_quota[q]);

	for (int t = first; t < end; t++) {
		const tenant_t *tenant = &room->tenants[t];

		add_item(room, origins, tenant->candidate, tenant->holding,
			 bound);
		room->listed[tenant->candidate] = true;
	}
	for (int i = 0; request->quota && i < room->reliever_count; i++)
		if (!room->listed[room->relievers[i]])
			add_item(room, origins, room->relievers[i], NULL,
				 bound);
	for (int t = first; t < end; t++)
		room->listed[room->tenants[t].candidate] = false;

	steps = LESSER(steps, room->effort_limit - model->effort);
	return cover_solve(cover, bound, GREATER(steps, 0));
}

bool room_quote(room_t *room, const room_request_t *request)
{
	return solve(room, request, &COST_INFINITE, SHORT_STEPS);
}

void room_accept(room_t *room)
{
	for (int i = 0; i < room->cover->chosen_count; i++)
		model_set(room->model, room->cover->chosen[i], true);
}

/* Whether the node beats `*best`, which it then replaces. */
static bool improve(room_t *room, const room_request_t *request, cost_t *best,
		    int64_t steps)
{
	if (!solve(room, request, best, steps))
		return false;
	*best = room->cover->cost;
	room->best_count = room->cover->chosen_count;
	memcpy(room->best, room->cover->chosen, room->best_count * sizeof(int));
	return true;
}

static void accept_best(room_t *room)
{
	for (int i = 0; i < room->best_count; i++)
		model_set(room->model, room->best[i], true);
}

/* Whether the node alone is too dear, which saves weighing the relievers. */
static bool is_hopeless(room_t *room, room_request_t request, cost_t best)
{
	request.quota = request.links = false;
	best.distance = INT64_MAX;
	return !solve(room, &request, &best, SHORT_STEPS) &&
	       room->cover->proven;
}

int room_make(room_t *room, room_request_t request, const bool *barred)
{
	const model_t *model = room->model;
	int first = GREATER(request.node, 0), best_node = -1, unproven = 0;
	int end = request.node < 0 ? model->problem->node_count : first + 1;
	cost_t bound = COST_INFINITE;

	request.quota = request.quota && !model_within_quota(model);
	for (request.node = first; request.node < end; request.node++) {
		if (barred && barred[request.node])
			continue;
		if (request.quota && best_node >= 0 &&
		    (model->effort > room->effort_limit ||
		     is_hopeless(room, request, bound)))
			continue;
		if (improve(room, &request, &bound, SHORT_STEPS))
			best_node = request.node;
		if (!room->cover->proven)
			room->unproven[unproven++] = request.node;
	}
	for (int i = 0; i < unproven && model->effort < room->effort_limit;
	     i++) {
		request.node = room->unproven[i];
		if (improve(room, &request, &bound, LONG_STEPS))
			best_node = request.node;
	}
	if (best_node >= 0)
		accept_best(room);
	return best_node;
}

bool room_meet_quota(room_t *room)
{
	room_request_t request = { .node = -1, .quota = true };
	cost_t best = COST_INFINITE;

	if (model_within_quota(room->model))
		return true;
	if (!improve(room, &request, &best, SHORT_STEPS))
		return false;
	if (!room->cover->proven)
		improve(room, &request, &best, LONG_STEPS / 10);
	accept_best(room);
	return true;
}
