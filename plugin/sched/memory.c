/* The scheduler's memory. */
#include "sclass/memory.h"

#include <stdlib.h>
#include <string.h>

static void *or_abort(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

void *sclass_alloc(size_t count, size_t size)
{
	return or_abort(calloc(count ? count : 1, size));
}

void *sclass_copy(const void *items, size_t count, size_t size)
{
	void *copy = sclass_alloc(count, size);

	return count ? memcpy(copy, items, count * size) : copy;
}

void *sclass_grow(void *items, int count, int *capacity, size_t size)
{
	if (count < *capacity)
		return items;
	*capacity = 2 * count + 4;
	return or_abort(reallocarray(items, *capacity, size));
}
