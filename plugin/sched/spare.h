/* What other jobs may have of claimed nodes: all that no holder needs (P3). */
#ifndef SCHED_SPARE_H
#define SCHED_SPARE_H

#include "plugin/sched/context.h"

/* For a job at the gate: leaves in `nodes`, which are claimed, those with
 * something to spare for it. */
void spare_narrow(sched_t *sched, const record_t *record, nodeset_t *nodes);

#endif
