/* V2 and V4: the cheapest victims up to a class, as far as the model knows. */
#ifndef SCLASS_VICTIMS_CHEAPEST_H
#define SCLASS_VICTIMS_CHEAPEST_H

#include "model.h"

#pragma GCC visibility push(hidden)

typedef struct cheapest cheapest_t;

/* NULL if memory ran out. */
cheapest_t *cheapest_create(arena_t *arena, model_t *model,
			    sclass_class_t ceiling);

/*
 * Leaves the victims stopped in the model, and gives the job nodes in
 * `component`, none that is `barred` (by node, or NULL) if it can help it.
 * False if it found no victims that let the job start.
 */
bool cheapest_find(cheapest_t *search, const bool *barred, int *component);

#pragma GCC visibility pop

#endif
