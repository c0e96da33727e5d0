/* Slurm's limits on users, accounts and QOS, for jobs that have not started. */
#ifndef CONTROLLER_JOB_LIMITS_H
#define CONTROLLER_JOB_LIMITS_H

#include "plugin/controller/compat/compat.h"

/* What some jobs would add to the usage. Starts as zeros. */
typedef struct {
	int jobs;
	int count;
	uint64_t *tres;
} charge_t;

/* Adds a visited job as it would run on `nodes`, or at its least if NULL. */
void charge_add_job(charge_t *charge, job_record_t *job, bitstr_t *nodes);

void charge_add(charge_t *charge, const charge_t *other);
void charge_release(charge_t *charge);

/* Whether the limits of a visited job have room for the charge, its own in it.
 */
bool limits_allow(job_record_t *job, const charge_t *charge);

/* Whether a start of one job could bring the other to a limit. */
bool limits_are_shared(const job_record_t *a, const job_record_t *b);

#endif
