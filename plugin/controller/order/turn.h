/* Whose turn it is, and who must keep off which nodes (O1, O3, O5). */
#ifndef CONTROLLER_TURN_H
#define CONTROLLER_TURN_H

#include "plugin/controller/order/standing.h"

/* The first seat of the row whose job is waiting, or NULL. */
seat_t *turn_head(row_t *row);

/* Whether that is this seat. Quick, and constant while no hook is called. */
bool turn_is_head(const seat_t *seat);

/*
 * Whether the job may start as far as others go: SCLASS_WHY_UNKNOWN if so, with
 * the nodes that it must leave to them taken out of `nodes`. It never looks at
 * the job's own record, so Slurm may be in the middle of testing it.
 */
sclass_verdict_t turn_narrow(const seat_t *seat, bitstr_t *nodes);

/*
 * O6 for a start at submission, which no sort has preceded: takes out the nodes
 * that a higher class of any queue waits for. Backfill may yet grant them.
 */
void turn_narrow_newcomer(const seat_t *seat, bitstr_t *nodes);

/* turn_narrow() for the nodes that a waiting job could use. Free `*nodes`. */
sclass_verdict_t turn_nodes(const seat_t *seat, const outline_t *outline,
			    bitstr_t **nodes);

/* Whether its quota lacks room for a waiting job, given what is claimed. */
bool turn_lacks_quota(const seat_t *seat, const outline_t *outline);

#endif
