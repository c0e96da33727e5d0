/* Signalling and requeueing a victim, in each of Slurm's releases. */
#ifndef CONTROLLER_COMPAT_VICTIM_H
#define CONTROLLER_COMPAT_VICTIM_H

#include "plugin/controller/compat/compat.h"

/* slurm_job_preempt(): signals the victim, or stops it if its grace is over. */
void compat_preempt(job_record_t *victim, job_record_t *preemptor);

/* P4 for a victim that is being deallocated, however its run ended. */
void compat_finish_preemption(job_record_t *victim);

#endif
