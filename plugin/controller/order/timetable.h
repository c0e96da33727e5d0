/*
 * When the CPUs, memory and GPUs of each node come free, if every job runs to
 * its time limit. It needs the job write lock.
 */
#ifndef CONTROLLER_TIMETABLE_H
#define CONTROLLER_TIMETABLE_H

#include "plugin/controller/records/demand.h"

/*
 * Leaves in `nodes` the first `count` that have room for a part of the job, or
 * all that ever do. Returns when the last of them has; 0 stands for now.
 */
time_t timetable_keep_soonest(bitstr_t *nodes, const sclass_demand_t *demand,
			      int64_t count);

/* A job that ends needs no call, since that ends the epoch. */
void timetable_job_started(job_record_t *job);

#endif
