/* A victim's states, and what its end costs (P4, V2). */
#ifndef SCHED_VICTIM_H
#define SCHED_VICTIM_H

#include "plugin/sched/context.h"

static inline bool job_is_leaving(const job_t *job)
{
	return job && job->run && job->run->victim != VICTIM_NONE;
}

/* The one way to change the state of a running job as a victim. */
void victim_set_state(sched_t *sched, job_t *job, victim_state_t state);

/* When it would be gone, if it were signalled now with that grace. */
int64_t victim_leaves_at(const sched_t *sched, const job_t *job, int64_t grace);

/* The host hears of it through SCLASS_CLAIM. */
void victim_signal(sched_t *sched, job_t *job, const job_t *preemptor,
		   int64_t leaves_at);

/* Stops those whose grace is over. */
void victims_end_graces(sched_t *sched);

/* V2, as by sclass_lost_work(). */
int64_t victim_lost_work(const sched_t *sched, const job_t *job);

#endif
