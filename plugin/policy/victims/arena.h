/* Memory that lives as long as one search. */
#ifndef SCLASS_VICTIMS_ARENA_H
#define SCLASS_VICTIMS_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

typedef struct {
	struct arena_block *last;
	bool failed; /* stays set, so one test covers a run of allocations */
} arena_t;

/* Zeroed memory, or NULL with `failed` set. */
void *arena_alloc(arena_t *arena, size_t count, size_t size);
void arena_free(arena_t *arena);

#define ARENA_ARRAY(arena, array, count)                                       \
	((array) = arena_alloc(arena, count, sizeof(__typeof__(*(array)))))

#pragma GCC visibility pop

#endif
