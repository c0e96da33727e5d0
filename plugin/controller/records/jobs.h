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

/* Whether its array's throttle stops it, once `others` more tasks run. */
bool job_is_throttled(const job_record_t *job, int others);

/* The name, or NULL. A magnetic one is only tried on, and is not its own. */
const char *job_reservation(const job_record_t *job);

/* Hashes what O2 calls a job's queue, size, nodes and constraints. */
uint64_t job_hash_request(job_record_t *leader);

/* These two hash the rest of what decides whether and where it could start. */
uint64_t job_hash_circumstances(job_record_t *leader);
uint64_t job_hash_time_limit(job_record_t *leader);

uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_text(uint64_t hash, const char *text);

void job_set_facts(job_record_t *job, const sclass_facts_t *facts);
void job_set_verdict(job_record_t *job, const sclass_verdict_t *verdict);

/* Slurm's tests write into the job that they test. This undoes them. */
typedef struct {
	job_record_t *job;
	job_record_t record;
	job_details_t details;
	time_t last_update;
} job_visit_t;

/* A visit that sets nothing up, to a job that Slurm is testing. */
void job_preserve(job_visit_t *visit, job_record_t *job);

/*
 * Sets a pending job up for tests in `part`, as the scheduler would. Returns
 * whether the partition's own rules admit it. End the visit in either case.
 */
bool job_visit(job_visit_t *visit, job_record_t *job, part_record_t *part);
void job_visit_end(job_visit_t *visit);

#endif
