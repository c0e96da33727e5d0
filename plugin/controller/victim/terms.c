/* How a job would be stopped, by Slurm's settings (P4). */
#include "plugin/controller/victim/terms.h"

#define STOPPING_MODES (PREEMPT_MODE_REQUEUE | PREEMPT_MODE_CANCEL)

uint16_t victim_mode(const job_record_t *job)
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

uint32_t victim_grace(const job_record_t *job)
{
	if (job->qos_ptr && job->qos_ptr->grace_time &&
	    job->qos_ptr->grace_time < NO_VAL)
		return job->qos_ptr->grace_time;
	return job->part_ptr ? job->part_ptr->grace_time : 0;
}
