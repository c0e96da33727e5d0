/* What a job needs of a quota (A1). */
#ifndef CONTROLLER_QUOTA_H
#define CONTROLLER_QUOTA_H

#include "plugin/controller/compat/compat.h"
#include "sclass/resources.h"

/* The GPUs that `nodes`, which may be NULL, have. */
sclass_stock_t quota_stock(const sclass_quota_t *quota, bitstr_t *nodes);

/* Adds the least that a visited job needs on that many of `stock`'s nodes. */
void quota_add_need(sclass_need_t *need, const sclass_quota_t *quota,
		    const job_record_t *job, int node_count,
		    const sclass_stock_t *stock);

/*
 * Whether `room` is enough for all pending components of the job that Slurm is
 * testing. If so, it is left with what this component may take.
 */
bool quota_admits(const sclass_quota_t *quota, job_record_t *job,
		  sclass_tally_t *room);

#endif
