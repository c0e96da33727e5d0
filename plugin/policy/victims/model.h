/* The cluster as it would be with some candidates stopped. */
#ifndef SCLASS_VICTIMS_MODEL_H
#define SCLASS_VICTIMS_MODEL_H

#include "cost.h"
#include "fit.h"

#pragma GCC visibility push(hidden)

typedef struct {
	sclass_amount_t free;
	int running; /* candidates that are not stopped */
	bool changed; /* since `fit` was told */
} model_node_t;

/* Others read the fields; only `effort` is theirs to change. */
typedef struct {
	const sclass_problem_t *problem;
	bool *stops; /* by candidate */
	model_node_t *nodes;
	int64_t over_quota[SCLASS_MAX_QUOTAS];
	int64_t size; /* nodes, candidates and holdings */
	int64_t effort; /* steps so far: the search's clock */

	const int *confined; /* see model_confine() */
	fit_t *fit;
	int *changed, changed_count; /* nodes */
	int64_t *capacity; /* scratch, by demand */
	int *victims; /* scratch */
} model_t;

/* Nobody is stopped at first. NULL if memory ran out. */
model_t *model_create(arena_t *arena, const sclass_problem_t *problem);

void model_set(model_t *model, int candidate, bool stop);

/* `stops` is by candidate; NULL stops nobody. */
void model_set_all(model_t *model, const bool *stops);

/* Stops exactly the candidates of this class and those below it. */
void model_stop_up_to(model_t *model, sclass_class_t ceiling);

/*
 * Until it is called again with NULL, each demand has only the nodes that
 * `component` gives it, and no test is undecided.
 */
void model_confine(model_t *model, const int *component);

/* Fills `victims`, the dearest first, and returns their number. */
int model_list_victims(const model_t *model, int *victims);

cost_t model_cost(const model_t *model);

/* The units that a demand finds in an amount, or NO_ROOM. */
int64_t model_units(const sclass_problem_t *problem, int demand,
		    const sclass_amount_t *free);

bool model_within_quota(const model_t *model);

/* Whether the job can start, quota included. */
fit_answer_t model_test(model_t *model);

/* Gives the job nodes. False if model_test() does not say FIT_YES. */
bool model_assign(model_t *model, int *component);

/* The last word on a set of victims to which the model has not said no. */
typedef bool (*model_judge_t)(void *arg, fit_answer_t answer);

/*
 * V3. Lets the victims run on, the dearest first, as long as the judge says
 * that the job still starts; without one, as long as the model does. Needless
 * victims go in blocks that double, so to keep k victims of n the judge is
 * asked O(k log(n/k) + log n) times.
 */
void model_spare(model_t *model, model_judge_t judge, void *arg);

#pragma GCC visibility pop

#endif
