/* How a job would be stopped (P4). */
#include "plugin/controller/victim/terms.h"
#include "plugin/controller/victim/successor.h"
#include "sclass/facts.h"

#define STOPPING_MODES (PREEMPT_MODE_REQUEUE | PREEMPT_MODE_CANCEL)

static uint16_t configured_mode(const job_record_t *job)
{
	const uint16_t modes =
		STOPPING_MODES | PREEMPT_MODE_SUSPEND | PREEMPT_MODE_COND_OFF;
	uint16_t mode = job->qos_ptr ? job->qos_ptr->preempt_mode & modes : 0;

	if (!mode && job->part_ptr && job->part_ptr->preempt_mode != NO_VAL16)
		mode = job->part_ptr->preempt_mode;
	else if (!mode)
		mode = slurm_conf.preempt_mode;
	/* A suspended job keeps its GPUs, so that would free nothing. */
	return mode & STOPPING_MODES;
}

uint16_t victim_mode(const job_record_t *job)
{
	uint16_t mode = 0;

	if (job->preempt_time)
		mode = sclass_facts_read(job->admin_comment).grace.mode &
		       STOPPING_MODES;
	if (!mode)
		mode = configured_mode(job);
	/* To cancel a scrontab job is to disable its entry. */
	if (mode && job->bit_flags & CRON_JOB)
		return PREEMPT_MODE_REQUEUE;
	if (job->preempt_time && successor_exists(job))
		return PREEMPT_MODE_CANCEL;
	return mode;
}

uint32_t victim_grace(const job_record_t *job)
{
	if (job->qos_ptr && job->qos_ptr->grace_time &&
	    job->qos_ptr->grace_time < NO_VAL)
		return job->qos_ptr->grace_time;
	return job->part_ptr ? job->part_ptr->grace_time : 0;
}

bool victim_runs_again(const job_record_t *job)
{
	return job->batch_flag && job->details && job->details->requeue &&
	       victim_mode(job) == PREEMPT_MODE_REQUEUE;
}
