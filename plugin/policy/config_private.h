/* The inside of sclass_config_t, for the code that fills and reads it. */
#ifndef POLICY_CONFIG_PRIVATE_H
#define POLICY_CONFIG_PRIVATE_H

#include "sclass/config.h"

#define MAX_CLASS_QOS 64
#define MAX_QUEUES 4096
#define MAX_QUOTA_LINES 16384

typedef struct {
	bool is_set;
	uint32_t seconds;
} patience_t;

typedef struct {
	char *name;
	sclass_quota_t *quotas[SCLASS_CLASS_COUNT]; /* or NULL; the types are
						       the lines' */
	patience_t patience[SCLASS_CLASS_COUNT];
} queue_settings_t;

struct sclass_config {
	/* A class with no name here is the QOS of its own name. */
	char *qos[SCLASS_CLASS_COUNT][MAX_CLASS_QOS + 1];
	patience_t patience[SCLASS_CLASS_COUNT];
	queue_settings_t *queues;
	int queue_count;
	sclass_quota_line_t **lines;
	int line_count, limit_count;
	uint32_t restart_cost;
};

/* NULL if no line names it. */
queue_settings_t *sclass_config_find_queue(const sclass_config_t *config,
					   const char *name);

#endif
