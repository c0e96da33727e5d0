/*
 * preempt/sclass: the order of the queue, and how a victim is stopped.
 *
 * The controller chooses victims itself, so slurmctld is offered none: it can
 * neither stop a job on its own nor fall into its slow search.
 */
#include "plugin/controller/compat/preempt.h"
#include "plugin/controller/controller.h"

const char plugin_name[] = "Preempt by priority class";
const char plugin_type[] = "preempt/sclass";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static const controller_t *controller;

int init(void)
{
	controller = controller_attach();
	return controller ? SLURM_SUCCESS : SLURM_ERROR;
}

void fini(void)
{
	controller = NULL;
}

/* Both schedulers ask this first when they sort their queue. */
bool preempt_p_job_preempt_check(job_queue_rec_t *a, job_queue_rec_t *b)
{
	return controller->goes_before(a, b);
}

bool preempt_p_preemptable(job_record_t *victim, job_record_t *preemptor)
{
	(void) victim;
	(void) preemptor;
	return false;
}

uint16_t preempt_p_get_mode(job_record_t *job)
{
	return controller->preempt_mode(job);
}

uint32_t preempt_p_get_prio(job_record_t *job)
{
	(void) job;
	return 0;
}

uint32_t preempt_p_get_grace_time(job_record_t *job)
{
	return controller->grace_time(job);
}
