/* Whether a request could run in its emptied queue, and on which nodes. */
#ifndef SCHED_FIT_H
#define SCHED_FIT_H

#include "plugin/sched/context.h"

/* The fit for a class with these ways. A new one is yet to be found out. */
fit_t *fit_obtain(sched_t *sched, const eq_class_t *class,
		  const sclass_ways_t *ways);

/* Asks the host about one of its jobs, if that is due and the effort allows. */
void fit_refresh(sched_t *sched, fit_t *fit, job_t *job);

/* Whether more nodes may suit it by now. */
static inline bool fit_is_outdated(const sched_t *sched, const fit_t *fit)
{
	return fit->layout < sched->widened_in;
}

/* SCLASS_WHY_UNKNOWN if its jobs could run, or while that is in doubt. */
sclass_why_t fit_reason(sched_t *sched, fit_t *fit);

/* Whether even the least that the job would get is beyond its limits: as things
 * are, or whoever is stopped. */
bool fit_exceeds_limits(sched_t *sched, const fit_t *fit, const job_t *job,
			bool may_stop, bool *depends_on_nodes);

/* For a while: a plan has shown that its jobs are over a limit, at that charge.
 */
void fit_revise(sched_t *sched, fit_t *fit, const job_t *job,
		const footprint_t *footprint);

/* The possible option for that way, or NULL. */
const option_t *fit_option(const fit_t *fit, uint64_t way);

void fit_forget_memos(fit_t *fit);
void fits_sweep(sched_t *sched, bool even_recent);

static inline sclass_attempt_t
option_attempt(const option_t *option, const job_t *job, const queue_t *queue)
{
	return (sclass_attempt_t){ job->id, queue->index, option->way.id };
}

/* At the least that it would get. */
static inline sclass_booking_t
option_booking(const option_t *option, const job_t *job, const queue_t *queue)
{
	return (sclass_booking_t){ .attempt =
					   option_attempt(option, job, queue),
				   .count = option->model.count,
				   .charges = option->charges };
}

sclass_charge_t charge_copy(const sclass_charge_t *charge);
void charges_free(sclass_charge_t *charges, int count);

#endif
