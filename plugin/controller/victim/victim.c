/* What happens to a victim, from its signal to its requeue (P4, A3). */
#include "plugin/controller/victim/victim.h"
#include "plugin/controller/compat/victim.h"
#include "plugin/controller/records/jobs.h"

void victim_begin_grace(job_record_t *leader, job_record_t *preemptor)
{
	/* First, since accounting gets the comment as the run ends. */
	FOR_EACH_COMPONENT (job, leader) {
		sclass_facts_t facts = sclass_facts_read(job->admin_comment);

		facts.preempted_by = preemptor->job_id;
		facts.preemptions += facts.preemptions < UINT32_MAX;
		facts.preempted_at = time(NULL);
		job_set_facts(job, &facts);
	}
	compat_preempt(leader, preemptor);
}

void victim_end_grace(job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	compat_preempt(job, find_job_record(facts.preempted_by));
	schedule_job_save();
}

void victim_note_end(job_record_t *job)
{
	if (job->preempt_time)
		compat_finish_preemption(job);
}
