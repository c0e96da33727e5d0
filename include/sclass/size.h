/* Whether a job is larger than a quota, judged from its request alone (A1). */
#ifndef SCLASS_SIZE_H
#define SCLASS_SIZE_H

#include <stdbool.h>
#include <stdint.h>

#include "sclass/config.h"

/* A job, or one component. A number is 0 and a list NULL where none is given.
 */
typedef struct {
	/* Slurm's TRES lists, such as "gres/gpu:a100:2,gres/nic". */
	const char *per_job, *per_node, *per_socket, *per_task;
	uint32_t nodes, sockets_per_node;
	uint32_t tasks, tasks_per_node, tasks_per_gpu;
	bool whole_nodes;
} sclass_size_t;

/* The GPUs that a queue's nodes have. */
typedef struct {
	int64_t total;
	int64_t by_limit[SCLASS_MAX_QUOTA_LIMITS];
	/* The fewest on a node that has any, and on any node at all: */
	int64_t fewest_on_gpu_node, fewest_on_node;
} sclass_stock_t;

/* The fewest GPUs that a job could run with. */
typedef struct {
	int64_t total;
	int64_t by_limit[SCLASS_MAX_QUOTA_LIMITS];
} sclass_need_t;

/* Whether the two functions below will look at the stock. */
bool sclass_size_needs_stock(const sclass_size_t *size,
			     const sclass_quota_t *quota);

/* Add one component's need to `need`, which starts as zeros. */
void sclass_size_add(sclass_need_t *need, const sclass_size_t *size,
		     const sclass_quota_t *quota, const sclass_stock_t *stock);

/* Returns 0, or -1 with both numbers if the need can never fit the quota. */
int sclass_size_check(const sclass_need_t *need, const sclass_quota_t *quota,
		      const sclass_stock_t *stock, sclass_error_t *err);

#endif
