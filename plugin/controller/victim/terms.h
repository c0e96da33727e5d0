/* How a job would be stopped, by Slurm's settings (P4). */
#ifndef CONTROLLER_VICTIM_TERMS_H
#define CONTROLLER_VICTIM_TERMS_H

#include "plugin/controller/compat/compat.h"

/*
 * PREEMPT_MODE_REQUEUE or PREEMPT_MODE_CANCEL; 0 if it may not be stopped. That
 * is PreemptMode of the QOS, else of the partition, else of the cluster.
 */
uint16_t victim_mode(const job_record_t *job);

/* GraceTime of the QOS, else of the partition. */
uint32_t victim_grace(const job_record_t *job);

#endif
