/* One waiting job's case: whether it preempts, and whom (P2, P3). */
#ifndef CONTROLLER_PREEMPTION_H
#define CONTROLLER_PREEMPTION_H

#include "plugin/controller/preemption/plan.h"

/* Both need a census under the same locks. */

/*
 * The cheapest way for the job to start in a queue where it is its turn, with
 * every limit met; only in `queue` unless that is NULL. NULL if there is none.
 */
plan_t *preemption_plan(ticket_t *ticket, const queue_t *queue);

/* Stops the victims and makes the claim. The ticket may be replaced. */
void preemption_carry_out(plan_t *plan);

/* Makes a claim again, of what is free or being vacated, after a restart. */
void preemption_restore(ticket_t *ticket);

#endif
