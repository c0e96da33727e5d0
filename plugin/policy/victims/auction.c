/*
 * Which nodes a demand takes, given what each asks for how many units.
 *
 * A table over (nodes, units) gives the exact answer. For a demand too large
 * for the table, a price per unit is found at which the offers that pay meet
 * it; the best of those are accepted outright, and the table settles the rest.
 */
#include "auction.h"

#include <stdlib.h>
#include <string.h>

#define MAX_STATES 4096
#define MAX_CELLS 400000 /* offers times states */
#define PRICE_BISECTIONS 8
#define LEAST_PRICE 1e-3

/* What is still to be found. */
typedef struct {
	int64_t min_nodes, max_nodes, units;
} goal_t;

typedef struct {
	bidder_t *bidder;
	const offer_t *offer;
	double value; /* its work, less what its units are worth */
} bid_t;

struct auction {
	int64_t *effort;
	bidder_t *bidders;
	int count;
	bid_t *bids;
	bool *shortlisted; /* by bidder and offer */
	cost_t *table; /* by state */
	uint8_t *picks; /* by round and state: the offer's number plus 1 */
	int *rounds; /* bidders */
};

auction_t *auction_create(arena_t *arena, int max_bidders, int64_t *effort)
{
	size_t offers = (size_t) max_bidders * MAX_NODE_OFFERS;
	auction_t *auction;

	if (!ARENA_ARRAY(arena, auction, 1))
		return NULL;
	ARENA_ARRAY(arena, auction->bids, offers);
	ARENA_ARRAY(arena, auction->shortlisted, offers);
	ARENA_ARRAY(arena, auction->table, MAX_STATES);
	ARENA_ARRAY(arena, auction->picks,
		    LESSER(MAX_CELLS, (size_t) max_bidders * MAX_STATES));
	ARENA_ARRAY(arena, auction->rounds, max_bidders);
	auction->effort = effort;
	return arena->failed ? NULL : auction;
}

static void advance(goal_t *goal, const offer_t *offer)
{
	goal->min_nodes = GREATER(goal->min_nodes - 1, 0);
	goal->max_nodes--;
	goal->units = GREATER(goal->units - offer->units, 0);
}

static int compare_values(const void *left, const void *right)
{
	const bid_t *a = left, *b = right;
	int order = COMPARE(b->bidder->required, a->bidder->required);

	if (!order)
		order = COMPARE(a->value, b->value);
	if (!order)
		order = cost_compare(&a->offer->cost, &b->offer->cost);
	return order ? order : COMPARE(a->bidder->node, b->bidder->node);
}

/* Ranks each node's best offer. Returns how many meet the goal, or -1. */
static int sell_at(auction_t *auction, goal_t goal, double price)
{
	int sold = 0;

	for (int b = 0; b < auction->count; b++) {
		bidder_t *bidder = &auction->bidders[b];

		for (int i = 0; i < bidder->offer_count; i++) {
			const offer_t *offer = &bidder->offers[i];
			double value = offer->cost.work -
				       price * (double) offer->units;

			if (!i || value < auction->bids[b].value)
				auction->bids[b] =
					(bid_t){ bidder, offer, value };
		}
	}
	qsort(auction->bids, auction->count, sizeof(bid_t), compare_values);
	*auction->effort += 8 * (int64_t) auction->count;

	for (; sold < auction->count && goal.max_nodes > 0; sold++) {
		const bid_t *bid = &auction->bids[sold];

		if (!bid->bidder->required && !goal.min_nodes &&
		    (!goal.units || bid->value > 0))
			break;
		advance(&goal, bid->offer);
	}
	return goal.min_nodes || goal.units ? -1 : sold;
}

/* As sell_at(), at about the lowest price that meets the goal. */
static int sell(auction_t *auction, goal_t goal)
{
	double low, high = 1;

	for (int b = 0; b < auction->count; b++) {
		const bidder_t *bidder = &auction->bidders[b];

		for (int i = 0; i < bidder->offer_count; i++)
			high = GREATER(high, 2 * bidder->offers[i].cost.work);
	}
	low = high / 8;
	while (low > LEAST_PRICE && sell_at(auction, goal, low) >= 0) {
		high = low;
		low /= 8;
	}
	for (int i = 0; i < PRICE_BISECTIONS; i++) {
		double middle = (low + high) / 2;

		if (sell_at(auction, goal, middle) >= 0)
			high = middle;
		else
			low = middle;
	}
	return sell_at(auction, goal, high);
}

/* The most nodes that a cheapest answer takes. */
static int64_t most_nodes(const goal_t *goal, int required)
{
	return GREATER(goal->min_nodes, goal->units + required);
}

/* Unless `max_nodes` binds, the table need only count up to `min_nodes`. */
static bool counts_exactly(const goal_t *goal, int required)
{
	return goal->max_nodes < most_nodes(goal, required);
}

static int64_t table_rows(const goal_t *goal, int required)
{
	return 1 + (counts_exactly(goal, required) ? goal->max_nodes :
						     goal->min_nodes);
}

/* Of each size, no answer needs more than this many of the cheapest offers. */
static int64_t shortlist_length(const goal_t *goal, int required)
{
	return LESSER(goal->max_nodes, most_nodes(goal, required));
}

static bool fits_table(const auction_t *auction, const goal_t *goal,
		       int required, int64_t sizes)
{
	int64_t states = table_rows(goal, required) * (goal->units + 1);
	int64_t offers = (shortlist_length(goal, required) + required) * sizes;

	offers = LESSER(offers, (int64_t) auction->count * MAX_NODE_OFFERS);
	return states <= MAX_STATES && offers * states <= MAX_CELLS;
}

