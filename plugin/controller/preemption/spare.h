/* What other jobs may have of claimed nodes: all that no holder needs (P3). */
#ifndef CONTROLLER_SPARE_H
#define CONTROLLER_SPARE_H

#include "plugin/controller/compat/compat.h"

/* Counts it, from the claims and the runners of the last census. */
void spare_update(void);

/* Until the next count, these nodes have none. NULL for all nodes. */
void spare_forget(bitstr_t *nodes);

/* The claimed nodes, but for the holder's own; NULL if none. Free it. */
bitstr_t *spare_claimed_nodes(uint32_t job_id);

/* Takes out of `claimed` the nodes that have something to spare for the job. */
void spare_open(const job_record_t *job, bitstr_t *claimed);

/* Whether what the allocator has picked on `claimed` nodes is all spare. */
bool spare_covers(const job_record_t *job, bitstr_t *claimed);

#endif
