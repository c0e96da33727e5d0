/* Calls to sclass in the controller. As in api.h, a failure is an exit. */
#ifndef SCLASS_COMMAND_RPC_H
#define SCLASS_COMMAND_RPC_H

#include "contrib/sclass/command.h"
#include "sclass/rpc.h"

/*
 * `words` are a verb and its arguments, ended by NULL. Exits only if slurmctld
 * does not answer. Free `*text`.
 */
sclass_outcome_t rpc_try(const char *const *words, char **text);

/* The same, but it exits with the cause unless that was done. Free the text. */
char *rpc_call(const char *const *words);

/* The exit status for an outcome. */
status_t rpc_exit_status(sclass_outcome_t outcome);

#endif
