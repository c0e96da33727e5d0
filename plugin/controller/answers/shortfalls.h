/* Which usages keep a job from starting, and by how much (A5). */
#ifndef CONTROLLER_SHORTFALLS_H
#define CONTROLLER_SHORTFALLS_H

#include "sclass/host.h"

/* list_shortfalls() and count_relief() of sclass_host_t. */
void answer_shortfalls(void *unused, const sclass_booking_t *job,
		       const sclass_booking_t *claims, int count,
		       sclass_shortfalls_t *shortfalls);
void answer_relief(void *unused, const sclass_shortfall_t *shortfall,
		   sclass_job_ids_t jobs, int64_t *relief);

#endif
