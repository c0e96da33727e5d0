/* The values of sclass.conf, and the checks on them (Q4). */
#ifndef CONFIG_VALUES_H
#define CONFIG_VALUES_H

#include <stddef.h>

#include "plugin/policy/config_private.h"

#pragma GCC visibility push(hidden)

/* The queues that one Queue= may list. */
#define MAX_LISTED_QUEUES 256

/* The settings so far. */
typedef struct {
	sclass_config_t *config;
	bool has_restart_cost;
	bool has_named_total; /* "gpu:4", in the list being read */
	sclass_class_t reserved; /* no other class may take its name as a QOS */

	/* Whom the next values are for: */
	sclass_class_t class;
	int queue_count;
	char *queues[MAX_LISTED_QUEUES]; /* the names are the config's */
} draft_t;

/* Takes a value, or one item of a list: `length` bytes at `text`. */
typedef int take_fn(draft_t *draft, const char *text, size_t length,
		    sclass_error_t *err);

take_fn take_queue, take_class, take_limit, take_qos, take_patience,
	take_restart_cost;

/* Before the first item of their lists. They fail if that was given before. */
int begin_quota(draft_t *draft, sclass_error_t *err);
int begin_qos(draft_t *draft, sclass_error_t *err);

/* After the last limit. */
int end_quota(draft_t *draft, sclass_error_t *err);

/* The class that has `qos` in its list so far, or by a reserved name. */
sclass_class_t owner_of(const draft_t *draft, const char *qos);

#pragma GCC visibility pop

#endif
