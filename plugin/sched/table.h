/*
 * A hash table of structs that begin with an entry. Keys are job ids or hashes,
 * which spread as they are: a sort of 100,000 jobs looks up millions.
 */
#ifndef SCHED_TABLE_H
#define SCHED_TABLE_H

#include <stdint.h>

typedef struct entry {
	struct entry *next;
	uint64_t key;
} entry_t;

/* Starts as zeros, and holds no memory while it is empty. */
typedef struct {
	entry_t **buckets;
	uint32_t size, count;
} table_t;

void *table_find(const table_t *table, uint64_t key);

/* The key must be new. */
void table_add(table_t *table, entry_t *entry);
void table_remove(table_t *table, entry_t *entry);

/* The item after `entry`, or the first after NULL; NULL at the end. */
void *table_next(const table_t *table, const entry_t *entry);

/* The item in hand may be removed, and none may be added. */
#define TABLE_FOR_EACH(type, item, table)                                      \
	for (type *item = table_next(table, NULL), *item##_next;               \
	     item && (item##_next = table_next(table, &item->entry), true);    \
	     item = item##_next)

#endif
