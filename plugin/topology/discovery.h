/* The stages of sclass_machine_load(). */
#ifndef SCLASS_DISCOVERY_H
#define SCLASS_DISCOVERY_H

#include "sclass/topology.h"

/* Load `hwloc`, whose filters are set, from an lstopo export. 0 or -1. */
int sclass_discover_xml(hwloc_topology_t hwloc, const char *path,
			sclass_error_t *err);

/* Fill in `gpus` and the graph's count. 0 or -1. */
int sclass_discover_gpus(sclass_machine_t *machine, sclass_error_t *err);

/* Fill in the rest of the graph. */
void sclass_discover_links(sclass_machine_t *machine);

#endif
