/* KEY=VALUE in the free text of a job's comment (S2). */
#ifndef SCLASS_COMMENT_H
#define SCLASS_COMMENT_H

#include <stdbool.h>
#include <stddef.h>

/* A part of the comment, without its quotes. It may be empty. */
typedef struct {
	const char *start;
	size_t length;
} sclass_value_t;

/*
 * Step `value` to the next value of `key`; begin with a zeroed one. `key` is in
 * lower case, with "_". Any bytes are accepted, and a NULL comment. Finding all
 * values takes time in proportion to the comment's length.
 */
bool sclass_comment_next(const char *comment, const char *key,
			 sclass_value_t *value);

#endif
