/* Whether a job's case is looked into in this cycle, and what comes of it. */
#ifndef SCHED_CONSIDER_H
#define SCHED_CONSIDER_H

#include "plugin/sched/context.h"

/* What the cases of one cycle leave to those that come after them. */
typedef struct {
	nodeset_t *contested; /* waiting jobs could use them */
	nodeset_t *spoken_for; /* jobs that need no victim are about to start
				  there */
} round_t;

/* For a waiting job without a claim, whose turn it is as far as its class goes.
 */
void consider(sched_t *sched, round_t *round, record_t *record, bool is_head);

/* For a JOB_DELAYED one, which may claim room and stops nobody. */
void consider_return(sched_t *sched, const round_t *round, record_t *record);

#endif
