/* Who may share a node with whom, in each of Slurm's releases. */
#ifndef CONTROLLER_COMPAT_SHARING_H
#define CONTROLLER_COMPAT_SHARING_H

#include "plugin/controller/compat/compat.h"

/* --exclusive=user, or the partition's ExclusiveUser. */
bool compat_wants_own_nodes(const job_record_t *job);

/* --exclusive=topo, or ExclusiveTopo, where the topology has such a thing. */
bool compat_wants_own_blocks(const job_record_t *job);

/* Adds the nodes of the same switches or blocks, by the job's topology. */
void compat_add_whole_blocks(const job_record_t *job, bitstr_t *nodes);

#endif
