/* An array's exit status, by which afterok and afternotok judge it (P4). */
#include <signal.h>

#include "plugin/controller/records/jobs.h"
#include "plugin/controller/victim/array.h"

static job_record_t *find_array(const job_record_t *task)
{
	job_record_t *array =
		task->array_job_id ? find_job_record(task->array_job_id) : NULL;

	return array && array->array_recs ? array : NULL;
}

static void remember_status(job_record_t *array)
{
	sclass_facts_t facts = sclass_facts_read(array->admin_comment);

	if (facts.array_status == array->array_recs->max_exit_code)
		return;
	facts.array_status = array->array_recs->max_exit_code;
	job_set_facts(array, &facts);
}

void array_note_grace(const job_record_t *task, bool may_exit)
{
	job_record_t *array = find_array(task);

	if (!array)
		return;
	if (may_exit)
		array->array_recs->array_flags |= ARRAY_TASK_REQUEUED;
	remember_status(array);
}

void array_recount(const job_record_t *task)
{
	job_record_t *array = find_array(task);
	job_array_struct_t *counts;
	uint32_t status = 0;

	if (!array)
		return;
	/* To Slurm, a task that is cut short has been killed. */
	if (!IS_JOB_PENDING(task) && !IS_JOB_COMPLETE(task))
		status = task->exit_code ? task->exit_code : SIGKILL;
	counts = array->array_recs;
	counts->max_exit_code = MAX(
		status, sclass_facts_read(array->admin_comment).array_status);
	counts->min_exit_code =
		MIN(counts->min_exit_code, counts->max_exit_code);
	remember_status(array);
}

void array_note_end(const job_record_t *task)
{
	job_record_t *array = find_array(task);

	/* Other arrays have no task whose end could be taken back. */
	if (array && array->array_recs->array_flags & ARRAY_TASK_REQUEUED)
		remember_status(array);
}
