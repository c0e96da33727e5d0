/* Reading job records, and writing sclass's notes into them. */
#ifndef CONTROLLER_JOBS_H
#define CONTROLLER_JOBS_H

#include "plugin/controller/compat/compat.h"
#include "sclass/facts.h"

/* The first component of a heterogeneous job; any other job itself. */
job_record_t *job_leader(job_record_t *job);

/* Component `index` of the leader's job, or NULL past the last. */
job_record_t *job_component(job_record_t *leader, int index);

#define FOR_EACH_COMPONENT(job, leader)                                        \
	for (job_record_t *job = job_component(leader, 0); job;                \
	     (job) = job_next_component(leader, job))

job_record_t *job_next_component(job_record_t *leader, const job_record_t *job);

/* Whether it holds resources. */
bool job_is_active(const job_record_t *job);

/* Whether it is a victim in its grace. */
bool job_is_leaving(const job_record_t *job);

/*
 * Whether it is a victim whose last node went down before it had left. Up to
 * 24.11 Slurm then skips the rest of the requeue: the next run would count as
 * preempted from its start, and have the GPU list of the last.
 */
bool job_is_half_requeued(const job_record_t *job);

/* Whether the record stands for all of an array's tasks that are not split. */
bool job_is_array(const job_record_t *job);

/* The name, or NULL. A magnetic one is only tried on, and is not its own. */
const char *job_reservation(const job_record_t *job);

/* The first component that holds resources, or NULL. */
job_record_t *job_first_active(job_record_t *leader);

/* Whether it is pending, and not a later component. False for NULL. */
bool job_is_pending_leader(const job_record_t *job);

void job_set_facts(job_record_t *job, const sclass_facts_t *facts);

/* The same, but nobody is told that jobs have changed: the caller must. */
void job_put_facts(job_record_t *job, const sclass_facts_t *facts);

void job_set_reason(job_record_t *job, const sclass_reason_t *reason);

#endif
