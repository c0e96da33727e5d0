/*
 * Whose end would bring a job within its limits and licenses (A5).
 *
 * The host says which usages are too high, and what each job adds to them. That
 * only guides the search: whether a set of victims will do is asked anew.
 */
#include <string.h>

#include "plugin/sched/relief.h"
#include "plugin/sched/victim.h"

static void add_completing(const sched_t *sched, ids_t *ids)
{
	for (int i = 0; i < sched->completing.count; i++)
		SCLASS_APPEND(*ids, sched->completing.items[i].id);
}

static int64_t *count_relief(sched_t *sched,
			     const sclass_shortfall_t *shortfall,
			     const ids_t *ids)
{
	int64_t *relief = sclass_alloc(ids->count, sizeof(*relief));

	ASK_HOST(sched, count_relief, shortfall, ids_view(ids), relief);
	return relief;
}

bool overrun_measure(sched_t *sched, const sclass_booking_t *job,
		     overrun_t *overrun)
{
	const sclass_booking_t *claims = sched->bookings.items;
	int count = sched->bookings.count;
	sclass_booking_t later = *job;
	ids_t ids = { 0 };

	*overrun =
		(overrun_t){ .is_over_alone = !ASK_HOST(sched, is_within_limits,
							job, NULL, 0) };
	later.gone = relief_list_leaving(sched);
	if (!overrun->is_over_alone &&
	    (!count ||
	     ASK_HOST(sched, is_within_limits, &later, claims, count)))
		return true;
	ASK_HOST(sched, list_shortfalls, job, claims, count,
		 &overrun->shortfalls);
	if (!overrun->shortfalls.count)
		return false;
	FOR_EACH (job_t, running, sched->running)
		SCLASS_APPEND(ids, running->id);
	add_completing(sched, &ids);
	for (int i = 0; i < overrun->shortfalls.count; i++)
		overrun->relief[i] =
			count_relief(sched, &overrun->shortfalls.of[i], &ids);
	free(ids.items);
	return true;
}

void overrun_release(overrun_t *overrun)
{
	for (int i = 0; i < overrun->shortfalls.count; i++)
		free(overrun->relief[i]);
}

bool overrun_is_relieved_by(const overrun_t *overrun, int index)
{
	for (int i = 0; i < overrun->shortfalls.count; i++)
		if (overrun->relief[i][index])
			return true;
	return false;
}

void relief_forget_line(line_t *line)
{
	for (int i = 0; i < line->relievers.count; i++)
		free(line->relievers.items[i].ids.items);
	free(line->relievers.items);
	memset(&line->relievers, 0, sizeof(line->relievers));
}

static bool may_stop(const sched_t *sched, const line_t *line,
		     const sclass_attempt_t *attempt, const job_t *job)
{
	if (victim_is_paused(line, job->run->queue))
		return false;
	return victim_is_allowed(line, job) ||
	       (line->reservation && job->run->facts.is_borrower &&
		ASK_HOST(sched, reclaim_grace, attempt, job->id) >= 0);
}

/* Many jobs wait at one limit, so the running jobs are gone through once for
 * all. */
static const ids_t *relievers_of(sched_t *sched, line_t *line,
				 const sclass_attempt_t *attempt,
				 const sclass_shortfall_t *shortfall)
{
	relievers_t found = { .shortfall = *shortfall };
	ids_t all = { 0 };
	int64_t *relief;

	for (int i = 0; i < line->relievers.count; i++) {
		const relievers_t *known = &line->relievers.items[i];

		if (known->shortfall.owner == shortfall->owner &&
		    known->shortfall.measure == shortfall->measure)
			return &known->ids;
	}
	FOR_EACH (job_t, job, sched->running)
		if (job_is_leaving(job) || may_stop(sched, line, attempt, job))
			SCLASS_APPEND(all, job->id);
	add_completing(sched, &all);
	relief = count_relief(sched, shortfall, &all);
	for (int i = 0; i < all.count; i++)
		if (relief[i])
			SCLASS_APPEND(found.ids, all.items[i]);
	free(relief);
	free(all.items);
	SCLASS_APPEND(line->relievers, found);
	return &line->relievers.items[line->relievers.count - 1].ids;
}

static int compare_ids(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *) left, b = *(const uint32_t *) right;

	return (a > b) - (a < b);
}

static void drop_repeats(ids_t *ids)
{
	int kept = 1;

	qsort(ids->items, ids->count, sizeof(*ids->items), compare_ids);
	for (int i = 1; i < ids->count; i++)
		if (ids->items[i] != ids->items[kept - 1])
			ids->items[kept++] = ids->items[i];
	ids->count = kept;
}

bool relief_could_suffice(sched_t *sched, line_t *line, sclass_booking_t job)
{
	sclass_shortfalls_t shortfalls = { 0 };
	ids_t gone = { 0 };
	bool suffices;

	if (!sched->leaving.count && !sched->completing.count &&
	    !victims_may_exist(sched, line, false))
		return false;
	if (line->relievers_for != sched->generation.usage)
		relief_forget_line(line);
	line->relievers_for = sched->generation.usage;
	ASK_HOST(sched, list_shortfalls, &job, NULL, 0, &shortfalls);
	for (int i = 0; i < shortfalls.count; i++) {
		const ids_t *ids = relievers_of(sched, line, &job.attempt,
						&shortfalls.of[i]);

		for (int j = 0; j < ids->count; j++)
			SCLASS_APPEND(gone, ids->items[j]);
	}
	if (!gone.count)
		return false;
	drop_repeats(&gone);
	job.gone = ids_view(&gone);
	suffices = ASK_HOST(sched, is_within_limits, &job, NULL, 0);
	free(gone.items);
	return suffices;
}

sclass_job_ids_t relief_list_leaving(sched_t *sched)
{
	sched->gone.count = 0;
	FOR_EACH (job_t, job, sched->leaving)
		SCLASS_APPEND(sched->gone, job->id);
	add_completing(sched, &sched->gone);
	return ids_view(&sched->gone);
}

static void drop_completing(sched_t *sched, int index)
{
	free(sched->completing.items[index].nodes);
	sched->completing.items[index] =
		sched->completing.items[--sched->completing.count];
	note_change(sched, CHANGE_RELEASE);
}

void relief_forget_completing(sched_t *sched, uint32_t job_id)
{
	for (int i = sched->completing.count - 1; i >= 0; i--)
		if (sched->completing.items[i].id == job_id)
			drop_completing(sched, i);
}

void sclass_sched_job_completing(sclass_sched_t *sched, int64_t now,
				 uint32_t job_id, uint32_t preempted_by,
				 const nodeset_t *nodes)
{
	sched->now = now;
	relief_forget_completing(sched, job_id);
	SCLASS_APPEND(sched->completing, (completing_t){ job_id, preempted_by,
							 nodeset_copy(nodes) });
	note_change(sched, CHANGE_RELEASE);
}

void relief_sweep(sched_t *sched)
{
	for (int i = sched->completing.count - 1; i >= 0; i--) {
		nodeset_t *nodes = sched->completing.items[i].nodes;

		nodeset_keep(nodes, sched->states.completing);
		if (nodeset_is_empty(nodes))
			drop_completing(sched, i);
	}
}

bool relief_is_completing(const sched_t *sched, const ids_t *ids)
{
	for (int i = 0; i < sched->completing.count; i++)
		for (int j = 0; j < ids->count; j++)
			if (sched->completing.items[i].id == ids->items[j])
				return true;
	return false;
}
