/* The history of the cluster that this host belongs to. A failure is an exit.
 */
#ifndef SCLASS_LIVE_H
#define SCLASS_LIVE_H

#include "contrib/sclass/history/mapping.h"
#include "contrib/sclass/slurm/cluster.h"

/* Until sclass is switched on, each partition is a base queue. */
void live_add_site(history_t *history, const cluster_t *cluster);

/* From slurmdbd, cut to [start, end). */
void live_add_jobs(history_t *history, const cluster_t *cluster, time_t start,
		   time_t end, mapping_t *mapping);

/* Slurm's ranges of node indexes, which may be NULL. Free it. */
nodeset_t *live_nodeset(const model_t *model, const int32_t *ranges);

/* The nodes and queues alone, by Slurm's own indexes, and all of them up. */
void live_add_nodes(model_t *model, const cluster_t *cluster,
		    const node_info_msg_t *nodes);

#endif
