/* A job's states. */
#ifndef SCHED_JOB_H
#define SCHED_JOB_H

#include "plugin/sched/context.h"

static inline job_t *job_by_id(const sched_t *sched, uint32_t id)
{
	return table_find(&sched->jobs, id);
}

/* Whether it is in equivalence classes, and the host is asked about it. */
static inline bool job_is_eligible(const job_t *job)
{
	return job->state == JOB_DELAYED || job->state == JOB_QUEUED ||
	       job->state == JOB_EXPECTED;
}

static inline bool job_is_pending(const job_t *job)
{
	return job && (job->state == JOB_INELIGIBLE || job_is_eligible(job));
}

/* Makes a JOB_NEW one if there is none. */
job_t *job_obtain(sched_t *sched, uint32_t id);

/*
 * The one way to change a job's state, with all that follows from it. Before
 * JOB_RUNNING, set `run`. After JOB_GONE, the job is freed.
 */
void job_set_state(sched_t *sched, job_t *job, job_state_t state);

/* Asks the host whether an eligible job still is. If not, it is ineligible. */
bool job_verify(sched_t *sched, job_t *job);

/* Its record in that queue, or NULL. */
record_t *job_record_in(const job_t *job, const queue_t *queue);

/* It has no room any more, and so is not expected to start. */
void job_lose_room(sched_t *sched, job_t *job);

/* Whether a running job holds anything on these nodes. */
bool job_runs_on(const job_t *job, const nodeset_t *nodes);

void jobs_destroy(sched_t *sched);

#endif
