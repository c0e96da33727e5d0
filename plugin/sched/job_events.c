/* What the host tells of jobs, and when they lose their place (O2). */
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/expectation.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/nodes.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/reason.h"
#include "plugin/sched/relief.h"
#include "plugin/sched/victim.h"

static void store_since(sched_t *sched, uint32_t job_id, int64_t since)
{
	emit(sched, (sclass_action_t){ .kind = SCLASS_STORE_SINCE,
				       .job.job_id = job_id,
				       .since = since });
}

/* Else a job could be parked, to come back ahead of those that have waited. */
static bool was_parked(sched_t *sched, const job_t *job)
{
	for (int i = 0; i < job->record_count; i++)
		if (record_is_waiting(sched, &job->records[i]))
			return false;
	return job_is_pending(job);
}

/* A start time keeps a place that the job has: it may be a requeue's delay. */
static int64_t since_of(sched_t *sched, const job_t *job,
			const sclass_pending_t *pending)
{
	int64_t since = pending->place.since;

	if (pending->place.class != SCLASS_HIGH ||
	    pending->own_reason == SCLASS_WHY_HELD ||
	    pending->own_reason == SCLASS_WHY_DEPENDENCY)
		return 0;
	if (pending->change == SCLASS_CHANGED_REQUEST ||
	    (pending->change == SCLASS_CHANGED_TERMS && was_parked(sched, job)))
		since = 0;
	return since || pending->own_reason == SCLASS_WHY_BEGIN_TIME ?
		       since :
		       pending->eligible_at;
}

static bool has_same_lines(const job_t *job, const sclass_pending_t *pending)
{
	for (int i = 0; i < MIN(job->record_count, pending->queue_count); i++)
		if (job->records[i].line->queue->index != pending->queues[i] ||
		    job->records[i].line->reservation != pending->reservation)
			return false;
	return job->record_count == pending->queue_count;
}

static bool is_as_known(const job_t *job, const sclass_pending_t *pending,
			const sclass_place_t *place)
{
	return has_same_lines(job, pending) &&
	       job->request == pending->request &&
	       job->time_limit == pending->time_limit &&
	       job->own_reason == pending->own_reason &&
	       (job->state == JOB_DELAYED) == pending->is_delayed &&
	       job->is_array == pending->is_array &&
	       job->place.class == place->class &&
	       job->place.was_preempted == place->was_preempted &&
	       job->place.promoted_at == place->promoted_at &&
	       !sclass_order_by_wait(&job->place, place);
}

static void enter(sched_t *sched, job_t *job, const sclass_pending_t *pending,
		  const sclass_place_t *place)
{
	job_set_state(sched, job, JOB_NEW);
	job->place = *place;
	job->priority = pending->priority;
	job->own_reason = pending->own_reason;
	job->reason = pending->reason;
	job->request = pending->request;
	job->time_limit = pending->time_limit;
	job->is_array = pending->is_array;
	job->names_nodes = pending->names_nodes;
	job->is_considered = false;
	job->record_count = pending->queue_count;
	SCLASS_NEW(job->records, job->record_count);
	for (int i = 0; i < job->record_count; i++) {
		sched->queues[pending->queues[i]].has_stored_claim |=
			job->reason.why == SCLASS_WHY_VICTIMS;
		job->records[i].job = job;
		job->records[i].line =
			line_obtain(sched, &sched->queues[pending->queues[i]],
				    pending->reservation, place->class);
	}
	INVARIANT(!pending->is_delayed ||
		  job->own_reason == SCLASS_WHY_BEGIN_TIME);
	if (pending->is_delayed)
		job_set_state(sched, job, JOB_DELAYED);
	else
		job_set_state(sched, job,
			      job->own_reason ? JOB_INELIGIBLE : JOB_QUEUED);
	if (job->claim)
		claim_reorder(sched, job->claim);
	if (!job->own_reason)
		sched->newest_class = MAX(sched->newest_class, place->class);
}

void sclass_sched_job_pending(sclass_sched_t *sched, int64_t now,
			      const sclass_pending_t *pending)
{
	job_t *job = job_obtain(sched, pending->job_id);
	sclass_place_t place = pending->place;
	bool keeps_claim;

	sched->now = now;
	place.since = since_of(sched, job, pending);
	keeps_claim = pending->change != SCLASS_CHANGED_REQUEST &&
		      place.class == job->place.class &&
		      place.since == job->place.since;
	if (place.since != pending->place.since)
		store_since(sched, job->id, place.since);
	if (pending->own_reason)
		job->eligible_time = 0;
	else if (!job->eligible_time || !keeps_claim)
		job->eligible_time = pending->eligible_at / SCLASS_SECOND;
	if (is_as_known(job, pending, &place))
		line_set_priority(job, pending->priority);
	else
		enter(sched, job, pending, &place);
	job->version = pending->version;
	job->is_noticed = false;
	if (job->claim && (!keeps_claim || !claim_record(job->claim)))
		claim_end(sched, job->claim, CLAIM_NOT_WAITING);
}

