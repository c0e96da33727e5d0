/* Memory that lives as long as one search. */
#include "arena.h"

#include <stdint.h>
#include <stdlib.h>

struct arena_block {
	struct arena_block *previous;
	max_align_t data[];
};

void *arena_alloc(arena_t *arena, size_t count, size_t size)
{
	struct arena_block *block = NULL;

	if (count <= (SIZE_MAX - sizeof(*block)) / size)
		block = calloc(1, sizeof(*block) + count * size);
	if (!block) {
		arena->failed = true;
		return NULL;
	}
	block->previous = arena->last;
	arena->last = block;
	return block->data;
}

void arena_free(arena_t *arena)
{
	while (arena->last) {
		struct arena_block *block = arena->last;

		arena->last = block->previous;
		free(block);
	}
}
