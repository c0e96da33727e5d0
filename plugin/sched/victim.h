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

/* P1: whether a job of that line may stop this running one, but for a pause. */
bool victim_is_allowed(const line_t *line, const job_t *job);

/* C1: whether a pause keeps that line from stopping jobs of this queue, or of
 * none. */
bool victim_is_paused(const line_t *line, const queue_t *queue);

/* Whether the line could stop anybody, wherever they run: now, or only after a
 * pause. */
bool victims_may_exist(const sched_t *sched, const line_t *line,
		       bool behind_pause);

/* What it would lose if it were stopped at that Unix time, and saves no more.
 */
int64_t victim_unsaved_seconds(const job_t *job, int64_t when);

/* V2 and V5, as sclass_lost_work(). */
int64_t victim_cost(const sched_t *sched, const job_t *job);

#endif
