/* What happens to a victim, from its signal to its requeue (P4, A3). */
#include <inttypes.h>

#include "plugin/controller/victim/victim.h"
#include "plugin/controller/compat/victim.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/run.h"
#include "plugin/controller/victim/array.h"
#include "plugin/controller/victim/mail.h"
#include "plugin/controller/victim/signals.h"
#include "plugin/controller/victim/successor.h"

/* While a victim is stopped with no grace: where its work lost is added. */
static int64_t *lost_at_once;

/* With its grace over, Slurm requeues the job or else kills it. */
static void stop(job_record_t *leader, job_record_t *preemptor)
{
	/* A job with no time left would only fail at what its signal starts. */
	preempt_send_user_signal = false;
	(void) slurm_job_preempt(leader, preemptor, victim_mode(leader), true);
}

static void record_decision(job_record_t *job, const job_record_t *preemptor,
			    bool is_unsignalled)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	facts.preempted_by = preemptor->job_id;
	facts.preemptions += facts.preemptions < UINT32_MAX;
	facts.preempted_at = time(NULL);
	facts.started_at = job_run(job).start;
	facts.grace.mode = victim_mode(job);
	facts.grace.unsignalled = is_unsignalled;
	facts.grace.mail |= mail_withhold(job);
	job_set_facts(job, &facts);
	/* As Slurm does since 23.02; it would kill the job and its entry. */
	if (job->bit_flags & CRON_JOB)
		job->details->requeue = 1;
}

static void start_clock(job_record_t *job, job_record_t *preemptor, time_t now)
{
	time_t grace = job_borrow_from_resv_check(job, preemptor) ?
			       job->warn_time :
			       victim_grace(job);

	job->preempt_time = now;
	job->end_time = MIN(job->end_time, now + grace);
}

/* Its first component that has time left, if any has. */
static job_record_t *find_in_grace(job_record_t *leader, time_t now)
{
	FOR_EACH_COMPONENT (job, leader)
		if (job_is_active(job) && job->end_time > now)
			return job;
	return NULL;
}

bool victim_begin_grace(job_record_t *leader, job_record_t *preemptor,
			int64_t *lost)
{
	bool is_signalled = signals_would_reach(leader);
	time_t now = time(NULL);
	job_record_t *first;

	FOR_EACH_COMPONENT (job, leader) {
		if (job_is_active(job))
			record_decision(job, preemptor, !is_signalled);
		start_clock(job, preemptor, now);
	}
	array_note_grace(leader, is_signalled && victim_runs_again(leader));
	if (!(first = find_in_grace(leader, now))) {
		lost_at_once = lost;
		stop(leader, preemptor);
		lost_at_once = NULL;
		return job_first_active(leader);
	}
	/* Before the signal, on which the job may be gone at once. */
	signals_send_notice(first);
	FOR_EACH_COMPONENT (job, leader) {
		if (is_signalled && job_is_active(job)) {
			compat_expect_exit(job);
			signals_send(job);
		}
	}
	return true;
}

void victim_end_grace(job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	stop(job_leader(job), find_job_record(facts.preempted_by));
	schedule_job_save();
}

/* Slurm says TIMEOUT of a job that exits with 0 after its grace. */
static bool has_exited(const job_record_t *job)
{
	return IS_JOB_COMPLETE(job) || IS_JOB_FAILED(job) ||
	       IS_JOB_TIMEOUT(job) || IS_JOB_OOM(job);
}

static void set_base_state(job_record_t *job, uint32_t base)
{
	compat_set_state(job, base | (job->job_state & JOB_STATE_FLAGS));
}

/* Nothing made it exit, so it was not preempted after all. */
static void let_finish(job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	if (facts.preemptions && !--facts.preemptions) {
		facts.preempted_by = 0;
		facts.preempted_at = facts.started_at = 0;
	}
	job_set_facts(job, &facts);
	if (!IS_JOB_TIMEOUT(job))
		return;
	set_base_state(job, JOB_COMPLETE);
	job->state_reason = WAIT_NO_REASON;
	array_recount(job);
}

/* Its exit was an answer to the signal, whatever the status. */
static void preempt_exited(job_record_t *job)
{
	if (!victim_runs_again(job) || !compat_requeue_exited(job))
		set_base_state(job, JOB_PREEMPTED);
	array_recount(job);
}

/* Overwrites the run's row, which Slurm has just sent. */
static void account_for_run(job_record_t *job)
{
	uint32_t state = job->job_state;

	/* Even if the job asked for the requeue itself. */
	if (IS_JOB_PENDING(job))
		compat_set_state(job, JOB_PREEMPTED);
	/* With none, the row would keep the old one. */
	if (!job->admin_comment)
		job->admin_comment = xstrdup("");
	jobacct_storage_g_job_complete(acct_db_conn, job);
	compat_set_state(job, state);
}

static void forget_grace(job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	facts.grace = (sclass_grace_t){ 0 };
	job_set_facts(job, &facts);
	successor_forget(job);
}

static bool was_preempted(const job_record_t *job)
{
	return IS_JOB_PENDING(job) ||
	       (job->job_state & JOB_STATE_BASE) == JOB_PREEMPTED;
}

/* Only now is it known how long it went on, and whether it saved. */
static void count_lost_work(const job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	if (lost_at_once)
		*lost_at_once += job_unsaved_work(job);
	else
		info("sclass: JobId=%u has left for JobId=%u after %" PRId64
		     " s of grace: %" PRId64 " GPU-seconds of work lost",
		     job->job_id, facts.preempted_by,
		     job->end_time - facts.preempted_at, job_unsaved_work(job));
}

void victim_note_late_save(job_record_t *job, int64_t lost_before)
{
	if (!was_preempted(job))
		return;
	account_for_run(job);
	info("sclass: JobId=%u saved as it left: %" PRId64
	     " GPU-seconds of work lost, not %" PRId64,
	     job->job_id, job_unsaved_work(job), lost_before);
}

static void end_victim(job_record_t *job)
{
	sclass_grace_t grace = sclass_facts_read(job->admin_comment).grace;

	compat_forgive_exit(job);
	if (has_exited(job) && grace.unsignalled)
		let_finish(job);
	else if (has_exited(job))
		preempt_exited(job);
	forget_grace(job);
	account_for_run(job);
	if (was_preempted(job))
		count_lost_work(job);
	mail_release(job, grace.mail);
}

void victim_note_end(job_record_t *job, bool is_loading)
{
	/* As it loads its state, Slurm ends each completing job once more. */
	if (job->preempt_time &&
	    (!is_loading || sclass_facts_read(job->admin_comment).grace.mode))
		end_victim(job);
	array_note_end(job);
}
