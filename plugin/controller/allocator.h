/* The real cons_tres, which has the last word on whether a job fits. */
#ifndef CONTROLLER_ALLOCATOR_H
#define CONTROLLER_ALLOCATOR_H

#include "plugin/controller/compat/compat.h"

/* The arguments of one select_p_job_test() call. */
typedef struct {
	job_record_t *job;
	bitstr_t *nodes; /* in: those on offer; out: those chosen */
	uint32_t min_nodes, max_nodes, req_nodes;
	uint16_t mode;
	list_t *candidates;
	list_t **victims;
	reserved_t *reserved;
	will_run_data_t *will_run;
} job_test_t;

typedef int (*allocator_t)(const job_test_t *test);

void allocator_set(allocator_t cons_tres);

/* A failure leaves `test->nodes` undefined. */
int allocator_test(const job_test_t *test);

#endif
