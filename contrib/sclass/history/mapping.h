/* --map: which class, and which queue, a site's own QOS and partitions become.
 */
#ifndef SCLASS_MAPPING_H
#define SCLASS_MAPPING_H

#include "contrib/sclass/history/history.h"

typedef struct {
	char *name;
	bool names_qos, names_partition;
	sclass_class_t class;
	char *queue; /* or NULL for the job's own */
	bool is_used;
} mapping_rule_t;

typedef struct {
	SCLASS_ARRAY(mapping_rule_t) rules;
	const sclass_config_t *config; /* for a QOS that no rule names */
} mapping_t;

/* "[qos:|partition:]NAME=[QUEUE/]CLASS", several with commas. 0 or -1. */
int mapping_add(mapping_t *mapping, const char *list, sclass_error_t *err);
void mapping_destroy(mapping_t *mapping);

/* Sets the queue, and the class if it is known. Either name may be NULL. */
void mapping_apply(mapping_t *mapping, const char *qos, const char *partition,
		   wanted_t *wanted);

#endif
