/* A job's present or last run, as the accounting has it. */
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/records/run.h"

sclass_span_t job_run(const job_record_t *job)
{
	bool goes_on = IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job);
	/* A job that changes its size gets a new row. */
	time_t start = MAX(job->start_time, job->resize_time);

	/* Backfill clears the start of a job that is still being requeued. */
	if (IS_JOB_PENDING(job) && job->preempt_time)
		start = sclass_facts_read(job->admin_comment).started_at;
	return (sclass_span_t){
		.start = start,
		.end = goes_on ? time(NULL) : job->end_time,
		.suspended = job->tot_sus_time,
	};
}

/* From the text, which outlasts the allocation and needs no lock on TRES. */
static int64_t accounted_gpus(const job_record_t *job)
{
	static const char key[] = "gres/gpu=";
	const char *found = xstrstr(job->tres_fmt_alloc_str, key);
	char *unit;
	int64_t count;

	if (!found)
		return 0;
	count = strtoll(found + strlen(key), &unit, 10);
	return *unit == 'K' ? 1024 * count : count;
}

int64_t job_unsaved_work(const job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	return accounted_gpus(job) *
	       sclass_unsaved_seconds(&facts.save, job_run(job));
}
