/* A victim's states, and what its end costs (P4, V2). */
#include "plugin/sched/victim.h"
#include "plugin/sched/quota.h"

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
	if (run->queue)
		tally_add(&run->queue->leaving, &run->held,
			  was_leaving ? -1 : 1);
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

int64_t victim_lost_work(const sched_t *sched, const job_t *job)
{
	const sclass_running_t *facts = &job->run->facts;

	return sclass_lost_work(facts->milli_gpus,
				now_seconds(sched) - facts->start_time -
					facts->suspended_seconds,
				sched->restart_cost);
}
