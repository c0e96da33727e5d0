/* Doing what the scheduler has decided. */
#include <inttypes.h>

#include "plugin/controller/actions/actions.h"
#include "plugin/controller/actions/launch.h"
#include "plugin/controller/agent.h"
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/events/running.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/visit.h"
#include "plugin/controller/victim/victim.h"

static void store_facts(job_record_t *job, const sclass_action_t *action)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	if (action->kind == SCLASS_STORE_SINCE)
		facts.since = action->since;
	facts.set_aside += action->kind == SCLASS_SET_ASIDE &&
			   facts.set_aside < UINT32_MAX;
	facts.misjudged += action->kind == SCLASS_MISJUDGED &&
			   facts.misjudged < UINT32_MAX;
	job_set_facts(job, &facts);
}

/* So that the array's next task need not wait for this one's victims. */
static void split_off_task(sclass_sched_t *sched, job_record_t *job)
{
	uint32_t array_id = job->job_id;

	compat_split_task(job, bit_ffs(job->array_recs->task_id_bitmap));
	arrivals_note(job->job_id);
	arrivals_note(array_id);
	arrivals_flush(sched);
	sclass_sched_task_split(sched, array_id, job->job_id);
}

/* `lost` is that of the victims that had no grace, if there were any. */
static void log_preemption(const job_record_t *job,
			   const sclass_action_t *action, int in_grace,
			   int64_t lost)
{
	const queue_t *queue = queue_at(action->job.queue);
	char *ids = NULL, *end = NULL, *result = NULL;

	for (int i = 0; i < action->victim_count; i++)
		xstrfmtcatat(ids, &end, "%s%u", i ? "," : "",
			     action->victims[i]);
	if (in_grace < action->victim_count)
		xstrfmtcat(result, "%" PRId64 " GPU-seconds of work lost%s",
			   lost, in_grace ? ", and " : "");
	if (in_grace)
		xstrcat(result, "a grace begins");
	info("sclass: JobId=%u (%s, %s) preempts JobId=%s: %s", job->job_id,
	     sclass_class_name(queue_job_class(queue, job)), queue->name, ids,
	     result);
	xfree(result);
	xfree(ids);
}

static void preempt(sclass_sched_t *sched, job_record_t *job,
		    const sclass_action_t *action)
{
	slurmctld_resv_t *reservation = job->resv_ptr;
	int64_t lost = 0;
	int in_grace = 0;

	/* A job that has borrowed from it gets the grace that it asked for. */
	if (way_reservation(action->job.way))
		job->resv_ptr = way_reservation(action->job.way);
	for (int i = 0; i < action->victim_count; i++) {
		job_record_t *victim = find_job_record(action->victims[i]);

		if (victim && job_first_active(victim)) {
			in_grace += victim_begin_grace(victim, job, &lost);
			running_tell(sched, victim);
		}
	}
	job->resv_ptr = reservation;
	log_preemption(job, action, in_grace, lost);
}

static void stop(job_record_t *leader)
{
	FOR_EACH_COMPONENT (job, leader)
		if (job_is_leaving(job) && time(NULL) > job->end_time)
			victim_end_grace(job);
}

static void act_on(sclass_sched_t *sched, job_record_t *job,
		   const sclass_action_t *action)
{
	switch (action->kind) {
	case SCLASS_STORE_REASON:
		if (IS_JOB_PENDING(job))
			job_set_reason(job, &action->reason);
		break;
	case SCLASS_CLAIM:
		if (job_is_array(job))
			split_off_task(sched, job);
		if (action->victim_count)
			preempt(sched, job, action);
		break;
	case SCLASS_STOP:
		stop(job);
		break;
	case SCLASS_START:
		launch(job, action);
		break;
	case SCLASS_CLAIM_PASSED:
		info("sclass: the claim of JobId=%u passes to JobId=%u",
		     job->job_id, action->other_id);
		break;
	case SCLASS_SET_ASIDE:
		info("sclass: JobId=%u is set aside for %" PRId64 " s: %s",
		     job->job_id, action->seconds, action->cause);
		store_facts(job, action);
		break;
	case SCLASS_MISJUDGED:
		info("sclass: JobId=%u was called impossible, and Slurm started it",
		     job->job_id);
		store_facts(job, action);
		break;
	default:
		store_facts(job, action);
	}
}

void actions_carry_out(sclass_sched_t *sched)
{
	static bool is_busy;
	const sclass_action_t *action;
	job_record_t *job;

	/* An action can lead to a hook, whose own actions have to wait. */
	if (is_busy)
		return;
	is_busy = true;
	while ((action = sclass_sched_next_action(sched))) {
		if (action->kind == SCLASS_WAKE)
			agent_request_pass();
		else if (action->kind == SCLASS_REQUEST_CYCLE)
			agent_wake();
		else if (action->kind == SCLASS_CLAIM_ENDED)
			info("sclass: the claim of JobId=%u ends: %s",
			     action->job.job_id, action->cause);
		else if ((job = find_job_record(action->job.job_id)))
			act_on(sched, job, action);
	}
	is_busy = false;
}
