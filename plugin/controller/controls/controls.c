/* The operators' controls, as they bear on Slurm's records (C1-C3). */
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/scheduler.h"

sclass_run_t controls_run_of(const job_record_t *job)
{
	const job_record_t *leader = job_leader((job_record_t *) job);
	bool is_task = leader->array_job_id && !job_is_array(leader);

	return (sclass_run_t){
		.job = leader->array_job_id ? leader->array_job_id :
					      leader->job_id,
		.task = is_task ? leader->array_task_id : SCLASS_ANY_TASK,
		.restarts = leader->restart_cnt,
		.owner = leader->user_id,
	};
}

static const sclass_mark_t *mark_of(const job_record_t *job,
				    sclass_mark_kind_t kind)
{
	const sclass_controls_t *controls = store_controls();

	return controls->mark_count ?
		       sclass_controls_mark(controls, kind,
					    controls_run_of(job)) :
		       NULL;
}

bool controls_pause(const char *queue)
{
	return sclass_controls_pause(store_controls(), queue);
}

bool controls_protect(const job_record_t *job)
{
	return mark_of(job, SCLASS_PROTECTION);
}

int64_t controls_promoted_at(const job_record_t *job)
{
	const sclass_mark_t *mark = mark_of(job, SCLASS_PROMOTION);

	return mark ? mark->at : 0;
}

static bool is_past(const sclass_mark_t *mark, void *unused)
{
	const sclass_run_t *run = &mark->run;
	bool is_task = run->task != SCLASS_ANY_TASK;
	job_record_t *job =
		find_job_array_rec(run->job, is_task ? run->task : NO_VAL);

	(void) unused;
	if (!job || job->user_id != run->owner)
		return true;
	/* Tasks that are split off the array's record still share its mark. */
	if (!is_task && job->array_job_id)
		return !test_job_array_pending(run->job);
	if (job->restart_cnt != run->restarts)
		return true;
	return mark->kind == SCLASS_PROMOTION ? !IS_JOB_PENDING(job) :
						!job_first_active(job);
}

void controls_sweep(void)
{
	const sclass_controls_t *controls = store_controls();

	for (int i = 0; i < controls->mark_count; i++) {
		if (is_past(&controls->marks[i], NULL)) {
			(void) sclass_controls_remove(store_change(), is_past,
						      NULL);
			return;
		}
	}
}

static bool is_promotion_of(const sclass_mark_t *mark, void *arg)
{
	const sclass_run_t *run = arg;

	return mark->kind == SCLASS_PROMOTION && mark->run.job == run->job &&
	       (mark->run.task == run->task ||
		mark->run.task == SCLASS_ANY_TASK);
}

void controls_note_change(const job_record_t *leader)
{
	sclass_run_t run = controls_run_of(leader);

	if (!controls_promoted_at(leader))
		return;
	info("sclass: the promotion of %pJ ends: its class, queue or size was changed",
	     leader);
	(void) sclass_controls_remove(store_change(), is_promotion_of, &run);
	scheduler_request_scan();
}
