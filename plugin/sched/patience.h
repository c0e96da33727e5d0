/* Whether a job that could preempt base work waits for a better moment (P6). */
#ifndef SCHED_PATIENCE_H
#define SCHED_PATIENCE_H

#include "plugin/sched/plan.h"

/* Unix time. */
int64_t patience_ends_at(const record_t *record);

bool patience_defers(const sched_t *sched, const plan_t *plan);

/* Whether a job of a fit that was deferred has no patience left. If it has,
 * that is noted. */
bool patience_has_run_out(sched_t *sched, const record_t *record);

#endif
