/* Victims for a job of several nodes or components, at given prices. */
#include "spread.h"

#include <string.h>

#include "auction.h"

#define STALE (-1)

/* The offers of every node to one demand, kept while its prices stand. */
typedef struct {
	int width; /* the most offers of one node */
	offer_t *offers;
	int *counts; /* by node, or STALE */
} catalogue_t;

struct spread {
	room_t *room;
	auction_t *auction;
	catalogue_t *catalogues; /* by demand; equal demands share arrays */
	bidder_t *bidders;
	int *component; /* by node */
	int64_t *units; /* by node */
};

/* Whether a node makes the same offers to both, where both may use it. */
static bool are_alike(const sclass_demand_t *a, const sclass_demand_t *b)
{
	return a->whole_nodes == b->whole_nodes && a->units == b->units &&
	       a->min_node_units == b->min_node_units &&
	       a->max_node_units == b->max_node_units &&
	       !memcmp(&a->base, &b->base, sizeof(a->base)) &&
	       !memcmp(&a->unit, &b->unit, sizeof(a->unit));
}

static void create_catalogue(arena_t *arena, spread_t *spread, int demand)
{
	const sclass_problem_t *problem = spread->room->model->problem;
	const sclass_demand_t *wants = &problem->demands[demand];
	catalogue_t *catalogue = &spread->catalogues[demand];
	int64_t sizes = LESSER(wants->units, wants->max_node_units) -
			wants->min_node_units + 1;
	size_t nodes = problem->node_count;

	for (int d = 0; d < demand; d++) {
		if (are_alike(&problem->demands[d], wants)) {
			*catalogue = spread->catalogues[d];
			return;
		}
	}
	catalogue->width = (int) LESSER(GREATER(sizes, 1), MAX_NODE_OFFERS);
	ARENA_ARRAY(arena, catalogue->offers, nodes * catalogue->width);
	ARENA_ARRAY(arena, catalogue->counts, nodes);
	for (size_t n = 0; catalogue->counts && n < nodes; n++)
		catalogue->counts[n] = STALE;
}

spread_t *spread_create(arena_t *arena, room_t *room)
{
	const sclass_problem_t *problem = room->model->problem;
	spread_t *spread;

	if (!ARENA_ARRAY(arena, spread, 1))
		return NULL;
	spread->room = room;
	spread->auction = auction_create(arena, problem->node_count,
					 &room->model->effort);
	ARENA_ARRAY(arena, spread->catalogues, problem->demand_count);
	ARENA_ARRAY(arena, spread->bidders, problem->node_count);
	ARENA_ARRAY(arena, spread->component, problem->node_count);
	ARENA_ARRAY(arena, spread->units, problem->node_count);
	for (int d = 0; !arena->failed && d < problem->demand_count; d++)
		create_catalogue(arena, spread, d);
	return arena->failed ? NULL : spread;
}

void spread_set_price(spread_t *spread, int candidate, cost_t price)
{
	const sclass_problem_t *problem = spread->room->model->problem;
	const sclass_candidate_t *job = &problem->candidates[candidate];

	if (!cost_compare(&spread->room->price[candidate], &price))
		return;
	spread->room->price[candidate] = price;
	for (int d = 0; d < problem->demand_count; d++)
		for (int h = 0; h < job->holding_count; h++)
			spread->catalogues[d].counts[job->holdings[h].node] =
				STALE;
}

/* The node's capacity once the victims of the latest quote have gone. */
static int64_t quoted_capacity(const room_t *room, int demand, int node)
{
	const cover_t *cover = room->cover;
	sclass_amount_t free = room->model->nodes[node].free;

	for (int i = 0; i < cover->chosen_count; i++)
		room->listed[cover->chosen[i]] = true;
	for (int t = room->first_tenant[node]; t < room->first_tenant[node + 1];
	     t++) {
		const tenant_t *tenant = &room->tenants[t];

		for (int r = 0; room->listed[tenant->candidate] &&
				r < SCLASS_MAX_RESOURCES;
		     r++)
			free.of[r] += tenant->holding->amount.of[r];
		room->listed[tenant->candidate] = false;
	}
	return model_units(room->model->problem, demand, &free);
}

/* The node's capacity once every tenant with a price has gone. */
static int64_t full_capacity(const room_t *room, int demand, int node)
{
	sclass_amount_t free = room->model->nodes[node].free;

	for (int t = room->first_tenant[node]; t < room->first_tenant[node + 1];
	     t++) {
		const tenant_t *tenant = &room->tenants[t];

		if (isinf(room->price[tenant->candidate].work))
			continue;
		for (int r = 0; r < SCLASS_MAX_RESOURCES; r++)
			free.of[r] += tenant->holding->amount.of[r];
	}
	return model_units(room->model->problem, demand, &free);
}

