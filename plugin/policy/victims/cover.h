/* The cheapest set of items that covers several needs: branch and bound. */
#ifndef SCLASS_VICTIMS_COVER_H
#define SCLASS_VICTIMS_COVER_H

#include "arena.h"
#include "cost.h"

#pragma GCC visibility push(hidden)

/* The resources, the limits of a quota, and an empty node. */
#define COVER_MAX_NEEDS (SCLASS_MAX_RESOURCES + SCLASS_MAX_QUOTAS + 1)

typedef struct {
	int candidate;
	cost_t cost;
	uint64_t gpus;
	int64_t gives[COVER_MAX_NEEDS];
} cover_item_t;

typedef struct {
	/* The question. Needs are positive, and no item gives more than one. */
	int64_t needs[COVER_MAX_NEEDS];
	int need_count;
	cover_item_t *items;
	int item_count;
	cost_t fixed; /* what the empty set costs */
	/* The `distance` of a set that frees these GPUs; may be NULL. */
	int64_t (*distance)(void *arg, uint64_t gpus);
	void *arg;

	/* The answer. */
	cost_t cost;
	int *chosen, chosen_count; /* candidates */
	bool proven; /* that nothing is cheaper */

	struct cover_level *levels;
	struct cover_rank *ranks;
	int64_t *effort;
} cover_t;

/* Steps are added to `*effort`. NULL if memory ran out. */
cover_t *cover_create(arena_t *arena, int max_items, int64_t *effort);

/*
 * Looks for a set that costs less than `bound`, and returns whether it found
 * one. After a greedy pass it takes at most `steps` steps.
 */
bool cover_solve(cover_t *cover, const cost_t *bound, int64_t steps);

#pragma GCC visibility pop

#endif
