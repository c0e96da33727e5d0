/* Telling the scheduler of jobs that hold resources. */
#ifndef CONTROLLER_EVENTS_RUNNING_H
#define CONTROLLER_EVENTS_RUNNING_H

#include "plugin/controller/compat/compat.h"
#include "sclass/sched.h"

/* It changes with all that running_tell() would say. */
uint64_t running_version(job_record_t *leader);

/* For a job with an active component. */
void running_tell(sclass_sched_t *sched, job_record_t *leader);

/* For a job that is completing, with no active component. */
void running_tell_completing(sclass_sched_t *sched, job_record_t *job);

/* For a component that is being deallocated. */
void running_tell_end(sclass_sched_t *sched, job_record_t *job, bool is_victim);

#endif
