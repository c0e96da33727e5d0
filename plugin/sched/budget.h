/*
 * Which answers are asked of the host again, within the time that there is.
 *
 * An answer is new, was given before a change, or is merely old. Each of these
 * has a part of the budget, so that no flood of one kind starves another. Until
 * it is renewed, an answer stands.
 */
#ifndef SCHED_BUDGET_H
#define SCHED_BUDGET_H

#include "plugin/sched/context.h"

void budget_begin_cycle(sched_t *sched, int64_t total);

/* Whether the cycle has held its host for as long as it may at most. */
bool budget_is_spent(const sched_t *sched);

void budget_note_backlog(sched_t *sched, sclass_backlog_t backlog);

staleness_t staleness_of(const sched_t *sched, const stamp_t *stamp,
			 uint64_t generation, int64_t life);

void stamp_renew(const sched_t *sched, stamp_t *stamp, uint64_t generation);

typedef struct {
	int64_t *spent; /* or NULL */
	int64_t began_at;
} stint_t;

/* Whether the answer may be asked for now. If so, end the stint afterwards. */
bool stint_begin(sched_t *sched, stint_t *stint, task_t task,
		 staleness_t staleness, stamp_t *stamp);
void stint_end(const sched_t *sched, const stint_t *stint);

/* Returns the effort that held before. */
effort_t budget_set_effort(sched_t *sched, effort_t effort);

#endif
