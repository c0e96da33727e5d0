/* Whether a queue's quota has room (A1). Without a quota, all is zeros. */
#ifndef SCHED_QUOTA_H
#define SCHED_QUOTA_H

#include "plugin/sched/context.h"

void tally_add(sclass_tally_t *tally, const sclass_tally_t *other, int sign);

/* The GPUs that one of its limits counts. */
static inline sclass_resource_t quota_resource(const queue_t *queue, int limit)
{
	return (sclass_resource_t){ SCLASS_GPUS,
				    queue->setup.gpu_types[limit] };
}

/* The GPUs of a running job. */
sclass_tally_t quota_held_by(const run_t *run);

sclass_tally_t quota_size(const queue_t *queue);

/* What is left now; it is negative after a quota was lowered. */
sclass_tally_t quota_left(const queue_t *queue);

/* What is left once the victims in their grace have gone. */
sclass_tally_t quota_left_soon(const queue_t *queue);

/* Subtracts a claim from the room in that queue's quota, if it is there. */
void quota_deduct(const queue_t *queue, const claim_t *claim,
		  sclass_tally_t *room);

/* The room that a job has now, which leaves others' claims whole. */
sclass_tally_t quota_room_for(const sched_t *sched, const queue_t *queue,
			      const job_t *job);

/* Whether that room is too little for a waiting job, in all its options. */
bool quota_is_lacking(const sched_t *sched, const record_t *record);

sclass_stock_t quota_stock_on(const sched_t *sched, const queue_t *queue,
			      const nodeset_t *nodes);

#endif
