/* The mail about the end of a victim's run. */
#include "plugin/controller/victim/mail.h"
#include "plugin/controller/compat/victim.h"

uint16_t mail_withhold(job_record_t *job)
{
	uint16_t types = job->mail_type &
			 (MAIL_JOB_END | MAIL_JOB_FAIL | MAIL_JOB_REQUEUE);

	job->mail_type &= ~types;
	return types;
}

/* The name is the only part of the subject that is free text. */
static void send_requeue(job_record_t *job)
{
	uint32_t state = job->job_state;
	char *name = job->name;

	job->name = xstrdup_printf("%s Preempted and", name);
	compat_set_state(job, JOB_PREEMPTED);
	mail_job_info(job, MAIL_JOB_REQUEUE);
	compat_set_state(job, state);
	xfree(job->name);
	job->name = name;
}

static void send_end(job_record_t *job, uint16_t types, bool has_failed)
{
	if (has_failed && types & MAIL_JOB_FAIL)
		mail_job_info(job, MAIL_JOB_FAIL);
	else if (types & MAIL_JOB_END)
		mail_job_info(job, MAIL_JOB_END);
}

/* One mail for the whole array, which its last task sends. */
static void send_summary(job_record_t *task, uint16_t types)
{
	const job_record_t *array = find_job_record(task->array_job_id);

	if (array && array->array_recs &&
	    test_job_array_finished(task->array_job_id))
		send_end(task, types, array->array_recs->max_exit_code);
}

void mail_release(job_record_t *job, uint16_t types)
{
	job->mail_type |= types;
	if (!types)
		return;
	if (job->array_task_id != NO_VAL &&
	    !(job->mail_type & MAIL_ARRAY_TASKS))
		send_summary(job, types);
	else if (!IS_JOB_PENDING(job))
		send_end(job, types, !IS_JOB_COMPLETE(job));
	else if (types & (MAIL_JOB_END | MAIL_JOB_REQUEUE))
		send_requeue(job);
}
