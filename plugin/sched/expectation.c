/* The safety net (O7), for whatever the host knows and has not told. */
#include "plugin/sched/expectation.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/job.h"
#include "plugin/sched/reason.h"

/* A job is overdue after so many seconds and passes, or else after TIMEOUT. */
#define ALLOWANCE 5
#define PASSES 2
#define BACKFILL_ALLOWANCE 20 /* it skips passes, and may delay a job */
#define TIMEOUT 600

/* Seconds for which the host may choose among all of the job's nodes. */
#define FREE_CHOICE 2

/* Seconds for which it is set aside. They double with each failure. */
#define BACK_OFF 10
#define BACK_OFF_AFTER_VICTIMS 120
#define LONGEST_BACK_OFF 3600

static void restart_timer(const sched_t *sched, room_t *room)
{
	room->expected_since = now_seconds(sched);
	room->main_passes = sched->cycle.main_passes;
	room->backfill_passes = sched->cycle.backfill_passes;
}

static void remind_host(sched_t *sched, const job_t *job,
			const footprint_t *footprint)
{
	room_t *room = job->room;
	int64_t now = now_seconds(sched);
	sclass_action_t start = {
		.kind = SCLASS_START,
		.job = footprint_booking(footprint, job).attempt,
	};

	if (now < room->wake_at)
		return;
	/* Ever more rarely where the host may have its reasons. */
	room->wake_at = now + 1 + (room->uncontested ? 0 : now - room->since);
	sched->owes_wake = true;
	if (!room->uncontested && !job->claim)
		return;
	SCLASS_NEW(start.nodes, footprint->count + 1);
	for (int i = 0; i < footprint->count; i++)
		start.nodes[i] = nodeset_copy(footprint->shares[i].nodes);
	emit(sched, start);
}

void expectation_note_room(sched_t *sched, job_t *job,
			   const footprint_t *footprint,
			   const nodeset_t *uncontested)
{
	job_state_t state = uncontested ? JOB_EXPECTED : JOB_QUEUED;
	room_t *room;

	if (!job->room) {
		SCLASS_NEW(job->room, 1);
		job->room->since = now_seconds(sched);
		SCLASS_APPEND(sched->with_room, job);
	}
	room = job->room;
	free(room->nodes);
	free(room->uncontested);
	room->queue = footprint->queue;
	room->nodes = nodeset_copy(footprint->nodes);
	room->uncontested = uncontested ? nodeset_copy(uncontested) : NULL;
	room->needs_backfill = footprint->way.needs_backfill;
	room->cycle = sched->cycles;
	if (job->state != state) {
		job_set_state(sched, job, state);
		restart_timer(sched, room);
		room->wake_at = 0;
	}
	trace(sched, "JobId=%u has room%s", job->id,
	      uncontested ? ", and is expected to start" : "");
	remind_host(sched, job, footprint);
}

void expectation_narrow(const sched_t *sched, const record_t *record,
			nodeset_t *nodes)
{
	const job_t *job = record->job;

	if (job->state == JOB_EXPECTED &&
	    job->room->queue == record->line->queue &&
	    now_seconds(sched) - job->room->expected_since >= FREE_CHOICE)
		nodeset_keep(nodes, job->room->nodes);
}

static bool is_overdue(const sched_t *sched, const job_t *job)
{
	const room_t *room = job->room;
	int64_t seconds = now_seconds(sched) - room->expected_since;
	uint64_t passes = sched->cycle.main_passes - room->main_passes;
	int64_t allowance = ALLOWANCE;

	if (room->needs_backfill) {
		passes = sched->cycle.backfill_passes - room->backfill_passes;
		allowance = BACKFILL_ALLOWANCE;
	}
	return job->state == JOB_EXPECTED && room->cycle == sched->cycles &&
	       seconds >= (passes >= PASSES ? allowance : TIMEOUT);
}

void expectation_set_aside(sched_t *sched, job_t *job, fit_t *fit,
			   const char *cause)
{
	int64_t seconds = job->claim && job->claim->has_victims ?
				  BACK_OFF_AFTER_VICTIMS :
				  BACK_OFF;

	seconds <<= MIN(fit->set_aside_count, 16);
	seconds = MIN(seconds, LONGEST_BACK_OFF);
	fit->set_aside_count++;
	fit->set_aside_until = now_seconds(sched) + seconds;
	emit(sched, (sclass_action_t){ .kind = SCLASS_SET_ASIDE,
				       .job.job_id = job->id,
				       .seconds = seconds,
				       .cause = cause });
	if (job->claim)
		claim_end(sched, job->claim, CLAIM_NOT_STARTED);
	job_lose_room(sched, job);
	note_change(sched, CHANGE_RELEASE);
	reason_publish(sched, job);
	budget_note_backlog(sched, SCLASS_BACKLOG_CHANGES);
	sched->owes_wake = true;
}

void expectations_check(sched_t *sched)
{
	job_t *overdue = NULL;
	fit_t *fit;

	FOR_EACH (job_t, job, sched->with_room)
		if (!overdue && is_overdue(sched, job))
			overdue = job;
	if (!overdue ||
	    !(fit = record_fit(job_record_in(overdue, overdue->room->queue))))
		return;
	expectation_set_aside(sched, overdue, fit,
			      "it had room, and Slurm has not started it");
	/* A scheduler may have given up on the others because of that one. */
	FOR_EACH (job_t, job, sched->with_room)
		restart_timer(sched, job->room);
}

/* Not where the answer was merely about to be renewed. */
static bool is_surely_impossible(const sched_t *sched, const eq_class_t *class)
{
	const fit_t *fit = class->fit;

	if (class->layout != sched->generation.layout ||
	    llabs(sched->now - class->examined.time) > 2 * SCLASS_SECOND)
		return false;
	return fit ? fit->reason == SCLASS_WHY_IMPOSSIBLE &&
			       !fit->is_volatile &&
			       fit->layout == sched->generation.layout :
		     class->reason == SCLASS_WHY_IMPOSSIBLE;
}

void expectation_note_start(sched_t *sched, const record_t *record,
			    uint32_t job_id)
{
	const eq_class_t *class = record ? record->eq_class : NULL;
	fit_t *fit = class ? class->fit : NULL;

	if (class && is_surely_impossible(sched, class))
		emit(sched, (sclass_action_t){ .kind = SCLASS_MISJUDGED,
					       .job.job_id = job_id });
	if (!fit)
		return;
	/* What one job of a kind can do, the next may too. */
	if (fit->reason)
		fit->found.time = 0;
	if (fit->set_aside_until)
		note_change(sched, CHANGE_RELEASE);
	fit->set_aside_until = 0;
	fit->set_aside_count = fit->failed_claims = 0;
}
