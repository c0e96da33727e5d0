/*
 * Whether a pending job is waiting, in the policy's sense.
 *
 * Jobs of one shape (queue, request, user, time limit...) share their answers,
 * which hold for an epoch: until anything happens that could change one.
 */
#ifndef CONTROLLER_STANDING_H
#define CONTROLLER_STANDING_H

#include "plugin/controller/order/line.h"
#include "plugin/controller/order/outline.h"

/* It lasts until standing_refresh(), standing_review() or standing_clear(). */
typedef struct {
	uint64_t key;
	int64_t expires;
	uint64_t epoch; /* of `obstacle` */
	sclass_why_t obstacle; /* licenses, a limit, its reservation */
	outline_t *outline; /* set for every job that was found waiting */
	uint64_t walk; /* the last one that has dealt with this shape */
	int64_t rests_until; /* after a search that was long and in vain */
	uint64_t failed_in; /* the last review that had no victims for it */
} shape_t;

/* `shape` may be NULL. Slurm must not be in the middle of testing this job. */
bool standing_is_waiting(const seat_t *seat, shape_t **shape);

/*
 * SCLASS_WHY_RESOURCES if the job is waiting, or else why not. It can cost far
 * more than standing_is_waiting(), and `shape` must not be NULL.
 */
sclass_why_t standing_explain(const seat_t *seat, shape_t **shape);

/* For what only a plan or a trial shows. It holds for `life` microseconds. */
void standing_rule_out(shape_t *shape, sclass_why_t why, int64_t life);

/* A number for `walk` that no shape has yet. */
uint64_t standing_new_walk(void);

uint64_t standing_epoch(void);
void standing_end_epoch(void);

/* The nodes that take jobs, and those that are awaited. */
bitstr_t *standing_available(void);

/*
 * After a restart nodes register one by one. Until one has, or has failed to
 * answer, it is awaited: cons_tres cannot yet say what would fit there.
 */
void standing_expect_nodes(void);
bool standing_awaits_any(bitstr_t *nodes);

/* Follows the clock and the nodes, for a scheduler that is in a pass. */
void standing_refresh(void);

/* The same between passes. It also drops old shapes. */
void standing_review(void);

void standing_clear(void);

#endif
