/* The inside of sclass_config_t, for the code that fills and reads it. */
#ifndef POLICY_CONFIG_PRIVATE_H
#define POLICY_CONFIG_PRIVATE_H

#include "sclass/config.h"

#define MAX_CLASS_QOS 64
#define MAX_QUEUES 4096

typedef struct {
	char *name;
	sclass_quota_t quota;
} queue_quota_t;

struct sclass_config {
	/* A class with no name here is the QOS of its own name. */
	char *qos[SCLASS_CLASS_COUNT][MAX_CLASS_QOS + 1];
	queue_quota_t *queues;
	int queue_count;
	uint32_t restart_cost;
};

#endif
