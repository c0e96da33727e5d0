/* One job's case: whether it preempts, and what it claims (P2, P3). */
#ifndef SCHED_PREEMPTION_H
#define SCHED_PREEMPTION_H

#include "plugin/sched/plan.h"

/* The nodes for which it is the job's turn in that queue, to free; or NULL. */
nodeset_t *preemption_nodes(sched_t *sched, const record_t *record);

/*
 * The cheapest plan of a job without a claim, in all its queues where it has
 * its turn. It has that in `record`'s, to which `outcome` refers.
 */
plan_t *preemption_plan(sched_t *sched, record_t *record,
			const nodeset_t *shunned, outcome_t *outcome);

/* C1: whether a job without a plan would have one, but for a pause. */
bool preemption_is_paused(sched_t *sched, record_t *record);

/* Gives the job a claim, and signals its victims. */
void preemption_carry_out(sched_t *sched, plan_t *plan);

/* Makes the claims again that the jobs' stored reasons speak of. */
void preemption_restore(sched_t *sched);

#endif
