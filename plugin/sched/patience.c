/* Whether a job that could preempt base work waits for a better moment (P6). */
#include "plugin/sched/patience.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/victim.h"

/* Seconds for which a save is fresh. A watcher takes up to 30 to report it. */
#define FRESH_SAVE 60

int64_t patience_ends_at(const record_t *record)
{
	const line_t *line = record->line;
	int64_t patience = line->queue->patience[line->class];

	return patience ? record->job->eligible_time + patience : 0;
}

static bool is_good_moment(const sched_t *sched, const plan_t *plan)
{
	for (int i = 0; i < plan->victims.count; i++) {
		const sclass_running_t *facts =
			&plan->victims.items[i].job->run->facts;

		if (facts->class >= SCLASS_LOW &&
		    now_seconds(sched) - facts->saved_at > FRESH_SAVE)
			return false;
	}
	return true;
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
