/* Where a waiting job could start, and at whose cost (V1-V4, A2). */
#ifndef CONTROLLER_PLAN_H
#define CONTROLLER_PLAN_H

#include "plugin/controller/preemption/claims.h"
#include "plugin/controller/order/outline.h"

typedef struct {
	const seat_t *seat;
	const outline_t *outline;
	bitstr_t *nodes; /* those that it may have */
	bool may_preempt;
	bool takes_over; /* the claims of jobs behind it count as free */
} wish_t;

/* It points to job records: destroy it before any lock is released. */
typedef struct {
	const seat_t *seat;
	bool takes_over;
	int victim_count;
	job_record_t **victims;
	sclass_class_t top_class;
	int64_t lost_work;
	footprint_t footprint;
} plan_t;

/* Needs a census under the same locks. NULL if there is no way. */
plan_t *plan_find(const wish_t *wish);
void plan_destroy(plan_t *plan);

/* Destroys one of the two, which may be NULL. Of equals, `a` stays. */
plan_t *plan_cheaper(plan_t *a, plan_t *b);

#endif
