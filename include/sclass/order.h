/* Who goes first (O1, O4), and who holds whom back (O1, O3, O5). */
#ifndef SCLASS_ORDER_H
#define SCLASS_ORDER_H

#include <stdbool.h>
#include <stdint.h>

#include "sclass/class.h"

/* A pending job's place in a queue. */
typedef struct {
	sclass_class_t class;
	int64_t since; /* as in sclass_facts_t */
	uint32_t job_id; /* of the array, or of the heterogeneous job */
	uint32_t task_id; /* array index; the lowest of those not yet split */
	bool was_preempted;
	int64_t promoted_at; /* C2: 0, or when; the latest goes first */
} sclass_place_t;

/*
 * Negative if `a` goes before `b` in one queue, positive if after, and 0 where
 * Slurm's own priority decides. A strict weak order; no class sorts as medium.
 */
int sclass_order_compare(const sclass_place_t *a, const sclass_place_t *b);

/* O1: the order of high jobs, whatever their class says. Total. */
int sclass_order_by_wait(const sclass_place_t *a, const sclass_place_t *b);

/* O3, O5: whether a job stays off the nodes that a waiting job could use. */
bool sclass_order_yields(sclass_class_t job, sclass_class_t waiting,
			 bool same_queue, bool waits_for_quota);

#endif
