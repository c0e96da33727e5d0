/* Victims for a job of several nodes or components, at given prices. */
#ifndef SCLASS_VICTIMS_SPREAD_H
#define SCLASS_VICTIMS_SPREAD_H

#include "room.h"

#pragma GCC visibility push(hidden)

typedef struct spread spread_t;

/* NULL if memory ran out. */
spread_t *spread_create(arena_t *arena, room_t *room);

/* A price is what a candidate costs on each of its nodes. */
void spread_set_price(spread_t *spread, int candidate, cost_t price);

/*
 * Lets each demand in turn take the nodes that are cheapest on their own,
 * and leaves their victims stopped in the model. The
 * quota is not looked at. `kept_for` (by node, or NULL) keeps a node for one
 * demand if it is not -1; a `barred` node is taken only if required.
 * Each `order` below twice the number of demands is another sequence of turns.
 *
 * Returns the demand of each node, or NULL if a demand was left short.
 */
const int *spread_place(spread_t *spread, int order, const int *kept_for,
			const bool *barred);

#pragma GCC visibility pop

#endif
