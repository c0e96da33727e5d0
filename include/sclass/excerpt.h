/* Somebody else's text, made fit for a log line or a terminal. */
#ifndef SCLASS_EXCERPT_H
#define SCLASS_EXCERPT_H

#include <stddef.h>

typedef struct {
	char text[132];
} sclass_excerpt_t;

/*
 * A byte that is not printable ASCII becomes \xNN, and long text ends in "...".
 * The result lives to the end of the statement, so `sclass_excerpt(name).text`
 * can be an argument of printf. NULL reads as "".
 */
sclass_excerpt_t sclass_excerpt(const char *text);

/* The same, of at most `length` bytes. */
sclass_excerpt_t sclass_excerpt_n(const char *text, size_t length);

#endif
