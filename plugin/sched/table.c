/* A hash table of structs that begin with an entry. */
#include "plugin/sched/table.h"

#include <stdlib.h>

#include "sclass/memory.h"

/* The link that points to the key's entry, or else the end of its chain. */
static entry_t **link_to(const table_t *table, uint64_t key)
{
	entry_t **link = &table->buckets[(uint32_t) key % table->size];

	while (*link && (*link)->key != key)
		link = &(*link)->next;
	return link;
}

static void insert(table_t *table, entry_t *entry)
{
	entry->next = NULL;
	*link_to(table, entry->key) = entry;
}

static void grow(table_t *table)
{
	table_t old = *table;

	/* Odd, so that every second or fourth id spreads as well. */
	table->size = 2 * old.size + 61;
	SCLASS_NEW(table->buckets, table->size);
	for (uint32_t i = 0; i < old.size; i++) {
		for (entry_t *entry = old.buckets[i], *next; entry;
		     entry = next) {
			next = entry->next;
			insert(table, entry);
		}
	}
	free(old.buckets);
}

void *table_find(const table_t *table, uint64_t key)
{
	return table->count ? *link_to(table, key) : NULL;
}

void table_add(table_t *table, entry_t *entry)
{
	if (table->count++ == table->size)
		grow(table);
	insert(table, entry);
}

void table_remove(table_t *table, entry_t *entry)
{
	*link_to(table, entry->key) = entry->next;
	if (--table->count)
		return;
	free(table->buckets);
	*table = (table_t){ 0 };
}

void *table_next(const table_t *table, const entry_t *entry)
{
	if (entry && entry->next)
		return entry->next;
	for (uint32_t i = entry ? (uint32_t) entry->key % table->size + 1 : 0;
	     i < table->size; i++)
		if (table->buckets[i])
			return table->buckets[i];
	return NULL;
}