/* From the least that the node may give to the most, in even strides. */
static int list_offers(room_t *room, int demand, int node, offer_t *offers,
		       int width)
{
	int64_t most = full_capacity(room, demand, node);
	room_request_t request = { .node = node, .demand = demand };
	int count = 0;

	while (most != NO_ROOM && room_quote(room, &request)) {
		int64_t units =
			most ? quoted_capacity(room, demand, node) : most;

		offers[count++] = (offer_t){ units, room->cover->cost };
		if (units >= most || count == width)
			break;
		request.units = units + divide_up(most - units, width - count);
	}
	return count;
}

/* A node that another demand requires is not to be had. */
static bool is_open(const sclass_problem_t *problem, int demand, int node)
{
	for (int d = 0; d < problem->demand_count; d++)
		if (d != demand && problem->demands[d].required &&
		    problem->demands[d].required[node])
			return false;
	return problem->demands[demand].usable[node];
}

/*
 * Where a node that was taken and one that was not lose the same, scores the
 * links of all such nodes. Returns whether the auction should run again.
 */
static bool score_ties(spread_t *spread, int demand, int count)
{
	const catalogue_t *catalogue = &spread->catalogues[demand];
	room_t *room = spread->room;
	cost_t last = { 0 };
	bool tied = false;

	for (int b = 0; b < count; b++) {
		const bidder_t *bidder = &spread->bidders[b];

		if (bidder->accepted && !bidder->required &&
		    cost_compare_loss(&bidder->offers->cost, &last) > 0)
			last = bidder->offers->cost;
	}
	for (int b = 0; b < count; b++)
		tied |= !spread->bidders[b].accepted &&
			!cost_compare_loss(&spread->bidders[b].offers->cost,
					   &last);
	if (!tied || !last.jobs)
		return false;

	for (int b = 0; b < count; b++) {
		room_request_t request = { .node = spread->bidders[b].node,
					   .demand = demand,
					   .links = true };
		cost_t *cost = &catalogue->offers[request.node].cost;

		if (cost_compare_loss(cost, &last))
			continue;
		/* Half of the scores are kept for the nodes that are taken. */
		if (room->scores_left > MAX_LINK_SCORES / 2 &&
		    room_quote(room, &request))
			cost->distance = room->cover->cost.distance;
		else if (!cost->distance)
			cost->distance = UNSCORED;
	}
	return true;
}

static bool place_demand(spread_t *spread, int demand, const int *kept_for,
			 const bool *barred)
{
	const sclass_problem_t *problem = spread->room->model->problem;
	const sclass_demand_t *wants = &problem->demands[demand];
	const catalogue_t *catalogue = &spread->catalogues[demand];
	int count = 0;

	for (int n = 0; n < problem->node_count; n++) {
		bool required = wants->required && wants->required[n];
		offer_t *offers =
			&catalogue->offers[(size_t) n * catalogue->width];
		bool kept_off =
			(barred && barred[n]) ||
			(kept_for && kept_for[n] >= 0 && kept_for[n] != demand);

		if (spread->component[n] >= 0 || (kept_off && !required) ||
		    !is_open(problem, demand, n))
			continue;
		if (catalogue->counts[n] == STALE)
			catalogue->counts[n] =
				list_offers(spread->room, demand, n, offers,
					    catalogue->width);
		if (!catalogue->counts[n] && required)
			return false;
		if (catalogue->counts[n])
			spread->bidders[count++] = (bidder_t){
				.node = n,
				.required = required,
				.offers = offers,
				.offer_count = catalogue->counts[n],
			};
	}
	if (!auction_run(spread->auction, wants, spread->bidders, count))
		return false;
	if (problem->link_score && !wants->units &&
	    score_ties(spread, demand, count))
		auction_run(spread->auction, wants, spread->bidders, count);
	for (int b = 0; b < count; b++) {
		const bidder_t *bidder = &spread->bidders[b];

		if (bidder->accepted) {
			spread->component[bidder->node] = demand;
			spread->units[bidder->node] = bidder->accepted->units;
		}
	}
	return true;
}

const int *spread_place(spread_t *spread, int order, const int *kept_for,
			const bool *barred)
{
	room_t *room = spread->room;
	const sclass_problem_t *problem = room->model->problem;
	int demands = problem->demand_count;
	int stride = order < demands ? 1 : demands - 1;

	model_set_all(room->model, NULL);
	for (int n = 0; n < problem->node_count; n++)
		spread->component[n] = -1;
	for (int d = 0; d < demands; d++)
		if (!place_demand(spread, (order + d * stride) % demands,
				  kept_for, barred))
			return NULL;
	for (int n = 0; n < problem->node_count; n++) {
		room_request_t request = { .node = n,
					   .demand = spread->component[n],
					   .units = spread->units[n],
					   .links = true };

		if (request.demand >= 0 && room_quote(room, &request))
			room_accept(room);
	}
	return spread->component;
}
