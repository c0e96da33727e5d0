/*
 * Whether the demands fit on distinct nodes, given what each node offers them.
 *
 * Nodes that offer the same to every demand are one kind, and only kinds are
 * searched, so the answer after a small change does not cost a pass over nodes.
 */
#ifndef SCLASS_VICTIMS_FIT_H
#define SCLASS_VICTIMS_FIT_H

#include "arena.h"
#include "sclass/victims.h"

#pragma GCC visibility push(hidden)

/* A node's capacity for a demand is its number of units there, or this. */
#define NO_ROOM (-1)

typedef enum {
	FIT_NO,
	FIT_UNDECIDED, /* only for several demands: the search hit its bound */
	FIT_YES,
} fit_answer_t;

typedef struct fit fit_t;

/* No node has room at first. Steps are added to `*effort`. */
fit_t *fit_create(arena_t *arena, const sclass_problem_t *problem,
		  int64_t *effort);

/* `capacity` is by demand. */
void fit_set_node(fit_t *fit, int node, const int64_t *capacity);

fit_answer_t fit_test(fit_t *fit);

/* After FIT_YES: the demand for each node, or -1. Lighter nodes go first. */
void fit_assign(fit_t *fit, int *component);

#pragma GCC visibility pop

#endif
