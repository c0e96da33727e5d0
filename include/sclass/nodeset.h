/* A set of nodes, by their index. Two sets in one call have the same size. */
#ifndef SCLASS_NODESET_H
#define SCLASS_NODESET_H

#include <stdbool.h>
#include <stdint.h>

/* Release it by free(). */
typedef struct {
	int size;
	uint64_t words[]; /* node 0 is the lowest bit of the first */
} nodeset_t;

static inline int nodeset_word_count(const nodeset_t *set)
{
	return (set->size + 63) / 64;
}

static inline bool nodeset_has(const nodeset_t *set, int node)
{
	return set->words[node / 64] >> (node % 64) & 1;
}

static inline void nodeset_put(nodeset_t *set, int node, bool is_member)
{
	set->words[node / 64] &= ~(UINT64_C(1) << (node % 64));
	set->words[node / 64] |= (uint64_t) is_member << (node % 64);
}

nodeset_t *nodeset_create(int size);
nodeset_t *nodeset_copy(const nodeset_t *set);
void nodeset_assign(nodeset_t *set, const nodeset_t *other);
void nodeset_clear(nodeset_t *set);

void nodeset_add(nodeset_t *set, const nodeset_t *other);
void nodeset_keep(nodeset_t *set, const nodeset_t *other);
void nodeset_remove(nodeset_t *set, const nodeset_t *other);

int nodeset_count(const nodeset_t *set);
int nodeset_count_common(const nodeset_t *a, const nodeset_t *b);
bool nodeset_is_empty(const nodeset_t *set);
bool nodeset_overlaps(const nodeset_t *a, const nodeset_t *b);
bool nodeset_covers(const nodeset_t *set, const nodeset_t *part);
bool nodeset_equals(const nodeset_t *a, const nodeset_t *b);
uint64_t nodeset_hash(uint64_t hash, const nodeset_t *set);

/* The first member from `node` on, or -1. */
int nodeset_next(const nodeset_t *set, int node);

#define NODESET_FOR_EACH(node, set)                                            \
	for (int node = nodeset_next(set, 0); (node) >= 0;                     \
	     (node) = nodeset_next(set, (node) + 1))

#endif
