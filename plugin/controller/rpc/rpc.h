/* Calls from the command and from jobs; see sclass/rpc.h. */
#ifndef CONTROLLER_RPC_H
#define CONTROLLER_RPC_H

#include "plugin/controller/compat/compat.h"
#include "sclass/error.h"
#include "sclass/rpc.h"

typedef struct {
	uid_t uid; /* as Slurm has authenticated it */
	int argc;
	char **argv; /* after the verb; anybody's text, but none is NULL */
	char *text; /* an xstring: the answer, or the cause of a failure */
} rpc_call_t;

/* Before slurmctld serves requests. */
void rpc_start(void);

/* Adds to the text, and returns `outcome`. */
sclass_outcome_t rpc_answer(rpc_call_t *call, sclass_outcome_t outcome,
			    const char *format, ...) SCLASS_PRINTF(3);

/* Digits alone, below the values to which Slurm gives meanings. */
bool rpc_read_number(const char *text, uint32_t *number);

/*
 * The verbs. Each runs in its call's thread, with no lock held, beside any
 * number of others, and checks for itself who is calling.
 */
sclass_outcome_t rpc_saved(rpc_call_t *call);
sclass_outcome_t rpc_status(rpc_call_t *call);
sclass_outcome_t rpc_pause(rpc_call_t *call);
sclass_outcome_t rpc_resume(rpc_call_t *call);
sclass_outcome_t rpc_promote(rpc_call_t *call);
sclass_outcome_t rpc_protect(rpc_call_t *call);

#endif
