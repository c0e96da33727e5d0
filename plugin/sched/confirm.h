/* The last word on where a job could run: the host's, and the quotas' (P2). */
#ifndef SCHED_CONFIRM_H
#define SCHED_CONFIRM_H

#include "plugin/sched/snapshot.h"

/* One search for victims. */
typedef struct {
	sched_t *sched;
	subject_t subject;
	snapshot_t *snapshot;
	sclass_tally_t room; /* in the quota, before any new victim */
	bool may_cut_off; /* when the cycle's budget is spent */
	bool is_cut_off; /* so its result means nothing */
} search_t;

/* `confirm` of sclass_problem_t, for a search_t. It disregards limits that the
 * job was not known to be over. */
bool confirm_solution(void *arg, sclass_plan_t *solution, bool anywhere);

/* Asks as of now, on the footprint's nodes, and fills in its charges. */
sclass_answer_t confirm_footprint(search_t *search,
				  const sclass_plan_t *solution,
				  footprint_t *footprint);

/* Whether limits suffice for that and the claims in `sched->bookings`, after
 * the stops. */
bool confirm_limits(const search_t *search, const sclass_plan_t *solution,
		    sclass_booking_t job);

/* The least that the job needs of its quota on a solution's nodes. */
sclass_need_t confirm_need(const search_t *search,
			   const sclass_plan_t *solution);

/* Whether the job could run in its emptied queue. If so, sets its charges. */
bool confirm_when_emptied(sched_t *sched, option_t *option, const job_t *job,
			  const queue_t *queue);

#endif
