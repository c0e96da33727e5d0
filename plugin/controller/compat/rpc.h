/* Serving one of slurmctld's RPCs, in all of its releases. */
#ifndef CONTROLLER_COMPAT_RPC_H
#define CONTROLLER_COMPAT_RPC_H

#include "plugin/controller/compat/compat.h"

#include "src/slurmctld/proc_req.h"

typedef void (*rpc_handler_t)(slurm_msg_t *message);

/* For good, since the library stays loaded. `slurms` gets the old handler. */
void compat_intercept_rpc(slurm_msg_type_t type, rpc_handler_t ours,
			  rpc_handler_t *slurms);

/*
 * Up to 23.11, sbatch's heterogeneous job may be pending although it has been
 * refused: Slurm cancels it only after the reply, and without a lock.
 */
void compat_watch_het_submissions(void);
bool compat_het_submission_is_open(void);

void compat_respond(slurm_msg_t *request, slurm_msg_type_t type, void *data);

#endif