void sclass_sched_task_split(sclass_sched_t *sched, uint32_t array_id,
			     uint32_t task_id)
{
	job_t *array = job_by_id(sched, array_id);
	job_t *task = job_by_id(sched, task_id);

	if (!array || !array->claim || !task || !job_is_eligible(task))
		return;
	if (task != array && !task->claim &&
	    job_record_in(task, array->claim->footprint.queue)) {
		task->claim = array->claim;
		task->claim->job = task;
		array->claim = NULL;
	}
	task->reason.why = SCLASS_WHY_UNKNOWN;
	if (task->claim && task->claim->has_victims)
		reason_publish(sched, task);
}

static void end_overtaken_claims(sched_t *sched, const record_t *record,
				 const sclass_running_t *running)
{
	nodeset_t *nodes = portions_nodes(sched, running->portions,
					  running->portion_count);

	claims_end_overtaken(sched, record, nodes, true);
	free(nodes);
}

void sclass_sched_job_running(sclass_sched_t *sched, int64_t now,
			      const sclass_running_t *running)
{
	job_t *job = job_obtain(sched, running->job_id);
	queue_t *queue =
		running->queue < 0 ? NULL : &sched->queues[running->queue];
	bool was_stopped = job->run && job->run->victim == VICTIM_STOPPED;
	const job_t *pending = job->state == JOB_NEW && running->array_id ?
				       job_by_id(sched, running->array_id) :
				       job;
	const record_t *record = job_record_in(pending, queue);
	run_t *run = sclass_alloc(1, sizeof(*run));

	sched->now = now;
	expectation_note_start(sched, record, job->id);
	if (job->claim && !(running->is_partial && claim_is_firm(job->claim)))
		claim_end(sched, job->claim, CLAIM_USED);
	if (!job->run && sched->claims.count)
		end_overtaken_claims(sched, record, running);
	relief_forget_completing(sched, job->id);
	job_set_state(sched, job, JOB_NEW);
	job->eligible_time = 0;
	run->facts = *running;
	run->facts.portions =
		sclass_copy(running->portions, running->portion_count,
			    sizeof(*running->portions));
	run->queue = queue;
	run->quota = quota_in(queue, running->class);
	run->facts.reports_saves |= running->saved_at > 0;
	run->held = quota_held_by(run);
	job->run = run;
	job->version = running->version;
	job_set_state(sched, job, JOB_RUNNING);
	if (running->is_leaving)
		victim_set_state(sched, job, VICTIM_SIGNALLED);
	if (running->is_leaving && was_stopped)
		victim_set_state(sched, job, VICTIM_STOPPED);
}

void sclass_sched_job_saved(sclass_sched_t *sched, int64_t now, uint32_t job_id,
			    int64_t saved_at)
{
	const job_t *job = job_by_id(sched, job_id);
	run_t *run = job ? job->run : NULL;

	sched->now = now;
	if (!run)
		return;
	if (run->queue && !run->facts.reports_saves)
		run->queue->reporting[run->facts.class]++;
	run->facts.reports_saves = true;
	run->facts.saved_at = saved_at;
	sched->saves++;
}

void sclass_sched_job_ended(sclass_sched_t *sched, int64_t now, uint32_t job_id,
			    sclass_end_t end)
{
	job_t *job = job_by_id(sched, job_id);

	sched->now = now;
	if (!job)
		return;
	if (end == SCLASS_END_OWN && job->run &&
	    job->run->facts.class == SCLASS_HIGH)
		store_since(sched, job_id, 0);
	job_set_state(sched, job, JOB_GONE);
}

void sclass_sched_begin_scan(sclass_sched_t *sched)
{
	sched->scans++;
	sched->is_scanning = true;
	sched->edits_in_scan = 0;
}

bool sclass_sched_scan_job(sclass_sched_t *sched, uint32_t job_id,
			   uint64_t version, uint32_t priority)
{
	job_t *job = job_by_id(sched, job_id);

	if (!job || job->version != version)
		return false;
	job->scanned_in = sched->scans;
	line_set_priority(job, priority);
	return true;
}

void sclass_sched_end_scan(sclass_sched_t *sched, int64_t now)
{
	sched->now = now;
	TABLE_FOR_EACH (job_t, job, &sched->jobs)
		if (job->scanned_in != sched->scans)
			job_set_state(sched, job, JOB_GONE);
	sched->is_scanning = false;
}

uint64_t sclass_sched_version(const sclass_sched_t *sched, uint32_t job_id)
{
	const job_t *job = job_by_id(sched, job_id);

	return job ? job->version : 0;
}
