/* Memory and text for a short-lived program, which exits if memory runs out. */
#ifndef SCLASS_TEXT_H
#define SCLASS_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "sclass/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

/* Returns `pointer`, the result of an allocation, unless it is NULL. */
void *must(void *pointer) __attribute__((returns_nonnull));

/* Zeroed. */
void *must_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Free the result. */
char *text_format(const char *format, ...) SCLASS_PRINTF(1);
char *text_format_list(const char *format, va_list args)
	__attribute__((format(printf, 1, 0)));

/* `*text` is NULL or allocated. */
void text_append(char **text, const char *format, ...) SCLASS_PRINTF(2);

/*
 * A copy that is valid UTF-8 and cannot steer a terminal: each control
 * character, change of direction and stray byte becomes "?". NULL gives "".
 */
char *text_harmless(const char *text);

/* Lists have commas between items, and may be NULL. `item` ends at a comma. */
bool text_list_has(const char *list, const char *item);

/* The list from its second item on, or NULL. */
const char *text_list_next(const char *list);

/* In characters of UTF-8. */
size_t text_length(const char *text);

/* A copy of at most `limit` characters, ending in "+" if it was cut. */
char *text_shortened(const char *text, size_t limit);

/* "s" unless the count is 1. */
const char *text_plural(int64_t count);

typedef struct {
	char text[32];
} short_text_t;

/* As squeue shows it: "1:05", "2:01:05", "3-02:01:05". */
short_text_t text_duration(int64_t seconds);

/* Local time as Slurm shows it: "2025-01-31T09:30:00". */
short_text_t text_time(int64_t unix_time);

#endif
