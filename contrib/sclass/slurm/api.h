/*
 * Calls into libslurm. Each is one RPC. A failure is one line and an exit,
 * and what libslurm itself would print is held back.
 */
#ifndef SCLASS_API_H
#define SCLASS_API_H

#include "contrib/sclass/command.h"
#include "contrib/sclass/slurm/compat.h"

/* Bracket every use of libslurm that can print. */
void api_enter(void);
void api_leave(void);

/* Exit with the cause of a failed call to `daemon`. */
_Noreturn void api_fail(const char *daemon, int error);

/* NULL, with errno set, if the controller does not answer. */
slurm_conf_t *api_try_conf(void);

/* NULL if PrivateData hides them from this user. */
partition_info_msg_t *api_partitions(void);
node_info_msg_t *api_nodes(void);
reserve_info_msg_t *api_reservations(void);

/* `details`: the GPUs of running jobs node by node. */
job_info_msg_t *api_jobs(bool details);

/* The items of a list, which may be NULL, ended by NULL. Free the array. */
void **api_list_items(slurm_list_t *list);

/* A time in sacct's syntax, or -1. */
time_t api_parse_time(const char *text);

#endif
