/* The real cons_tres, which has the last word on whether a job fits. */
#include "plugin/controller/allocator.h"

static allocator_t allocator;

void allocator_set(allocator_t cons_tres)
{
	allocator = cons_tres;
}

int allocator_test(const job_test_t *test)
{
	return allocator(test);
}
