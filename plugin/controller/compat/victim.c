/* Signalling and requeueing a victim, in each of Slurm's releases. */
#include "plugin/controller/compat/victim.h"

bool compat_sends_user_signal(void)
{
#if SLURM_SINCE(23, 2)
	if (xstrcasestr(slurm_conf.preempt_params, "send_user_signal"))
		return true;
#endif
	return xstrcasestr(slurm_conf.slurmctld_params,
			   "preempt_send_user_signal");
}

bool compat_hides_steps(const job_record_t *job)
{
#ifdef STEPMGR_ENABLED
	return job->bit_flags & STEPMGR_ENABLED;
#else
	(void) job;
	return false;
#endif
}

void compat_set_state(job_record_t *job, uint32_t state)
{
#if SLURM_SINCE_PATCH(23, 11, 5)
	job_state_set(job, state);
#else
	job->job_state = state;
#endif
}

#ifdef GRACE_PREEMPT

void compat_expect_exit(job_record_t *job)
{
	job->bit_flags |= GRACE_PREEMPT;
}

void compat_forgive_exit(job_record_t *job)
{
	job->bit_flags &= ~GRACE_PREEMPT;
	if (!IS_JOB_PENDING(job) || !job->batch_flag)
		return;
	job->batch_flag = 1;
	if (job->state_reason != WAIT_MAX_REQUEUE)
		return;
	job_state_unset_flag(job, JOB_REQUEUE_HOLD);
	job->state_reason = WAIT_NO_REASON;
	xfree(job->state_desc);
	set_job_prio(job);
}

bool compat_requeue_exited(job_record_t *job)
{
	/* Slurm has asked for the job's mode, and requeued it if it could. */
	(void) job;
	return false;
}

#else

void compat_expect_exit(job_record_t *job)
{
	(void) job;
}

void compat_forgive_exit(job_record_t *job)
{
	(void) job;
}

bool compat_requeue_exited(job_record_t *job)
{
	if (!job->batch_flag || !job->details->requeue || !job->part_ptr ||
	    job->het_job_offset)
		return false;
		/* The requeue takes the job off MaxSubmitJobs' count a second
		 * time. */
#if SLURM_SINCE(23, 11)
	acct_policy_add_job_submit(job, false);
#else
	acct_policy_add_job_submit(job);
#endif
	job->exit_code = 0;
	job->state_reason = WAIT_NO_REASON;
	(void) job_requeue(0, job->job_id, NULL, true, 0);
	return IS_JOB_PENDING(job);
}

#endif
