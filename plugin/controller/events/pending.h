/* Telling the scheduler of a pending job. */
#ifndef CONTROLLER_EVENTS_PENDING_H
#define CONTROLLER_EVENTS_PENDING_H

#include "plugin/controller/compat/compat.h"
#include "sclass/sched.h"

/* The version of an event that was sent while Slurm was testing the job. */
#define PROVISIONAL 1

typedef struct {
	sclass_why_t own_reason;
	sclass_change_t change;
	int64_t when; /* it became eligible, if it has just done so */
	bool is_tested; /* so Slurm has rewritten its request */
} news_t;

/* It changes with all that can change without an update. */
uint64_t pending_version(const job_record_t *leader, sclass_why_t own_reason);

/* Whether it has a class in any of its partitions. */
bool pending_has_class(const job_record_t *leader);

void pending_tell(sclass_sched_t *sched, job_record_t *leader,
		  const news_t *news);

#endif
