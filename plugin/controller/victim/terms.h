/* How a job would be stopped (P4). */
#ifndef CONTROLLER_VICTIM_TERMS_H
#define CONTROLLER_VICTIM_TERMS_H

#include "plugin/controller/compat/compat.h"

/*
 * PREEMPT_MODE_REQUEUE or PREEMPT_MODE_CANCEL; 0 if it may not be stopped. That
 * is PreemptMode of the QOS, else of the partition, else of the cluster; and
 * for a job in its grace, what was settled as the grace began.
 */
uint16_t victim_mode(const job_record_t *job);

/* GraceTime of the QOS, else of the partition. */
uint32_t victim_grace(const job_record_t *job);

/* Whether, once stopped, it returns to the queue. */
bool victim_runs_again(const job_record_t *job);

#endif
