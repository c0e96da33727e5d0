/* Telling a victim that its grace has begun (P4). */
#include <signal.h>

#include "plugin/controller/compat/victim.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/victim/signals.h"
#include "plugin/controller/victim/terms.h"

static int is_launched_step(void *item, void *unused)
{
	const step_record_t *step = item;
	uint32_t id = step->step_id.step_id;

	(void) unused;
	return id != SLURM_BATCH_SCRIPT && id != SLURM_EXTERN_CONT &&
	       id != SLURM_PENDING_STEP;
}

static bool has_steps(const job_record_t *job)
{
	return compat_hides_steps(job) ||
	       list_find_first(job->step_list, is_launched_step, NULL);
}

static bool has_user_signal(const job_record_t *job)
{
	return job->warn_signal && !(job->warn_flags & WARN_SENT) &&
	       compat_sends_user_signal();
}

static bool signals_script(const job_record_t *job)
{
	return job->batch_flag && job->warn_flags & KILL_JOB_BATCH &&
	       has_user_signal(job);
}

bool signals_would_reach(job_record_t *leader)
{
	FOR_EACH_COMPONENT (job, leader)
		if (job_is_active(job) &&
		    (has_steps(job) || signals_script(job)))
			return true;
	return false;
}

/* With no step, none is signalled: one could start while the signal travels. */
void signals_send(job_record_t *job)
{
	uint64_t is_cron = job->bit_flags & CRON_JOB;

	/* Any signal to a scrontab job would disable its entry. */
	job->bit_flags &= ~is_cron;
	if (signals_script(job))
		send_job_warn_signal(job, true);
	if (has_steps(job)) {
		if (has_user_signal(job) &&
		    !(job->warn_flags & KILL_JOB_BATCH)) {
			send_job_warn_signal(job, true);
		} else {
			(void) job_signal(job, SIGCONT, 0, 0, false);
			(void) job_signal(job, SIGTERM, 0, 0, false);
		}
	}
	job->bit_flags |= is_cron;
}

static const char *describe_fate(const job_record_t *job, bool is_signalled)
{
	if (!victim_runs_again(job))
		return "will not run again";
	return is_signalled ? "will run again" :
			      "will run again unless it finishes by then";
}

void signals_send_notice(job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);
	char *line = xstrdup_printf(
		"sclass: this job is preempted by job %u. It has %ld s left, and %s.",
		facts.preempted_by,
		(long) MAX(job->end_time - job->preempt_time, 0),
		describe_fate(job, !facts.grace.unsignalled));

	(void) srun_user_message(job, line);
	xfree(line);
}
