/*
 * Steers the allocator to the best nodes, GPUs and cores (T1-T3).
 *
 * Both functions need the job and node write locks.
 */
#ifndef CONTROLLER_PLACEMENT_H
#define CONTROLLER_PLACEMENT_H

#include "plugin/controller/allocator.h"

/*
 * allocator_test() for a real start, without preemption candidates. It fails
 * only if that would, and is just that where no node has Cores= or Links=.
 */
int placement_allocate(job_test_t *test);

/*
 * How well `wanted` of `free_gpus` are connected at best, where bit N is GPU N.
 * More is better; 0 if there are too few or the node has no topology.
 */
int64_t placement_link_score(const node_record_t *node, uint64_t free_gpus,
			     int wanted);

#endif
