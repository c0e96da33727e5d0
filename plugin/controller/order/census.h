/* The one walk over all jobs, which finds what no hook has told of. */
#ifndef CONTROLLER_CENSUS_H
#define CONTROLLER_CENSUS_H

#include "plugin/controller/records/queues.h"

/* An active job; of a heterogeneous one, the leader. */
typedef struct {
	job_record_t *job;
	const queue_t *queue; /* or NULL */
	sclass_class_t class;
} runner_t;

/* Updates the line, the quotas' usage and the runners. */
void census_take(void);

/* For a hook: the line as it is now, by a census only where one is owed. */
void census_catch_up(void);

/* Drops the line, and owes a census: queues or settings have changed. */
void census_reset(void);

/* Counts the quotas' usage again, after victims were signalled. */
void census_recount(void);

/* For a job that has started since, under the same locks. */
void census_add_runner(job_record_t *job);

/* Good from census_take() until a lock is released. */
const runner_t *census_runners(int *count);

/* Whether P1 allows that class any victim among them. */
bool census_has_victim(const queue_t *queue, sclass_class_t class);

#endif
