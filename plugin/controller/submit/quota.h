/* Refusing a job that is larger than its queue's quota (A1). */
#ifndef CONTROLLER_SUBMIT_QUOTA_H
#define CONTROLLER_SUBMIT_QUOTA_H

#include "plugin/controller/submit/target.h"
#include "sclass/size.h"

/*
 * The size of `job` once `desc` is applied to it. Either may be NULL. The
 * result points into both.
 */
sclass_size_t submit_size(const job_desc_msg_t *desc, const job_record_t *job);

/* Whether the update says anything that submit_size() reads. */
bool submit_resizes(const job_desc_msg_t *desc);

/*
 * Returns 0 if the quota of any of the target's queues has room for this size
 * on top of `*need`. That holds the earlier components of a heterogeneous job,
 * or zeros, and grows by this one.
 */
int submit_check_quota(const target_t *target, const sclass_size_t *size,
		       sclass_class_t class, sclass_need_t *need,
		       sclass_error_t *err);

#endif
