/* The metrics of sclass's own health. */
#ifndef SCLASS_HEALTH_H
#define SCLASS_HEALTH_H

#include "contrib/sclass/slurm/cluster.h"

void health_print(const cluster_t *cluster);

#endif
