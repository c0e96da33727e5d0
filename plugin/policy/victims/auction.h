/* Which nodes a demand takes, given what each asks for how many units. */
#ifndef SCLASS_VICTIMS_AUCTION_H
#define SCLASS_VICTIMS_AUCTION_H

#include "arena.h"
#include "cost.h"

#pragma GCC visibility push(hidden)

#define MAX_NODE_OFFERS 16

typedef struct {
	int64_t units;
	cost_t cost;
} offer_t;

typedef struct {
	int node;
	bool required;
	const offer_t *offers; /* at least one; units rise */
	int offer_count;
	const offer_t *accepted; /* the answer; NULL if the node is not taken */
} bidder_t;

typedef struct auction auction_t;

/* Steps are added to `*effort`. NULL if memory ran out. */
auction_t *auction_create(arena_t *arena, int max_bidders, int64_t *effort);

/*
 * Accepts the cheapest offers that meet the demand: exactly, unless it is large
 * and asks for units. False if they cannot meet it.
 */
bool auction_run(auction_t *auction, const sclass_demand_t *demand,
		 bidder_t *bidders, int count);

#pragma GCC visibility pop

#endif
