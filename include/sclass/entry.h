/*
 * A line of the stored controls, or of the controller's status: a word, numbers
 * as "key=N", and at most one "key=TEXT", which takes the rest of the line.
 * An entry is a pointer to the start of its line.
 */
#ifndef SCLASS_ENTRY_H
#define SCLASS_ENTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NULL after the last. */
const char *sclass_entry_next(const char *entry);

bool sclass_entry_is(const char *entry, const char *word);

/* The first from `entry` on, which may be NULL, with this word; or NULL. */
const char *sclass_entry_find(const char *entry, const char *word);

/* -1 if it is absent, malformed or over `largest`. */
int64_t sclass_entry_number(const char *entry, const char *key,
			    int64_t largest);

/* Copies it, or "" if it is absent. False if it had to be cut. */
bool sclass_entry_text(const char *entry, const char *key, char *text,
		       size_t size);

#endif
