/* Signalling and requeueing a victim, in each of Slurm's releases. */
#include "plugin/controller/compat/victim.h"

void compat_preempt(job_record_t *victim, job_record_t *preemptor)
{
	/* slurmctld reads this setting only when it picks victims itself. */
	preempt_send_user_signal = xstrcasestr(slurm_conf.slurmctld_params,
					       "preempt_send_user_signal");
#if SLURM_SINCE(23, 2)
	if (xstrcasestr(slurm_conf.preempt_params, "send_user_signal"))
		preempt_send_user_signal = true;
#endif
	(void) slurm_job_preempt(victim, preemptor,
				 slurm_job_preempt_mode(victim), true);
}

#ifdef GRACE_PREEMPT

void compat_finish_preemption(job_record_t *victim)
{
	/* Slurm requeues the victim, but counts that as a failed launch. */
	if (IS_JOB_PENDING(victim) && victim->batch_flag)
		victim->batch_flag = 1;
	victim->bit_flags &= ~GRACE_PREEMPT;
}

#else

void compat_finish_preemption(job_record_t *victim)
{
	/* Slurm takes an exit on the grace signal for the job's own end. */
	if (!IS_JOB_COMPLETE(victim) && !IS_JOB_FAILED(victim) &&
	    !IS_JOB_TIMEOUT(victim))
		return;
	if (slurm_job_preempt_mode(victim) != PREEMPT_MODE_CANCEL &&
	    job_requeue(0, victim->job_id, NULL, true, 0) == SLURM_SUCCESS)
		return;
	victim->job_state =
		JOB_PREEMPTED | (victim->job_state & JOB_STATE_FLAGS);
	jobacct_storage_g_job_complete(acct_db_conn, victim);
}

#endif
