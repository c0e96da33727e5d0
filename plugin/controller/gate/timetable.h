/*
 * When the CPUs, memory and GPUs of each node come free for a job: as each job
 * there reaches its time limit, or after its grace if P1 lets the job stop it.
 * It needs the job write lock.
 */
#ifndef CONTROLLER_TIMETABLE_H
#define CONTROLLER_TIMETABLE_H

#include "plugin/controller/allocator.h"
#include "sclass/victims.h"

/*
 * Leaves in `nodes` the first `count` that have room for a part of the job, or
 * all that ever do. Returns when the last of them has; 0 stands for now.
 */
time_t timetable_keep_soonest(const job_record_t *job, bitstr_t *nodes,
			      const sclass_demand_t *demand, int64_t count);

/* cons_tres's own estimate, by those times. */
int timetable_will_run(const job_test_t *test);

void timetable_job_started(job_record_t *job);

/* A job has ended or changed. */
void timetable_forget(void);

#endif
