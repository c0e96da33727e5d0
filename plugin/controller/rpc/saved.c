/* "saved JOBID AGE": the job finished a save AGE seconds ago (V6). */
#include <inttypes.h>
#include <string.h>

#include "plugin/controller/events/saves.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/rpc/rpc.h"

static const slurmctld_lock_t locks = {
	.conf = READ_LOCK,
	.job = WRITE_LOCK,
	.node = READ_LOCK,
	.part = READ_LOCK,
};

typedef struct {
	uint32_t job_id, task_id, age;
} report_t;

/* JOBID is "12" or "12_3". */
static bool read_report(const rpc_call_t *call, report_t *report)
{
	char *id, *task;
	bool is_valid;

	if (call->argc != 2)
		return false;
	task = id = xstrdup(call->argv[0]);
	strsep(&task, "_");
	report->task_id = NO_VAL;
	is_valid = rpc_read_number(id, &report->job_id) &&
		   (!task || rpc_read_number(task, &report->task_id)) &&
		   rpc_read_number(call->argv[1], &report->age);
	xfree(id);
	return is_valid;
}

static sclass_outcome_t take(rpc_call_t *call, const report_t *report)
{
	job_record_t *job =
		report->task_id == NO_VAL ?
			find_job_record(report->job_id) :
			find_job_array_rec(report->job_id, report->task_id);

	if (!job)
		return rpc_answer(call, SCLASS_NOT_FOUND, "no job %s",
				  call->argv[0]);
	if (job->user_id != call->uid && !validate_operator(call->uid))
		return rpc_answer(
			call, SCLASS_DENIED,
			"only its owner or an operator can report a save of job %s",
			call->argv[0]);
	if (!job_first_active(job_leader(job)) && !IS_JOB_COMPLETING(job))
		return rpc_answer(call, SCLASS_FAILED, "job %s is not running",
				  call->argv[0]);
	return rpc_answer(
		call, SCLASS_DONE, "%" PRId64,
		saves_note(job_leader(job), time(NULL) - report->age));
}

sclass_outcome_t rpc_saved(rpc_call_t *call)
{
	sclass_outcome_t outcome;
	report_t report;

	if (!read_report(call, &report))
		return rpc_answer(
			call, SCLASS_INVALID,
			"a save takes a job's id and an age in seconds");
	lock_slurmctld(locks);
	outcome = take(call, &report);
	unlock_slurmctld(locks);
	return outcome;
}
