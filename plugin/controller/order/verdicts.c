/* Saying in each pending job's SystemComment why it has not started. */
#include "plugin/controller/order/verdicts.h"
#include "plugin/controller/preemption/claims.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/order/turn.h"

#define BUDGET (20 * MILLISECOND)
#define LEAST_IN_A_ROW 16

static sclass_verdict_t verdict_in(const seat_t *seat)
{
	shape_t *shape;
	sclass_verdict_t verdict = { .why = standing_explain(seat, &shape) };
	bitstr_t *nodes;

	if (verdict.why != SCLASS_WHY_RESOURCES)
		return verdict;
	verdict = turn_nodes(seat, shape->outline, &nodes);
	FREE_NULL_BITMAP(nodes);
	if (verdict.why)
		return verdict;
	return (sclass_verdict_t){ .why = turn_lacks_quota(seat,
							   shape->outline) ?
						  SCLASS_WHY_QUOTA :
						  SCLASS_WHY_RESOURCES };
}

/* Of several queues, the one where it is nearest to a start. */
static sclass_verdict_t verdict_on(const ticket_t *ticket)
{
	const claim_t *claim = claims_find(ticket->job_id);
	sclass_verdict_t best = { 0 };

	if (claim)
		return claim_verdict(claim);
	for (int i = 0; i < ticket->seat_count; i++) {
		sclass_verdict_t verdict = verdict_in(&ticket->seats[i]);

		if (!best.why || verdict.why < best.why)
			best = verdict;
	}
	return best;
}

void verdict_publish(ticket_t *ticket)
{
	sclass_verdict_t verdict;
	job_record_t *job;

	if (ticket->is_void)
		return;
	verdict = verdict_on(ticket);
	if (verdict.why == ticket->verdict.why &&
	    verdict.job == ticket->verdict.job &&
	    verdict.until == ticket->verdict.until)
		return;
	ticket->verdict = verdict;
	if ((job = find_job_record(ticket->job_id)))
		job_set_verdict(job, &verdict);
}

static void publish_row(row_t *row, int64_t deadline)
{
	seat_t *head = turn_head(row);

	if (head)
		verdict_publish(head->ticket);
	for (int done = 0; done < row->count; done++) {
		if (done && done % LEAST_IN_A_ROW == 0 &&
		    clock_steady() > deadline)
			return;
		row->next_verdict = (row->next_verdict + 1) % row->count;
		verdict_publish(row->seats[row->next_verdict]->ticket);
	}
}

void verdicts_publish(void)
{
	int rows = 0;

	FOR_EACH_CLAIM (claim)
		if (claim_seat(claim))
			verdict_publish(claim_seat(claim)->ticket);
	for (int i = 0; i < line_lane_count(); i++)
		for (int class = 0; class < SCLASS_CLASS_COUNT; class ++)
			rows += line_lane(i)->rows[class].count > 0;
	for (int i = 0; i < line_lane_count(); i++)
		for (int class = 0; class < SCLASS_CLASS_COUNT; class ++)
			if (line_lane(i)->rows[class].count)
				publish_row(&line_lane(i)->rows[class],
					    clock_steady() +
						    BUDGET / MAX(rows, 1));
}
