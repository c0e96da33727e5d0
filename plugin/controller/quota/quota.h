/* The GPUs that each queue holds, and whether its quota has room (A1). */
#ifndef CONTROLLER_QUOTA_H
#define CONTROLLER_QUOTA_H

#include "plugin/controller/records/queues.h"
#include "sclass/size.h"

/* A number of GPUs for each limit of a quota. */
typedef struct {
	int64_t by_limit[SCLASS_MAX_QUOTA_LIMITS];
} tally_t;

/* Forgets all usage, for a new count. */
void quota_reset(void);

/* Counts an active job (1), or takes it out again (-1). */
void quota_count(const job_record_t *job, int sign);

/* The GPUs of an active job. Zeros without a quota. */
tally_t quota_held(const queue_t *queue, const job_record_t *job);

/* What is left now; it is negative after a quota was lowered. */
tally_t quota_room(const queue_t *queue);

/* What is left once the victims in their grace have gone. */
tally_t quota_room_soon(const queue_t *queue);

/* The GPUs that `nodes`, which may be NULL, have. */
sclass_stock_t quota_stock(const sclass_quota_t *quota, bitstr_t *nodes);

/* Adds the least that a visited job needs on that many of `stock`'s nodes. */
void quota_add_need(sclass_need_t *need, const queue_t *queue,
		    const job_record_t *job, int node_count,
		    const sclass_stock_t *stock);

/* Whether `need` fits into `room` with GPUs out of `stock`. */
bool quota_fits(const queue_t *queue, const tally_t *room,
		const sclass_need_t *need, const sclass_stock_t *stock);

/*
 * Whether `room` is enough for all pending components of the job that Slurm is
 * testing. If so, it is left with what this component may take.
 */
bool quota_admits(const queue_t *queue, job_record_t *job, tally_t *room);

#endif
