/* Whose turn it is, and who must keep off which nodes (O1, O3, O5). */
#ifndef SCHED_TURN_H
#define SCHED_TURN_H

#include "plugin/sched/context.h"

/* The first record of the line whose job is waiting, or NULL. */
record_t *turn_head(sched_t *sched, line_t *line);

/* The same by the answers at hand, for when the host may not be asked. */
record_t *turn_known_head(sched_t *sched, line_t *line);

/* The first waiting record, if it goes before this one. Nothing is asked about
 * this job. */
record_t *turn_first_ahead(sched_t *sched, const record_t *record);

/*
 * P2: the waiting job that has only holders of claims ahead of it, or NULL. The
 * search goes on from index `*at`, which starts as 0.
 */
record_t *turn_first_unclaimed(sched_t *sched, line_t *line, int *at);

/* The line, with `usable` and `wanted` up to date; both NULL if nobody waits.
 */
const line_t *turn_wants(sched_t *sched, line_t *line);

/*
 * Whether the job may start as far as others go: SCLASS_WHY_UNKNOWN if so, with
 * the nodes that it must leave to them taken out of `nodes`. `job` is set as
 * soon as there are any. The host is asked nothing about this job itself.
 */
sclass_reason_t turn_narrow(sched_t *sched, const record_t *record,
			    nodeset_t *nodes);

/*
 * O6 for a start that no sort has preceded: takes out the nodes that a higher
 * class of any queue waits for. Backfill may yet grant them.
 */
void turn_narrow_newcomer(sched_t *sched, const record_t *record,
			  nodeset_t *nodes);

/* turn_narrow() for the nodes that a job with a fit could use. Free `*nodes`.
 */
sclass_reason_t turn_nodes(sched_t *sched, const record_t *record,
			   nodeset_t **nodes);

/* Whether enough of `nodes` have the GPUs idle, whatever else the fit needs. */
bool fit_has_idle_gpus(const sched_t *sched, const fit_t *fit,
		       const nodeset_t *nodes);

#endif
