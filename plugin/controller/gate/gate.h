/*
 * Every start passes here. The gate refuses a job whose turn it is not, and
 * takes away the nodes and GPUs that are not for it (O1, O3, O5, P3, A1).
 */
#ifndef CONTROLLER_GATE_H
#define CONTROLLER_GATE_H

#include "plugin/controller/allocator.h"

/* For SELECT_MODE_RUN_NOW, and for backfill's SELECT_MODE_WILL_RUN. */
int gate_test(job_test_t *test);

#endif
