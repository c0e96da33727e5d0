/* Keeping what the allocator picks within a quota (A1). */
#ifndef CONTROLLER_QUOTA_FIT_H
#define CONTROLLER_QUOTA_FIT_H

#include "plugin/controller/allocator.h"
#include "plugin/controller/quota/quota.h"

/*
 * placement_allocate(), with no more GPUs than `room`. A range of nodes, whole
 * nodes and GPUs of no named type leave it to cons_tres how many they are.
 */
int quota_allocate(job_test_t *test, const sclass_quota_t *quota,
		   const sclass_tally_t *room);

#endif
