/* The syntax of slurm.conf: KEY=VALUE, comments, continuation and Include. */
#ifndef CONFIG_SYNTAX_H
#define CONFIG_SYNTAX_H

#include "sclass/error.h"

typedef struct {
	const char *key, *value;
	int line;
} sclass_pair_t;

/*
 * Takes the first one or more of the `count` pairs that are left on a line, and
 * returns how many. On an error it returns -1; the error is about pairs[0],
 * unless it points `*culprit` at another.
 */
typedef int sclass_pairs_fn(void *arg, const sclass_pair_t *pairs, int count,
			    const sclass_pair_t **culprit, sclass_error_t *err);

/*
 * Reads `text` under the name `path`, or that file if it is NULL. Returns 0, or
 * -1 with an error that starts "FILE:LINE: KEY=VALUE: ".
 */
int sclass_syntax_read(const char *path, const char *text,
		       sclass_pairs_fn *take, void *arg, sclass_error_t *err);

#endif