static int compare_sizes(const void *left, const void *right)
{
	const bid_t *a = left, *b = right;

	if (a->offer->units != b->offer->units)
		return COMPARE(a->offer->units, b->offer->units);
	return compare_values(left, right);
}

static bool *shortlisted(const auction_t *auction, const bidder_t *bidder)
{
	return &auction->shortlisted[(bidder - auction->bidders) *
				     MAX_NODE_OFFERS];
}

static void make_shortlist(auction_t *auction, int64_t length)
{
	int count = 0, place = 0;

	for (int b = 0; b < auction->count; b++) {
		bidder_t *bidder = &auction->bidders[b];

		for (int i = 0; i < bidder->offer_count; i++) {
			const offer_t *offer = &bidder->offers[i];

			shortlisted(auction, bidder)[i] = bidder->required;
			if (!bidder->required && !bidder->accepted)
				auction->bids[count++] =
					(bid_t){ bidder, offer,
						 offer->cost.work };
		}
	}
	qsort(auction->bids, count, sizeof(bid_t), compare_sizes);
	*auction->effort += 8 * (int64_t) count;
	for (int i = 0; i < count; i++) {
		const bid_t *bid = &auction->bids[i];

		if (i && bid->offer->units != bid[-1].offer->units)
			place = 0;
		shortlisted(auction,
			    bid->bidder)[bid->offer - bid->bidder->offers] =
			place++ < length;
	}
}

/* State `nodes * columns + units` has at least that many of both. */
typedef struct {
	int rows, columns;
	bool exact; /* it has exactly that many nodes */
} shape_t;

/* The state from which an offer leads to this one, or -1. */
static int state_before(const shape_t *shape, int state, const offer_t *offer)
{
	int nodes = state / shape->columns;
	int64_t units = state % shape->columns - offer->units;

	if (!nodes && shape->exact)
		return -1;
	return GREATER(nodes - 1, 0) * shape->columns + (int) GREATER(units, 0);
}

/* Lets a bidder improve the table. False if it has nothing on the shortlist. */
static bool enter(auction_t *auction, const shape_t *shape,
		  const bidder_t *bidder, uint8_t *picks)
{
	const bool *listed = shortlisted(auction, bidder);
	int states = shape->rows * shape->columns;

	if (bidder->accepted || !memchr(listed, true, bidder->offer_count))
		return false;
	for (int state = states - 1; state >= 0; state--) {
		cost_t best = bidder->required ? COST_INFINITE :
						 auction->table[state];

		picks[state] = 0;
		for (int i = 0; i < bidder->offer_count; i++) {
			const offer_t *offer = &bidder->offers[i];
			int before = listed[i] ?
					     state_before(shape, state, offer) :
					     -1;
			cost_t cost;

			if (before < 0 || isinf(auction->table[before].work))
				continue;
			cost = cost_add(&auction->table[before], &offer->cost);
			if (cost_compare(&cost, &best) < 0) {
				best = cost;
				picks[state] = (uint8_t) (i + 1);
			}
		}
		auction->table[state] = best;
	}
	*auction->effort += states;
	return true;
}

static bool settle(auction_t *auction, const goal_t *goal, int required)
{
	shape_t shape = { (int) table_rows(goal, required),
			  (int) goal->units + 1,
			  counts_exactly(goal, required) };
	int states = shape.rows * shape.columns, state = states - 1, rounds = 0;
	cost_t *table = auction->table;

	make_shortlist(auction, shortlist_length(goal, required));
	for (int s = 0; s < states; s++)
		table[s] = s ? COST_INFINITE : (cost_t){ 0 };
	for (int b = 0; b < auction->count; b++)
		if (enter(auction, &shape, &auction->bidders[b],
			  &auction->picks[(size_t) rounds * states]))
			auction->rounds[rounds++] = b;

	for (int s = state; s >= goal->min_nodes * shape.columns;
	     s -= shape.columns)
		if (cost_compare(&table[s], &table[state]) < 0)
			state = s;
	if (isinf(table[state].work))
		return false;
	while (rounds--) {
		bidder_t *bidder = &auction->bidders[auction->rounds[rounds]];
		int pick = auction->picks[(size_t) rounds * states + state];

		if (pick) {
			bidder->accepted = &bidder->offers[pick - 1];
			state = state_before(&shape, state, bidder->accepted);
		}
	}
	return true;
}

bool auction_run(auction_t *auction, const sclass_demand_t *demand,
		 bidder_t *bidders, int count)
{
	goal_t goal = { demand->min_nodes, LESSER(demand->max_nodes, count),
			demand->units };
	int64_t sizes = 0;
	int required = 0, sold;

	auction->bidders = bidders;
	auction->count = count;
	for (int b = 0; b < count; b++) {
		const offer_t *largest =
			&bidders[b].offers[bidders[b].offer_count - 1];

		bidders[b].accepted = NULL;
		required += bidders[b].required;
		sizes = GREATER(sizes, largest->units + 1);
	}
	if (goal.min_nodes > goal.max_nodes)
		return false;
	if (demand->units && fits_table(auction, &goal, required, sizes))
		return settle(auction, &goal, required);

	sold = demand->units ? sell(auction, goal) : sell_at(auction, goal, 0);
	for (int i = 0; i < sold; i++) {
		const bid_t *bid = &auction->bids[i];

		if (demand->units &&
		    fits_table(auction, &goal, required, sizes))
			return settle(auction, &goal, required);
		bid->bidder->accepted = bid->offer;
		required -= bid->bidder->required;
		advance(&goal, bid->offer);
	}
	return sold >= 0;
}
