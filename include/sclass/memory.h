/*
 * The scheduler's memory, which hosts use for what they hand to it. Without
 * memory these abort, as slurmctld's own allocator does. Release it by free().
 */
#ifndef SCLASS_MEMORY_H
#define SCLASS_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed, and never NULL. */
void *sclass_alloc(size_t count, size_t size);
void *sclass_copy(const void *items, size_t count, size_t size);

/* Makes room for item number `count` of an array that has `*capacity`. */
void *sclass_grow(void *items, int count, int *capacity, size_t size);

#define SCLASS_NEW(pointer, count)                                             \
	((pointer) = sclass_alloc(count, sizeof(__typeof__(*(pointer)))))

#define SCLASS_ARRAY(type)                                                     \
	struct {                                                               \
		__typeof__(type) *items;                                       \
		int count, capacity;                                           \
	}

#define SCLASS_APPEND(array, ...)                                              \
	((array).items =                                                       \
		 sclass_grow((array).items, (array).count, &(array).capacity,  \
			     sizeof(__typeof__(*(array).items))),              \
	 (array).items[(array).count++] = (__VA_ARGS__))

/* Adds a number to a hash. Either may be small. */
static inline uint64_t sclass_hash(uint64_t hash, uint64_t number)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);

	hash = ((hash + 1) * odd + number) * UINT64_C(0xbf58476d1ce4e5b9);
	hash = (hash ^ (hash >> 31)) * odd;
	return hash ^ (hash >> 29);
}

#endif
