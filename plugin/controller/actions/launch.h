/* Starting the jobs that Slurm's main scheduler would not get to. */
#ifndef CONTROLLER_LAUNCH_H
#define CONTROLLER_LAUNCH_H

#include "plugin/controller/compat/compat.h"
#include "sclass/sched.h"

typedef enum {
	BY_MAIN_SCHEDULER,
	BY_BACKFILL,
	BY_SCLASS,
} starter_t;

/* Who starts a job whose turn it is, in that way. */
starter_t launch_starter(job_record_t *leader, uint64_t way);

/* For SCLASS_START. It does nothing unless the job is BY_SCLASS. */
void launch(job_record_t *leader, const sclass_action_t *action);

#endif
