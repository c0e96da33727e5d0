/* Whether a pending job is waiting, in the policy's sense. */
#include "plugin/sched/eligibility.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/fit.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/relief.h"

/* No event tells of a changed limit, or of a reservation that draws near. */
#define ANSWER_LIFE (SCLASS_SECOND * 9 / 10)

/* For so long a job that has arrived is looked at before any backlog. */
#define ARRIVAL_LIFE (5 * SCLASS_SECOND)

void eq_class_join(sched_t *sched, record_t *record)
{
	line_t *line = record->line;
	uint64_t request = sclass_hash(
		sclass_hash(record->job->request, line->reservation),
		line->queue->index * SCLASS_CLASS_COUNT + line->class);
	uint64_t key =
		sclass_hash(sclass_hash(request, record->job->time_limit),
			    record->job->state == JOB_DELAYED);
	eq_class_t *class = table_find(&sched->eq_classes, key);

	if (!class) {
		SCLASS_NEW(class, 1);
		*class = (eq_class_t){ .entry.key = key,
				       .line = line,
				       .request = request };
		table_add(&sched->eq_classes, &class->entry);
		line->users++;
	}
	INVARIANT(class->line == line);
	class->joined_at = sched->cycles ? sched->now : 0;
	if (class->members) {
		class->members->previous = record;
	} else {
		class->index = line->classes.count;
		SCLASS_APPEND(line->classes, class);
		note_change(sched, CHANGE_REVISION);
	}
	record->eq_class = class;
	record->previous = NULL;
	record->next = class->members;
	class->members = record;
}

void eq_class_leave(sched_t *sched, record_t *record)
{
	eq_class_t *class = record->eq_class, *last;
	line_t *line = record->line;

	if (record->next)
		record->next->previous = record->previous;
	*(record->previous ? &record->previous->next : &class->members) =
		record->next;
	record->eq_class = NULL;
	/* It may have kept lower classes off some nodes, and its own too (C2).
	 */
	for (sclass_class_t lower = 0; lower < line->class; lower++)
		sched->delayed_seen_for[lower] = 0;
	if (record->job->place.promoted_at)
		sched->delayed_seen_for[line->class] = 0;
	note_change(sched, CHANGE_REVISION);
	if (class->members)
		return;
	last = line->classes.items[--line->classes.count];
	last->index = class->index;
	line->classes.items[class->index] = last;
}

static void set_fit(eq_class_t *class, fit_t *fit)
{
	if (class->fit)
		class->fit->users--;
	if (fit)
		fit->users++;
	class->fit = fit;
}

/* A start can only bring a job to its limits, and an end only away from them.
 */
static uint64_t generation_for(const sched_t *sched, const eq_class_t *class)
{
	return class->reason ? sched->generation.release :
			       sched->generation.usage;
}

static void set_reason(sched_t *sched, eq_class_t *class, sclass_why_t reason)
{
	if (reason != class->reason) {
		note_change(sched, CHANGE_REVISION);
		if (!reason)
			line_note_waiter(sched, class->line);
	}
	class->reason = reason;
	stamp_renew(sched, &class->examined, generation_for(sched, class));
}

static void check_limits(sched_t *sched, eq_class_t *class, const job_t *job)
{
	set_reason(sched, class,
		   fit_exceeds_limits(sched, class->fit, job, true,
				      &class->limit_depends_on_nodes) ?
			   class->lack :
			   SCLASS_WHY_UNKNOWN);
	class->limits_for = class->fit->edition;
}

/* A5: a usage that victims would lower does not stop the job. */
static sclass_why_t list_ways(sched_t *sched, eq_class_t *class,
			      const job_t *job, sclass_ways_t *ways)
{
	int queue = class->line->queue->index;
	sclass_why_t reason = ASK_HOST(sched, list_ways, job->id, queue, ways);

	class->lack = reason == SCLASS_WHY_LICENSES ? reason : SCLASS_WHY_LIMIT;
	if (reason != class->lack ||
	    !relief_could_suffice(
		    sched, class->line,
		    (sclass_booking_t){ .attempt = { job->id, queue, 0 } }))
		return reason;
	*ways = (sclass_ways_t){ .disregards_usage = true };
	return ASK_HOST(sched, list_ways, job->id, queue, ways);
}

