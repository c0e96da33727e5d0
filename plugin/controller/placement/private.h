/* What the stages of placement_allocate() share. */
#ifndef CONTROLLER_PLACEMENT_PRIVATE_H
#define CONTROLLER_PLACEMENT_PRIVATE_H

#include "plugin/controller/placement/node.h"

typedef struct {
	job_test_t *test;
	gres_job_state_t *requests[SCLASS_MAX_GPU_GROUPS]; /* one for a type */
	int request_count;
	core_table_t core_table;
} placement_t;

/* The GPUs that it wants on each socket, or 0. */
int placement_per_socket(const placement_t *placement);

/*
 * Allocate exactly `count` of `nodes`. Like every call of the allocator, it
 * discards the job's last allocation, and leaves the new one's nodes in the
 * test.
 */
int placement_try(placement_t *placement, bitstr_t *nodes, uint32_t count);

/*
 * T3: allocate on the best of `offered`. False, with no allocation, if the job
 * does not fit or its nodes are for Slurm to choose.
 */
bool placement_on_best_nodes(placement_t *placement, bitstr_t *offered);

/*
 * T1, T2: replace the allocation with a better one on the same nodes, if the
 * allocator agrees. False if the job is left with none.
 */
bool placement_steer(placement_t *placement);

#endif
