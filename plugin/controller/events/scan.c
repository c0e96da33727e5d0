/* The one walk over all jobs, which finds what no hook has told of. */
#include "plugin/controller/events/scan.h"
#include "plugin/controller/actions/actions.h"
#include "plugin/controller/answers/eligibility.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/events/nodes.h"
#include "plugin/controller/events/pending.h"
#include "plugin/controller/events/running.h"
#include "plugin/controller/gate/timetable.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/resources.h"

/* Slurm changes requests without a hook, so each is read once in so many scans.
 */
#define REREAD_EVERY 16

typedef struct {
	sclass_sched_t *sched;
	scan_kind_t kind;
	bitstr_t *of_classless;
	const part_record_t *last_part;
} scan_t;

static nodeset_t *of_classless;
static uint32_t number;

/* For a job from before sclass: the end of the second that Slurm recorded. */
static int64_t eligible_time(const scan_t *scan, const job_record_t *job)
{
	int64_t now = clock_stamp();
	time_t begin = job->details->begin_time;

	return scan->kind != SCAN_ROUTINE && begin ?
		       MIN((begin + 1) * SECOND - 1, now) :
		       now;
}

static int add_classless(void *item, void *arg)
{
	const part_record_t *part = item;
	scan_t *scan = arg;

	if (part && part->node_bitmap && part != scan->last_part)
		bit_or(scan->of_classless, part->node_bitmap);
	scan->last_part = part;
	return 0;
}

static void scan_pending(scan_t *scan, job_record_t *job)
{
	sclass_why_t own_reason = job_own_reason(job);
	bool is_due = scan->kind != SCAN_ROUTINE ||
		      (job->job_id + number) % REREAD_EVERY == 0;
	bool is_known = sclass_sched_scan_job(scan->sched, job->job_id,
					      pending_version(job, own_reason),
					      job->priority);
	bool has_class = (is_known && !is_due) || pending_has_class(job);

	if (is_due || (!is_known && has_class))
		pending_tell(scan->sched, job,
			     &(news_t){ own_reason, SCLASS_UNCHANGED,
					eligible_time(scan, job), false });
	if (has_class || own_reason)
		return;
	if (job->part_ptr_list)
		list_for_each(job->part_ptr_list, add_classless, scan);
	else
		add_classless(job->part_ptr, scan);
}

static int scan_job(void *item, void *arg)
{
	job_record_t *job = item, *leader;
	scan_t *scan = arg;

	if (job_is_half_requeued(job))
		batch_requeue_fini(job);
	if (scan->kind == SCAN_FIRST && IS_JOB_COMPLETING(job) &&
	    !job_first_active(job_leader(job))) {
		running_tell_completing(scan->sched, job);
		if (job->preempt_time)
			nodes_note_victim_end(job);
	}
	if (job_is_pending_leader(job) && !job_first_active(job)) {
		scan_pending(scan, job);
	} else if (job_is_active(job) &&
		   job == job_first_active(leader = job_leader(job)) &&
		   (!sclass_sched_scan_job(scan->sched, leader->job_id,
					   running_version(leader), 0) ||
		    scan->kind == SCAN_QUEUES)) {
		running_tell(scan->sched, leader);
		timetable_forget();
	}
	return 0;
}

void scan_jobs(sclass_sched_t *sched, scan_kind_t kind)
{
	scan_t scan = { sched, kind, bit_alloc(node_record_count), NULL };

	number++;
	sclass_sched_begin_scan(sched);
	arrivals_flush(sched);
	list_for_each(job_list, scan_job, &scan);
	sclass_sched_end_scan(sched, clock_now());
	actions_carry_out(sched);
	free(of_classless);
	of_classless = nodeset_from_bitmap(scan.of_classless);
	FREE_NULL_BITMAP(scan.of_classless);
}

const nodeset_t *scan_nodes_of_classless(void)
{
	return of_classless;
}
