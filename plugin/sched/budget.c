/* Which answers are asked of the host again, within the time that there is. */
#include "plugin/sched/budget.h"

/*
 * The most, in percent of a cycle's budget. Once that is spent, each but the
 * first gets one answer: a job that has just arrived must not wait for a
 * backlog.
 */
static const int shares[TASK_COUNT][FRESH] = {
	[TASK_ELIGIBILITY] = { 30, 60, 15, 8 },
	[TASK_PLAN] = { 30, 15, 25, 8 },
};

/* The gate's percent of that, from one start or end of a job to the next. */
#define GATE_SHARE 4

void budget_begin_cycle(sched_t *sched, int64_t total)
{
	budget_t *budget = &sched->budget;

	budget->total = total;
	budget->began_at = ASK_HOST(sched, work_clock);
	budget->gate_spent = budget->dry_runs = 0;
	budget->backlog = SCLASS_BACKLOG_NONE;
	for (int task = 0; task < TASK_COUNT; task++) {
		for (int staleness = 0; staleness < FRESH; staleness++) {
			allowance_t *allowance =
				&budget->allowances[task][staleness];

			if (!allowance->is_behind)
				allowance->round = ++budget->rounds;
			allowance->is_behind = false;
			allowance->spent = 0;
		}
	}
}

bool budget_is_spent(const sched_t *sched)
{
	const budget_t *budget = &sched->budget;

	return budget->total &&
	       ASK_HOST(sched, work_clock) - budget->began_at > budget->total;
}

void budget_note_backlog(sched_t *sched, sclass_backlog_t backlog)
{
	sched->budget.backlog = MAX(sched->budget.backlog, backlog);
}

staleness_t staleness_of(const sched_t *sched, const stamp_t *stamp,
			 uint64_t generation, int64_t life)
{
	if (!stamp->generation)
		return stamp->is_backlog ? STALE_BACKLOG : STALE_NEW;
	if (stamp->generation != generation)
		return STALE_CHANGED;
	/* The clock may have been set back. */
	return llabs(sched->now - stamp->time) >= life ? STALE_OLD : FRESH;
}

void stamp_renew(const sched_t *sched, stamp_t *stamp, uint64_t generation)
{
	stamp->generation = generation;
	stamp->time = sched->now;
}

static bool is_over(const budget_t *budget, int64_t spent, int share)
{
	return budget->total && spent > budget->total * share / 100;
}

static bool allow(sched_t *sched, task_t task, staleness_t staleness,
		  stamp_t *stamp)
{
	allowance_t *allowance = &sched->budget.allowances[task][staleness];
	bool has_had_its_turn = staleness > STALE_BACKLOG &&
				sched->budget.total &&
				stamp->round == allowance->round;

	if (!has_had_its_turn && !allowance->is_behind &&
	    !is_over(&sched->budget, allowance->spent,
		     shares[task][staleness]) &&
	    (!allowance->spent || staleness == STALE_NEW ||
	     !budget_is_spent(sched))) {
		stamp->round = allowance->round;
		return true;
	}
	allowance->is_behind |= !has_had_its_turn;
	if (staleness != STALE_OLD)
		budget_note_backlog(sched, staleness <= STALE_BACKLOG ?
						   SCLASS_BACKLOG_NEW_JOBS :
						   SCLASS_BACKLOG_CHANGES);
	return false;
}

bool stint_begin(sched_t *sched, stint_t *stint, task_t task,
		 staleness_t staleness, stamp_t *stamp)
{
	budget_t *budget = &sched->budget;

	stint->spent = NULL;
	if (staleness == FRESH || budget->effort == EFFORT_NONE)
		return false;
	if (budget->effort == EFFORT_GATE) {
		if (is_over(budget, budget->gate_spent, GATE_SHARE))
			return false;
		stint->spent = &budget->gate_spent;
	} else if (budget->effort == EFFORT_CYCLE) {
		if (!allow(sched, task, staleness, stamp))
			return false;
		stint->spent = &budget->allowances[task][staleness].spent;
	}
	stint->began_at = stint->spent ? ASK_HOST(sched, work_clock) : 0;
	return true;
}

void stint_end(const sched_t *sched, const stint_t *stint)
{
	if (stint->spent)
		*stint->spent += ASK_HOST(sched, work_clock) - stint->began_at;
}

effort_t budget_set_effort(sched_t *sched, effort_t effort)
{
	effort_t before = sched->budget.effort;

	sched->budget.effort = effort;
	return before;
}
