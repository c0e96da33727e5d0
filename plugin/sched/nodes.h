/* What the nodes have. */
#ifndef SCHED_NODES_H
#define SCHED_NODES_H

#include "plugin/sched/context.h"

sclass_amount_t node_amount(const node_t *node, const sclass_kinds_t *kinds);

/* The GPUs of a type, or of all types if it is 0, among these portions. */
int64_t portions_gpus(const sclass_portion_t *portions, int count,
		      uint32_t type);

/* The nodes that they are on. Free them. */
nodeset_t *portions_nodes(const sched_t *sched,
			  const sclass_portion_t *portions, int count);

#endif
