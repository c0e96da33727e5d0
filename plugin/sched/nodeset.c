/* A set of nodes, by their index. */
#include "sclass/nodeset.h"

#include <string.h>

#include "sclass/memory.h"

#define FOR_EACH_WORD(i, set)                                                  \
	for (int i = 0, words = nodeset_word_count(set); (i) < words; (i)++)

static size_t bytes_in(const nodeset_t *set)
{
	return nodeset_word_count(set) * sizeof(uint64_t);
}

nodeset_t *nodeset_create(int size)
{
	const nodeset_t header = { size };
	nodeset_t *set = sclass_alloc(1, sizeof(header) + bytes_in(&header));

	set->size = size;
	return set;
}

nodeset_t *nodeset_copy(const nodeset_t *set)
{
	return sclass_copy(set, 1, sizeof(*set) + bytes_in(set));
}

void nodeset_assign(nodeset_t *set, const nodeset_t *other)
{
	memmove(set->words, other->words, bytes_in(set));
}

void nodeset_clear(nodeset_t *set)
{
	memset(set->words, 0, bytes_in(set));
}

void nodeset_add(nodeset_t *set, const nodeset_t *other)
{
	FOR_EACH_WORD(i, set)
	set->words[i] |= other->words[i];
}

void nodeset_keep(nodeset_t *set, const nodeset_t *other)
{
	FOR_EACH_WORD(i, set)
	set->words[i] &= other->words[i];
}

void nodeset_remove(nodeset_t *set, const nodeset_t *other)
{
	FOR_EACH_WORD(i, set)
	set->words[i] &= ~other->words[i];
}

int nodeset_count(const nodeset_t *set)
{
	return nodeset_count_common(set, set);
}

int nodeset_count_common(const nodeset_t *a, const nodeset_t *b)
{
	int count = 0;

	FOR_EACH_WORD(i, a)
	count += __builtin_popcountll(a->words[i] & b->words[i]);
	return count;
}

bool nodeset_is_empty(const nodeset_t *set)
{
	return !nodeset_overlaps(set, set);
}

bool nodeset_overlaps(const nodeset_t *a, const nodeset_t *b)
{
	FOR_EACH_WORD(i, a)
	if (a->words[i] & b->words[i])
		return true;
	return false;
}

bool nodeset_covers(const nodeset_t *set, const nodeset_t *part)
{
	FOR_EACH_WORD(i, set)
	if (part->words[i] & ~set->words[i])
		return false;
	return true;
}

bool nodeset_equals(const nodeset_t *a, const nodeset_t *b)
{
	return !memcmp(a->words, b->words, bytes_in(a));
}

uint64_t nodeset_hash(uint64_t hash, const nodeset_t *set)
{
	FOR_EACH_WORD(i, set)
	hash = sclass_hash(hash, set->words[i]);
	return hash;
}

int nodeset_next(const nodeset_t *set, int node)
{
	for (; node < set->size; node = (node | 63) + 1) {
		uint64_t rest = set->words[node / 64] >> (node % 64);

		if (rest)
			return node + __builtin_ctzll(rest);
	}
	return -1;
}
