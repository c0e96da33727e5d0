/*
 * Whether limits and licenses suffice for several jobs that have not started.
 * The others are booked as if they ran, and Slurm's own tests do the rest.
 */
#ifndef CONTROLLER_LIMITS_H
#define CONTROLLER_LIMITS_H

#include "plugin/controller/compat/compat.h"
#include "sclass/sched.h"

/* The call of sclass_host_t. */
bool answer_limits(void *unused, const sclass_booking_t *job,
		   const sclass_booking_t *claims, int count);

/* The same for a component that Slurm is testing, and has found `nodes` for. */
bool limits_leave_room(job_record_t *job, bitstr_t *nodes,
		       const sclass_start_t *start);

#endif