static void examine(sched_t *sched, eq_class_t *class, const job_t *job)
{
	const fit_t *before = class->fit;
	sclass_ways_t ways = { 0 };
	sclass_why_t reason = list_ways(sched, class, job, &ways);

	class->limit_depends_on_nodes = false;
	class->layout = sched->generation.layout;
	set_fit(class, reason ? NULL : fit_obtain(sched, class, &ways));
	if (class->fit != before) {
		note_change(sched, CHANGE_REVISION);
		class->line->cursor = 0;
	}
	if (reason)
		set_reason(sched, class, reason);
	else
		check_limits(sched, class, job);
}

/* False if the job turns out to be ineligible, or to have gone. */
static bool bring_up_to_date(sched_t *sched, const record_t *record)
{
	eq_class_t *class = record->eq_class;
	job_t *job = record->job;
	stint_t stint;

	class->examined.is_backlog =
		sched->now - class->joined_at > ARRIVAL_LIFE;
	if (stint_begin(sched, &stint, TASK_ELIGIBILITY,
			staleness_of(sched, &class->examined,
				     generation_for(sched, class), ANSWER_LIFE),
			&class->examined)) {
		if (job_verify(sched, job))
			examine(sched, class, job);
		stint_end(sched, &stint);
	}
	if (record->eq_class && class->fit) {
		class->fit->found.is_backlog = class->examined.is_backlog;
		fit_refresh(sched, class->fit, job);
	}
	if (record->eq_class && class->fit &&
	    class->limits_for != class->fit->edition &&
	    stint_begin(sched, &stint, TASK_ELIGIBILITY,
			class->examined.is_backlog ? STALE_BACKLOG : STALE_NEW,
			&class->examined)) {
		if (job_verify(sched, job))
			check_limits(sched, class, job);
		stint_end(sched, &stint);
	}
	return record->eq_class;
}

static bool is_unsure(const sched_t *sched, const record_t *record)
{
	return !record_fit(record) ||
	       fit_is_outdated(sched, record_fit(record));
}

static sclass_why_t find_reason(sched_t *sched, const record_t *record)
{
	const eq_class_t *class = record->eq_class;
	sclass_why_t reason;

	if (!class || !bring_up_to_date(sched, record))
		return record->job->own_reason;
	reason = class->reason;
	if (!reason && class->fit)
		reason = fit_reason(sched, class->fit);
	if (reason)
		return reason;
	sched->has_guessed |=
		sched->budget.effort == EFFORT_GATE && is_unsure(sched, record);
	return SCLASS_WHY_RESOURCES;
}

sclass_why_t record_eligibility(sched_t *sched, const record_t *record)
{
	return record->job->state == JOB_DELAYED ? record->job->own_reason :
						   find_reason(sched, record);
}

bool record_could_run(sched_t *sched, const record_t *record)
{
	return find_reason(sched, record) == SCLASS_WHY_RESOURCES;
}

bool record_could_surely_run(sched_t *sched, const record_t *record)
{
	effort_t before = budget_set_effort(sched, EFFORT_FULL);
	bool is_waiting = job_verify(sched, record->job) &&
			  record_could_run(sched, record);

	INVARIANT(before != EFFORT_GATE);
	INVARIANT(!is_waiting || record_fit(record));
	budget_set_effort(sched, before);
	return is_waiting && record_fit(record);
}

fit_t *record_fit(const record_t *record)
{
	fit_t *fit = record->eq_class ? record->eq_class->fit : NULL;

	return fit && fit->found.generation && !fit->reason ? fit : NULL;
}

const nodeset_t *record_usable(const sched_t *sched, const record_t *record)
{
	return is_unsure(sched, record) ? record->line->queue->nodes :
					  record_fit(record)->usable;
}

void eligibility_sweep(sched_t *sched, bool even_recent)
{
	TABLE_FOR_EACH (eq_class_t, class, &sched->eq_classes) {
		if (class->members)
			continue;
		set_fit(class, NULL);
		class->line->users--;
		table_remove(&sched->eq_classes, &class->entry);
		free(class);
	}
	fits_sweep(sched, even_recent);
	lines_sweep(sched);
}
