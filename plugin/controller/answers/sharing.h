/* GPUs that are cut into shards or MPS. */
#ifndef CONTROLLER_SHARING_H
#define CONTROLLER_SHARING_H

#include "plugin/controller/compat/compat.h"

/*
 * Takes out of `nodes` those where the jobs that stay leave a visited job too
 * few whole GPUs, or too little of one. False if the rest cannot be enough.
 */
bool sharing_narrow(const job_record_t *job, list_t *staying, bitstr_t *nodes);

#endif
