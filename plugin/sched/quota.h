/* Whether a job's quotas have room (A1, A4). Without any, all is zeros. */
#ifndef SCHED_QUOTA_H
#define SCHED_QUOTA_H

#include "plugin/sched/context.h"

void tally_add(sclass_tally_t *tally, const sclass_tally_t *other, int sign);

quota_t quota_make(const sched_t *sched, const char *queue,
		   sclass_class_t class);

/* `queue` may be NULL. */
const quota_t *quota_in(const queue_t *queue, sclass_class_t class);

static inline const quota_t *quota_of(const record_t *record)
{
	return quota_in(record->line->queue, record->line->class);
}

static inline int quota_count(const quota_t *quota)
{
	return quota->limits ? quota->limits->count : 0;
}

/* The GPUs that one of its limits counts. */
static inline sclass_resource_t quota_resource(const quota_t *quota, int limit)
{
	return (sclass_resource_t){ SCLASS_GPUS, quota->gpu_types[limit] };
}

/* Whether they have a limit in common. */
bool quotas_overlap(const quota_t *a, const quota_t *b);

/* The GPUs of a running job, in its own quota. */
sclass_tally_t quota_held_by(const run_t *run);

/* The same in another's. */
sclass_tally_t quota_relief(const quota_t *quota, const run_t *run);

/* Adds a running job's GPUs so many times to what is used, and to what is
 * leaving. */
void quota_count_run(const run_t *run, int used, int leaving);

sclass_tally_t quota_size(const quota_t *quota);

/* What is left now; it is negative after a quota was lowered. */
sclass_tally_t quota_left(const quota_t *quota);

/* Subtracts a claim from the room, in the limits that it counts against. */
void quota_deduct(const quota_t *quota, const claim_t *claim,
		  sclass_tally_t *room);

/* The room that a job has now, which leaves others' claims whole. */
sclass_tally_t quota_room_for(const sched_t *sched, const quota_t *quota,
			      const job_t *job, const record_t *record);

/* Whether that room is too little for a waiting job, in all its options. */
bool quota_is_lacking(const sched_t *sched, const record_t *record);

/* The same by the quotas of its class alone, in which no victim makes room. */
bool quota_of_class_is_lacking(const sched_t *sched, const record_t *record);

/* For a job that lacks quota: as in sclass_reason_t. */
uint32_t quota_that_binds(const sched_t *sched, const record_t *record);

sclass_stock_t quota_stock_on(const sched_t *sched, const quota_t *quota,
			      const nodeset_t *nodes);

#endif
