/* A list of names that is built in linear time, however long it gets. */
#ifndef SCLASS_NAMES_H
#define SCLASS_NAMES_H

#include <stddef.h>

/* Start with zeroes, or with only a separator. Free `text`. */
typedef struct {
	const char *separator; /* "," if it is NULL */
	char *text; /* NULL while it is empty */
	size_t length, size;
	int count;
} names_t;

void names_add(names_t *names, const char *name);

/* The same, and frees `name`. */
void names_take(names_t *names, char *name);

#endif
