/* What a job needs of one queue, and which of its nodes it could use. */
#ifndef CONTROLLER_OUTLINE_H
#define CONTROLLER_OUTLINE_H

#include "plugin/controller/records/demand.h"
#include "plugin/controller/quota/quota.h"
#include "sclass/facts.h"

typedef struct {
	/* SCLASS_WHY_UNKNOWN if it could run in the emptied queue. */
	sclass_why_t obstacle;
	bool suspects_reservation; /* of being the obstacle, until it is named
				    */
	bool is_confirmed; /* by cons_tres, and not only by the model */

	kinds_t kinds;
	int count;
	component_t *components;
	bitstr_t *usable; /* by any component */

	sclass_need_t need; /* the least, of the quota */
	sclass_stock_t stock; /* on the usable nodes */
} outline_t;

/* For a pending job that Slurm is not in the middle of testing. */
outline_t *outline_create(job_record_t *leader, const queue_t *queue,
			  bitstr_t *available);
void outline_destroy(outline_t *outline);

/*
 * Turns SCLASS_WHY_IMPOSSIBLE into SCLASS_WHY_RESERVATION if the job would fit
 * but for reservations. That takes a look at every node, and only users care.
 */
void outline_name_obstacle(outline_t *outline, job_record_t *leader,
			   const queue_t *queue, bitstr_t *available);

/* Whether the GPUs that are idle now would do, whatever else it needs. */
bool outline_has_idle_gpus(const outline_t *outline);

#endif
