/* One look at all queues: graces, claims, preemptions and verdicts. */
#ifndef CONTROLLER_REVIEW_H
#define CONTROLLER_REVIEW_H

#include <stdbool.h>

/*
 * Needs the locks of a scheduling pass. Returns whether Slurm's scheduler now
 * has a job to start.
 */
bool review_run(void);

/* Slurm has read its jobs and settings anew: nothing known before holds. */
void review_forget(void);

/* False from then until a review has made the claims again. */
bool review_knows_claims(void);

#endif
