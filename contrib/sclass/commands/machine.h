/* What `sclass gres` and `sclass topo` share. */
#ifndef SCLASS_COMMAND_MACHINE_H
#define SCLASS_COMMAND_MACHINE_H

#include "sclass/topology.h"

#define MACHINE_INPUT_HELP                                                     \
	"  -i, --input=FILE.xml  read an lstopo export instead of this machine\n"

/*
 * The machine in the file `source`, or this one for NULL. If it has no GPUs or
 * cannot be read, prints why and returns NULL.
 */
sclass_machine_t *machine_open(const char *source);

bool machine_has_cores(const sclass_machine_t *machine);

/* Print what hwloc could not tell, each line after `prefix`. */
void machine_print_gaps(const sclass_machine_t *machine, const char *prefix);

/* The GPU's model, fit for a terminal. Free it. */
char *machine_gpu_model(const sclass_gpu_t *gpu);

#endif
