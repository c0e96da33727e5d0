/* Whether a pending job is waiting, in the policy's sense. */
#ifndef SCHED_ELIGIBILITY_H
#define SCHED_ELIGIBILITY_H

#include "plugin/sched/context.h"

/* For job_set_state(). */
void eq_class_join(sched_t *sched, record_t *record);
void eq_class_leave(sched_t *sched, record_t *record);

/*
 * SCLASS_WHY_RESOURCES if the job is waiting in that queue, or else why not. It
 * asks the host as far as the present effort allows. Where an answer is yet to
 * come, the job counts as waiting, so that nobody overtakes it.
 */
sclass_why_t record_eligibility(sched_t *sched, const record_t *record);

static inline bool record_is_waiting(sched_t *sched, const record_t *record)
{
	return record_eligibility(sched, record) == SCLASS_WHY_RESOURCES;
}

/* Whether it is waiting, or would be but for the delay of its requeue. */
bool record_could_run(sched_t *sched, const record_t *record);

/* The same, asking whatever is stale at any cost. Not for the gate. */
bool record_could_surely_run(sched_t *sched, const record_t *record);

/* Of a waiting job; NULL while it only counts as waiting. */
fit_t *record_fit(const record_t *record);

/* The nodes that a waiting job could use; all of its queue's while in doubt. */
const nodeset_t *record_usable(const sched_t *sched, const record_t *record);

/* Frees the classes, fits and lines that have no job; even if recent, or not.
 */
void eligibility_sweep(sched_t *sched, bool even_recent);

#endif
