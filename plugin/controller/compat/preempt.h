/*
 * The getters of the preempt plugin interface. Up to Slurm 24.11 they are one
 * function, which this file builds from the three that the plugin defines.
 */
#ifndef CONTROLLER_COMPAT_PREEMPT_H
#define CONTROLLER_COMPAT_PREEMPT_H

#include "plugin/controller/compat/compat.h"

uint16_t preempt_p_get_mode(job_record_t *job);
uint32_t preempt_p_get_prio(job_record_t *job);
uint32_t preempt_p_get_grace_time(job_record_t *job);

#if !SLURM_SINCE(25, 5)
int preempt_p_get_data(job_record_t *job, slurm_preempt_data_type_t type,
		       void *data)
{
	switch (type) {
	case PREEMPT_DATA_ENABLED:
		*(bool *) data = slurm_conf.preempt_mode != PREEMPT_MODE_OFF;
		return SLURM_SUCCESS;
	case PREEMPT_DATA_MODE:
		*(uint16_t *) data = preempt_p_get_mode(job);
		return SLURM_SUCCESS;
	case PREEMPT_DATA_PRIO:
		*(uint32_t *) data = preempt_p_get_prio(job);
		return SLURM_SUCCESS;
	case PREEMPT_DATA_GRACE_TIME:
		*(uint32_t *) data = preempt_p_get_grace_time(job);
		return SLURM_SUCCESS;
	default:
		return SLURM_ERROR;
	}
}
#endif

#endif
