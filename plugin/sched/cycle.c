/* One look at all queues: graces, claims, preemptions and reasons. */
#include "plugin/sched/audit.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/consider.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/expectation.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/patience.h"
#include "plugin/sched/preemption.h"
#include "plugin/sched/reason.h"
#include "plugin/sched/relief.h"
#include "plugin/sched/turn.h"
#include "plugin/sched/victim.h"

/* P2: each high job is considered once all ahead of it hold claims. */
static void consider_high(sched_t *sched, round_t *round, line_t *line)
{
	record_t *record, *last = NULL;
	int at = 0;

	while ((record = turn_first_unclaimed(sched, line, &at)) &&
	       record != last) {
		bool is_head = turn_head(sched, line) == record;

		if (!is_head && !victims_may_exist(sched, line, false) &&
		    !firm_claims_are_behind(sched, record))
			return;
		consider(sched, round, record, is_head);
		last = record;
	}
}

/* A plan can show that a head is not waiting after all. */
static void consider_head(sched_t *sched, round_t *round, line_t *line)
{
	record_t *head, *last = NULL;

	while ((head = turn_head(sched, line)) && head != last &&
	       !head->job->claim) {
		consider(sched, round, head, true);
		last = head;
	}
}

/* O3, O5: then so does its whole line, whose fits need not be known. */
static bool yields_everywhere(sched_t *sched, const record_t *head)
{
	nodeset_t *nodes = nodeset_copy(head->line->queue->nodes);
	bool yields;

	nodeset_keep(nodes, sched->available);
	yields = turn_narrow(sched, head, nodes).why;
	free(nodes);
	return yields;
}

/* Below high it is every job's turn, as far as its own class goes. */
static void consider_rest(sched_t *sched, round_t *round, line_t *line)
{
	const record_t *head = turn_head(sched, line);

	if (!head || (!firm_claims_are_behind(sched, head) &&
		      !victims_may_exist(sched, line, false) &&
		      !victims_may_exist(sched, line, true)))
		return;
	if (yields_everywhere(sched, head))
		return;
	FOR_EACH (record_t, record, line->records) {
		const fit_t *fit = record_fit(record);

		if (record != head && !record->job->claim &&
		    (!fit || fit->considered_in != sched->cycles ||
		     patience_has_run_out(sched, record)) &&
		    record_is_waiting(sched, record))
			consider(sched, round, record, false);
	}
}

/* O4: they come first, so they claim their room before their class has it. */
static void consider_delayed(sched_t *sched, round_t *round, line_t *line)
{
	if (!line->delayed.count)
		return;
	line_sort(line);
	FOR_EACH (record_t, record, line->records) {
		if (!record->job->place.was_preempted &&
		    !record->job->place.promoted_at)
			break;
		if (record->job->state == JOB_DELAYED && !record->job->claim)
			consider_return(sched, round, record);
	}
}

static int compare_heads(const void *a, const void *b)
{
	const job_t *x = (*(record_t *const *) a)->job;
	const job_t *y = (*(record_t *const *) b)->job;

	if (x->priority != y->priority)
		return x->priority > y->priority ? -1 : 1;
	return line_compare(x, y);
}

/* O6: between queues, the host's priority says whose case comes first. */
static void consider_class(sched_t *sched, round_t *round, sclass_class_t class)
{
	SCLASS_ARRAY(record_t *) heads = { 0 };

	FOR_EACH (line_t, lines, sched->lines) {
		record_t *head;

		consider_delayed(sched, round, &lines[class]);
		if ((head = turn_head(sched, &lines[class])))
			SCLASS_APPEND(heads, head);
	}
	if (!heads.count)
		return;
	qsort(heads.items, heads.count, sizeof(record_t *), compare_heads);
	FOR_EACH (record_t, head, heads) {
		(class == SCLASS_HIGH ? consider_high : consider_head)(
			sched, round, head->line);
		if (turn_wants(sched, head->line)->wanted)
			nodeset_add(round->contested, head->line->wanted);
	}
	FOR_EACH (record_t, head, heads)
		if (class != SCLASS_HIGH)
			consider_rest(sched, round, head->line);
	free(heads.items);
}

/* What was found for a job holds only while it is the head of its line. */
static void forget_lost_turns(sched_t *sched)
{
	for (int i = sched->with_room.count - 1; i >= 0; i--) {
		job_t *job = sched->with_room.items[i];

		if (!job->claim && job->room->head_in != sched->cycles)
			job_lose_room(sched, job);
	}
}

static void consider_all(sched_t *sched)
{
	round_t round = { nodeset_create(sched->node_count),
			  nodeset_create(sched->node_count) };

	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		/* Q2: jobs without a class are sorted as if they were medium.
		 */
		if (class == SCLASS_MEDIUM && sched->cycle.wanted_by_classless)
			nodeset_add(round.contested,
				    sched->cycle.wanted_by_classless);
		consider_class(sched, &round, class);
	}
	forget_lost_turns(sched);
	free(round.contested);
	free(round.spoken_for);
}

sclass_backlog_t sclass_sched_cycle(sclass_sched_t *sched, int64_t now,
				    const sclass_cycle_t *cycle)
{
	sched->now = now;
	sched->cycle = *cycle;
	sched->cycles++;
	sched->patience_ends_at = INT64_MAX;
	budget_begin_cycle(sched, cycle->budget);
	budget_set_effort(sched, EFFORT_CYCLE);
	trace(sched, "cycle with %d pending jobs, %d claims and %d victims",
	      sched->pending_count, sched->claims.count, sched->leaving.count);

	/* What the gate has guessed must not stand for an answer. */
	if (sched->owes_retry)
		note_change(sched, CHANGE_REVISION);
	eligibility_sweep(sched, false);
	relief_sweep(sched);
	victims_end_graces(sched);
	if (!sched->has_restored_claims) {
		preemption_restore(sched);
		sched->has_restored_claims = sched->owes_retry = true;
	}
	audit_claims(sched);
	consider_all(sched);
	expectations_check(sched);
	reasons_publish(sched);

	/* While answers are missing, a pass would only take the time for them.
	 */
	if (sched->owes_retry &&
	    sched->budget.backlog < SCLASS_BACKLOG_NEW_JOBS) {
		sched->owes_retry = false;
		sched->owes_wake = true;
	}
	if (sched->owes_wake)
		emit(sched, (sclass_action_t){ .kind = SCLASS_WAKE });
	sched->owes_wake = false;
	sched->newest_class = SCLASS_NO_CLASS;
	for (int class = 0; class < SCLASS_CLASS_COUNT; class ++)
		sched->delayed_seen_for[class] = sched->generation.release;
	sched->cycle.wanted_by_classless = NULL;
	budget_set_effort(sched, EFFORT_NONE);
	return sched->budget.backlog;
}

bool sclass_sched_needs_cycle(const sclass_sched_t *sched)
{
	FOR_EACH (line_t, lines, sched->lines)
		for (const line_t *line = lines;
		     line < lines + SCLASS_CLASS_COUNT; line++)
			if (line->delayed.count ||
			    (line->records.count &&
			     victims_may_exist(sched, line, false)))
				return true;
	return sched->claims.count || sched->leaving.count ||
	       sched->owes_wake || sched->owes_retry;
}
