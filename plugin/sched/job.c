/* A job's states, and what it takes part in while it is in each. */
#include "plugin/sched/job.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/line.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/victim.h"

#define TO(state) (1U << (state))

/* A job passes through JOB_NEW whenever the host tells of it anew. */
static const unsigned transitions[] = {
	[JOB_NEW] = TO(JOB_NEW) | TO(JOB_INELIGIBLE) | TO(JOB_DELAYED) |
		    TO(JOB_QUEUED) | TO(JOB_RUNNING) | TO(JOB_GONE),
	[JOB_INELIGIBLE] = TO(JOB_NEW) | TO(JOB_GONE),
	[JOB_DELAYED] = TO(JOB_NEW) | TO(JOB_INELIGIBLE) | TO(JOB_GONE),
	[JOB_QUEUED] = TO(JOB_NEW) | TO(JOB_INELIGIBLE) | TO(JOB_EXPECTED) |
		       TO(JOB_GONE),
	[JOB_EXPECTED] = TO(JOB_NEW) | TO(JOB_INELIGIBLE) | TO(JOB_QUEUED) |
			 TO(JOB_GONE),
	[JOB_RUNNING] = TO(JOB_NEW) | TO(JOB_GONE),
	[JOB_GONE] = 0,
};

job_t *job_obtain(sched_t *sched, uint32_t id)
{
	job_t *job = job_by_id(sched, id);

	if (!job) {
		SCLASS_NEW(job, 1);
		job->entry.key = job->id = id;
		table_add(&sched->jobs, &job->entry);
	}
	job->scanned_in = sched->scans;
	return job;
}

/* With `sign` 1 it takes its resources, and with -1 it gives them back. */
static void count_run(sched_t *sched, const run_t *run, int sign)
{
	for (int i = 0; i < run->facts.portion_count; i++) {
		const sclass_portion_t *portion = &run->facts.portions[i];
		node_t *node = &sched->nodes[portion->node];

		node->portions_held += sign;
		if (portion->resource.name == SCLASS_GPUS)
			node->idle_gpus -= sign * portion->count;
	}
	if (!run->queue)
		return;
	quota_count_run(run, sign, 0);
	run->queue->reporting[run->facts.class] +=
		sign * run->facts.reports_saves;
	run->queue->stoppable[run->facts.class] +=
		sign * run->facts.is_stoppable;
}

static void begin_run(sched_t *sched, job_t *job)
{
	job->run->index = sched->running.count;
	SCLASS_APPEND(sched->running, job);
	count_run(sched, job->run, 1);
	note_change(sched, CHANGE_USAGE);
}

static void end_run(sched_t *sched, job_t *job)
{
	job_t *last = sched->running.items[--sched->running.count];

	victim_set_state(sched, job, VICTIM_NONE);
	count_run(sched, job->run, -1);
	sched->running.items[job->run->index] = last;
	last->run->index = job->run->index;
	free((void *) job->run->facts.portions);
	free(job->run);
	job->run = NULL;
	note_change(sched, CHANGE_RELEASE);
}

static void forget_room(sched_t *sched, job_t *job)
{
	if (!job->room)
		return;
	INVARIANT(job->state != JOB_EXPECTED);
	REMOVE_ITEM(sched->with_room, job);
	free(job->room->nodes);
	free(job->room->uncontested);
	free(job->room);
	job->room = NULL;
}

static void set_eligible(sched_t *sched, job_t *job, bool is_eligible)
{
	for (int i = 0; i < job->record_count; i++)
		(is_eligible ? eq_class_join :
			       eq_class_leave)(sched, &job->records[i]);
	if (!is_eligible)
		forget_room(sched, job);
}

static void set_delayed(job_t *job, bool is_delayed)
{
	for (record_t *record = job->records;
	     record < job->records + job->record_count; record++) {
		if (is_delayed)
			SCLASS_APPEND(record->line->delayed, record);
		else
			REMOVE_ITEM(record->line->delayed, record);
	}
}

static void set_pending(sched_t *sched, job_t *job, bool is_pending)
{
	sched->pending_count += is_pending ? 1 : -1;
	for (int i = 0; i < job->record_count; i++)
		(is_pending ? line_insert : line_remove)(sched,
							 &job->records[i]);
	if (is_pending)
		return;
	free(job->records);
	job->records = NULL;
	job->record_count = 0;
}

void job_set_state(sched_t *sched, job_t *job, job_state_t state)
{
	job_state_t before = job->state;
	bool was_pending = job_is_pending(job);
	bool was_eligible = job_is_eligible(job);

	INVARIANT(transitions[job->state] & TO(state));
	INVARIANT(state != JOB_EXPECTED || job->room);
	job->state = state;
	if (job_is_pending(job) && !was_pending)
		set_pending(sched, job, true);
	if (job_is_eligible(job) != was_eligible)
		set_eligible(sched, job, job_is_eligible(job));
	if (state == JOB_DELAYED || before == JOB_DELAYED)
		set_delayed(job, state == JOB_DELAYED);
	if (!job_is_pending(job) && was_pending)
		set_pending(sched, job, false);
	if (before == JOB_RUNNING)
		end_run(sched, job);
	if (state == JOB_RUNNING)
		begin_run(sched, job);
	if (job->claim && (state == JOB_INELIGIBLE || state == JOB_GONE))
		claim_end(sched, job->claim, CLAIM_NOT_WAITING);
	if (state != JOB_GONE)
		return;
	table_remove(&sched->jobs, &job->entry);
	free(job);
}

void job_lose_room(sched_t *sched, job_t *job)
{
	if (job->state == JOB_EXPECTED)
		job_set_state(sched, job, JOB_QUEUED);
	forget_room(sched, job);
}

bool job_verify(sched_t *sched, job_t *job)
{
	sclass_why_t own_reason;

	if (!job_is_eligible(job))
		return false;
	if (sched->budget.effort == EFFORT_NONE ||
	    !(own_reason = ASK_HOST(sched, own_reason, job->id)) ||
	    own_reason == job->own_reason)
		return true;
	job->own_reason = own_reason;
	job->version = 0;
	job->eligible_time = 0;
	job_set_state(sched, job, JOB_INELIGIBLE);
	return false;
}

record_t *job_record_in(const job_t *job, const queue_t *queue)
{
	for (int i = 0; job && i < job->record_count; i++)
		if (job->records[i].line->queue == queue)
			return &job->records[i];
	return NULL;
}

bool job_runs_on(const job_t *job, const nodeset_t *nodes)
{
	for (int i = 0; i < job->run->facts.portion_count; i++)
		if (nodeset_has(nodes, job->run->facts.portions[i].node))
			return true;
	return false;
}

void jobs_destroy(sched_t *sched)
{
	/* From the back of each line, where nothing has to move up. */
	FOR_EACH (line_t, lines, sched->lines)
		for (line_t *line = lines; line < lines + SCLASS_CLASS_COUNT;
		     line++)
			while (line->records.count)
				job_set_state(sched, line_last(line)->job,
					      JOB_GONE);
	while (sched->running.count)
		job_set_state(sched, sched->running.items[0], JOB_GONE);
}
