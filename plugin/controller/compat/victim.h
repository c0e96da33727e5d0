/* Signalling and requeueing a victim, in each of Slurm's releases. */
#ifndef CONTROLLER_COMPAT_VICTIM_H
#define CONTROLLER_COMPAT_VICTIM_H

#include "plugin/controller/compat/compat.h"

#if SLURM_SINCE(24, 5)
#include "src/stepmgr/srun_comm.h"
#else
#include "src/slurmctld/srun_comm.h"
#endif
#include "src/slurmctld/agent.h"

/* Whether the site lets a victim have the signal of its --signal. */
bool compat_sends_user_signal(void);

/* Whether the job's steps are kept on its first node, out of our sight. */
bool compat_hides_steps(const job_record_t *job);

void compat_set_state(job_record_t *job, uint32_t state);

/* Where Slurm can, has it take the job's exit for its preemption. */
void compat_expect_exit(job_record_t *job);

/*
 * For a victim that is being deallocated. Slurm may have requeued it as if its
 * launch had failed, which it tolerates only MaxBatchRequeue times.
 */
void compat_forgive_exit(job_record_t *job);

/* Requeues a victim whose exit Slurm took for its end. False if it may not. */
bool compat_requeue_exited(job_record_t *job);

#endif
