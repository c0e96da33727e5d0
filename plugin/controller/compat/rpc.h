/* Serving one of slurmctld's RPCs, in all of its releases. */
#ifndef CONTROLLER_COMPAT_RPC_H
#define CONTROLLER_COMPAT_RPC_H

#include "plugin/controller/compat/compat.h"

#include "src/slurmctld/proc_req.h"

void compat_respond(slurm_msg_t *request, slurm_msg_type_t type, void *data);

#endif
