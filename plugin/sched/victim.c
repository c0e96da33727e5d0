/* A victim's states, and what its end costs (P1, P4, V2, V5). */
#include "plugin/sched/victim.h"
#include "plugin/sched/quota.h"

/* V5: the most seconds that a silent job counts as unsaved, beside reporters.
 */
#define SILENT_CAP 600

void victim_set_state(sched_t *sched, job_t *job, victim_state_t state)
{
	run_t *run = job->run;
	bool was_leaving = job_is_leaving(job);

	INVARIANT(state == VICTIM_NONE || state == run->victim + 1);
	run->victim = state;
	if (job_is_leaving(job) == was_leaving)
		return;
	if (was_leaving)
		REMOVE_ITEM(sched->leaving, job);
	else
		SCLASS_APPEND(sched->leaving, job);
	quota_count_run(run, 0, was_leaving ? -1 : 1);
	note_change(sched, CHANGE_RELEASE);
}

int64_t victim_leaves_at(const sched_t *sched, const job_t *job, int64_t grace)
{
	return MAX(MIN(job->run->facts.end_time, now_seconds(sched) + grace),
		   now_seconds(sched));
}

void victim_signal(sched_t *sched, job_t *job, const job_t *preemptor,
		   int64_t leaves_at)
{
	job->run->facts.end_time = leaves_at;
	job->run->facts.preempted_by = preemptor->id;
	/* The next scan tells what the host has made of it. */
	job->version = 0;
	victim_set_state(sched, job, VICTIM_SIGNALLED);
}

void victims_end_graces(sched_t *sched)
{
	FOR_EACH (job_t, job, sched->leaving) {
		/* The grace began within its first second, so its last is owed.
		 */
		if (now_seconds(sched) <= job->run->facts.end_time)
			continue;
		if (job->run->victim == VICTIM_SIGNALLED)
			victim_set_state(sched, job, VICTIM_STOPPED);
		trace(sched, "the grace of JobId=%u is over", job->id);
		emit(sched, (sclass_action_t){
				    .kind = SCLASS_STOP,
				    .job.job_id = job->id,
				    .other_id = job->run->facts.preempted_by });
	}
}

bool victim_is_paused(const line_t *line, const queue_t *queue)
{
	return line->queue->is_paused || (queue && queue->is_paused);
}

bool victim_is_allowed(const line_t *line, const job_t *job)
{
	return job->run->facts.is_stoppable &&
	       sclass_may_preempt(line->class, job->run->facts.class,
				  line->queue == job->run->queue);
}

bool victims_may_exist(const sched_t *sched, const line_t *line,
		       bool behind_pause)
{
	for (const queue_t *queue = sched->queues;
	     queue < sched->queues + sched->queue_count; queue++)
		for (sclass_class_t class = 0; class < line->class; class ++)
			if (queue->stoppable[class] &&
			    victim_is_paused(line, queue) == behind_pause &&
			    sclass_may_preempt(line->class, class,
					       queue == line->queue))
				return true;
	/* It may have lent its reservation. */
	return line->reservation && line->queue->is_paused == behind_pause;
}

int64_t victim_unsaved_seconds(const job_t *job, int64_t when)
{
	const sclass_running_t *facts = &job->run->facts;

	return MAX(MIN(when - facts->start_time - facts->suspended_seconds,
		       when - facts->saved_at),
		   0);
}

int64_t victim_cost(const sched_t *sched, const job_t *job)
{
	const run_t *run = job->run;
	int64_t seconds = victim_unsaved_seconds(job, now_seconds(sched));

	if (!run->facts.reports_saves && run->queue &&
	    run->queue->reporting[run->facts.class])
		seconds = MIN(seconds, SILENT_CAP);
	return sclass_lost_work(run->facts.milli_gpus, seconds,
				sclass_config_restart_cost(sched->config));
}
