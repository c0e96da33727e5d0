/* Saying of each pending job why it has not started. */
#ifndef SCHED_REASON_H
#define SCHED_REASON_H

#include "plugin/sched/context.h"

/* Has the host store the job's reason, if that is known and has changed. */
void reason_publish(sched_t *sched, job_t *job);

/* The same for all, as far as the budget goes; the next cycle goes on. */
void reasons_publish(sched_t *sched);

#endif
