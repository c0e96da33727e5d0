/* Whether a job that could preempt base work waits for a better moment (P6). */
#include "plugin/sched/patience.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/victim.h"

/*
 * A good moment loses at most a tenth of a restart, and a fifth of the time for
 * which the job has looked for one. A report takes a second or two to act on.
 */
#define RESTART_DIVISOR 10
#define WAIT_DIVISOR 5
#define LEAST_SECONDS 2

/*
 * Among so many reporters good moments keep coming. A quarter of the patience
 * then goes to waiting for free room, which costs not even a restart.
 */
#define MANY_REPORTERS 16
#define ROOM_DIVISOR 4

int64_t patience_ends_at(const record_t *record)
{
	const line_t *line = record->line;
	int64_t patience = line->queue->patience[line->class];

	return patience ? record->job->eligible_time + patience : 0;
}

/* For how long it has been ready to take a good moment; negative before that.
 */
static int64_t seconds_looked(const sched_t *sched, const plan_t *plan)
{
	const line_t *line = plan->record->line;
	int64_t seconds = now_seconds(sched) - plan->record->job->eligible_time;

	if (line->queue->reporting[plan->top_class] >= MANY_REPORTERS)
		return seconds -
		       line->queue->patience[line->class] / ROOM_DIVISOR;
	return MAX(seconds, 0);
}

static bool is_good_moment(const sched_t *sched, const plan_t *plan)
{
	int64_t looked = seconds_looked(sched, plan), excess = 0;
	int64_t bearable =
		MAX(sclass_config_restart_cost(sched->config) / RESTART_DIVISOR,
		    LEAST_SECONDS) +
		looked / WAIT_DIVISOR;
	bool has_saved = false;

	for (int i = 0; i < plan->victims.count; i++) {
		const job_t *job = plan->victims.items[i].job;
		const sclass_running_t *facts = &job->run->facts;

		if (facts->class < SCLASS_LOW)
			continue;
		has_saved |= facts->saved_at > 0;
		excess += facts->milli_gpus *
			  (victim_unsaved_seconds(job, now_seconds(sched)) -
			   bearable);
	}
	return looked >= 0 && has_saved && excess <= 0;
}

bool patience_defers(const sched_t *sched, const plan_t *plan)
{
	return plan->top_class >= SCLASS_LOW &&
	       now_seconds(sched) < patience_ends_at(plan->record) &&
	       !is_good_moment(sched, plan);
}

bool patience_has_run_out(sched_t *sched, const record_t *record)
{
	const fit_t *fit = record_fit(record);

	if (!fit || fit->deferral != SCLASS_WHY_PATIENCE)
		return false;
	if (now_seconds(sched) >= patience_ends_at(record))
		return true;
	sched->patience_ends_at =
		MIN(sched->patience_ends_at, patience_ends_at(record));
	return false;
}
