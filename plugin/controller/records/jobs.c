/* Reading job records, and writing sclass's notes into them. */
#include <stdlib.h>

#include "plugin/controller/records/jobs.h"

job_record_t *job_leader(job_record_t *job)
{
	job_record_t *leader =
		job->het_job_id ? find_job_record(job->het_job_id) : NULL;

	return leader ? leader : job;
}

/* By id, since a caller of ours may hold the lock of het_job_list. */
job_record_t *job_component(job_record_t *leader, int index)
{
	job_record_t *job;

	if (!index)
		return leader;
	if (leader->het_job_id != leader->job_id)
		return NULL;
	job = find_job_record(leader->job_id + index);
	return job && job->het_job_id == leader->job_id ? job : NULL;
}

job_record_t *job_next_component(job_record_t *leader, const job_record_t *job)
{
	return job_component(leader, (int) (job->job_id - leader->job_id) + 1);
}

bool job_is_active(const job_record_t *job)
{
	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) &&
	       job->node_bitmap && job->job_resrcs &&
	       job->job_resrcs->node_bitmap;
}

bool job_is_leaving(const job_record_t *job)
{
	return job->preempt_time && job_is_active(job);
}

bool job_is_half_requeued(const job_record_t *job)
{
	return job->preempt_time && job->batch_flag && IS_JOB_PENDING(job) &&
	       !IS_JOB_COMPLETING(job);
}

bool job_is_array(const job_record_t *job)
{
	return job->array_recs && job->array_recs->task_id_bitmap;
}

const char *job_reservation(const job_record_t *job)
{
	return job->bit_flags & JOB_MAGNETIC ? NULL : job->resv_name;
}

job_record_t *job_first_active(job_record_t *leader)
{
	FOR_EACH_COMPONENT (job, leader)
		if (job_is_active(job))
			return job;
	return NULL;
}

bool job_is_pending_leader(const job_record_t *job)
{
	return job && IS_JOB_PENDING(job) && !IS_JOB_REVOKED(job) &&
	       job->details &&
	       (!job->het_job_id || job->het_job_id == job->job_id);
}

/* Takes `text` over. Where it is NULL, memory ran out and the old one stays. */
static bool replace_comment(char **comment, char *text)
{
	bool differs = text && xstrcmp(text, *comment ? *comment : "");

	if (differs) {
		xfree(*comment);
		*comment = *text ? xstrdup(text) : NULL;
	}
	free(text);
	return differs;
}

static bool replace_facts(job_record_t *job, const sclass_facts_t *facts)
{
	return replace_comment(&job->admin_comment,
			       sclass_facts_write(job->admin_comment, facts));
}

void job_set_facts(job_record_t *job, const sclass_facts_t *facts)
{
	if (!replace_facts(job, facts))
		return;
	last_job_update = time(NULL);
	schedule_job_save();
}

void job_put_facts(job_record_t *job, const sclass_facts_t *facts)
{
	(void) replace_facts(job, facts);
}

void job_set_reason(job_record_t *job, const sclass_reason_t *reason)
{
	if ((reason->why || job->system_comment) &&
	    replace_comment(&job->system_comment,
			    sclass_reason_write(job->system_comment, reason)))
		last_job_update = time(NULL);
}
