/* Saying of each pending job why it has not started. */
#include "plugin/sched/reason.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/job.h"
#include "plugin/sched/patience.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/turn.h"

/* Storing them takes the host's time, outside the budget. */
#define MAX_ACTIONS 2000

/* Each line gets so many in any case, and between two looks at the clock. */
#define BATCH 32

static sclass_reason_t reason_to_wait(sched_t *sched, const record_t *record)
{
	nodeset_t *nodes;
	sclass_reason_t reason = turn_nodes(sched, record, &nodes);

	free(nodes);
	if (reason.why)
		return reason;
	if (record_fit(record)->deferral && !record->job->claim)
		return (sclass_reason_t){ .why = record_fit(record)->deferral };
	if (quota_is_lacking(sched, record))
		return (sclass_reason_t){ .why = SCLASS_WHY_QUOTA,
					  .quota = quota_that_binds(sched,
								    record) };
	return (sclass_reason_t){ .why = SCLASS_WHY_RESOURCES };
}

static sclass_reason_t reason_in(sched_t *sched, const record_t *record)
{
	sclass_reason_t reason = { .why = record_eligibility(sched, record) };
	fit_t *fit = record_fit(record);
	const record_t *first;

	if (reason.why == SCLASS_WHY_SET_ASIDE)
		reason.until = record->eq_class->fit->set_aside_until;
	if (reason.why != SCLASS_WHY_RESOURCES)
		return reason;
	if (!fit)
		return (sclass_reason_t){ 0 };
	if (record->line->class == SCLASS_HIGH) {
		first = turn_first_ahead(sched, record);
		return first ? (sclass_reason_t){ .why = SCLASS_WHY_TURN,
						  .job = first->job->id } :
			       reason_to_wait(sched, record);
	}
	if (record->job->claim || record->job->place.promoted_at)
		return reason_to_wait(sched, record);
	if (fit->explained_in != sched->generation.revision) {
		fit->explanation = reason_to_wait(sched, record);
		fit->explained_in = sched->generation.revision;
	}
	return fit->explanation;
}

/* Of several queues, the one where it is nearest to a start. */
static sclass_reason_t reason_of(sched_t *sched, const job_t *job)
{
	sclass_reason_t best = { 0 };

	if (job->claim && job->claim->has_victims)
		return claim_reason(sched, job->claim);
	for (int i = 0; i < job->record_count; i++) {
		sclass_reason_t reason = reason_in(sched, &job->records[i]);

		if (reason.why == SCLASS_WHY_PATIENCE)
			reason.until = patience_ends_at(&job->records[i]);
		if (!i || reason.why < best.why)
			best = reason;
	}
	/* That reason would bring a claim back after a restart. */
	if (!best.why && job->reason.why == SCLASS_WHY_VICTIMS)
		best.why = SCLASS_WHY_RESOURCES;
	return best;
}

void reason_publish(sched_t *sched, job_t *job)
{
	sclass_reason_t reason = reason_of(sched, job);

	if (!reason.why ||
	    (reason.why == job->reason.why && reason.job == job->reason.job &&
	     reason.until == job->reason.until &&
	     reason.quota == job->reason.quota))
		return;
	job->reason = reason;
	emit(sched, (sclass_action_t){ .kind = SCLASS_STORE_REASON,
				       .job.job_id = job->id,
				       .reason = reason });
}

static void publish_unless_held(sched_t *sched, job_t *job)
{
	/* The audit has seen to those. */
	if (!job->claim)
		reason_publish(sched, job);
}

static void publish_line(sched_t *sched, line_t *line)
{
	const record_t *head = turn_head(sched, line);

	if (head)
		publish_unless_held(sched, head->job);
	for (int done = 0; done < line->records.count; done++) {
		if (done && done % BATCH == 0 &&
		    (sched->actions.count > MAX_ACTIONS ||
		     budget_is_spent(sched))) {
			if (sched->actions.count > MAX_ACTIONS)
				budget_note_backlog(sched,
						    SCLASS_BACKLOG_CHANGES);
			return;
		}
		line->next_to_explain =
			(line->next_to_explain + 1) % line->records.count;
		publish_unless_held(
			sched, line->records.items[line->next_to_explain]->job);
	}
}

void reasons_publish(sched_t *sched)
{
	sched->has_new_waiter = false;
	sched->budget.is_explaining = true;
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		FOR_EACH (line_t, lines, sched->lines)
			publish_line(sched, &lines[class]);
	sched->budget.is_explaining = false;
	if (sched->has_new_waiter)
		budget_note_backlog(sched, SCLASS_BACKLOG_CHANGES);
}
