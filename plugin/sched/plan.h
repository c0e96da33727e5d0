/* Where a job could start, and at whose cost (V1-V4, A2, A5). */
#ifndef SCHED_PLAN_H
#define SCHED_PLAN_H

#include "plugin/sched/context.h"

typedef struct {
	record_t *record; /* with a fit */
	const nodeset_t *nodes; /* those that it may have */
	const nodeset_t
		*shunned; /* the last to be taken, at equal cost; or NULL */
	bool may_preempt;
	bool disregards_pause; /* only to say why it waits */
	bool takes_over; /* the claims of jobs behind it count as free */
	bool is_restoring; /* a claim that it had before a restart */
	bool may_cut_off; /* when the cycle's budget is spent */
} wish_t;

typedef struct {
	job_t *job;
	int64_t leaves_at;
} planned_victim_t;

/* It points to jobs, and holds until the next event. */
typedef struct {
	record_t *record;
	bool takes_over;
	SCLASS_ARRAY(planned_victim_t) victims;
	sclass_class_t top_class;
	int64_t cost; /* V2 */
	footprint_t footprint;
} plan_t;

/* A plan that the host has confirmed; or else NULL, which may raise `outcome`.
 */
plan_t *plan_find(sched_t *sched, const wish_t *wish, outcome_t *outcome);
void plan_destroy(plan_t *plan);

/* Destroys one of the two, which may be NULL. Of equals, `a` stays. */
plan_t *plan_cheaper(plan_t *a, plan_t *b);

#endif
