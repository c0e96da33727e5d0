/* The one walk over all jobs, which finds what no hook has told of. */
#ifndef CONTROLLER_SCAN_H
#define CONTROLLER_SCAN_H

#include "sclass/sched.h"

typedef enum {
	SCAN_ROUTINE,
	SCAN_QUEUES, /* any job may be in other queues now */
	SCAN_FIRST, /* for a new scheduler */
} scan_kind_t;

void scan_jobs(sclass_sched_t *sched, scan_kind_t kind);

/* The nodes that pending jobs without a class could use, as of the last scan.
 */
const nodeset_t *scan_nodes_of_classless(void);

#endif
