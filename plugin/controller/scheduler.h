/* slurmctld's one scheduler. All of this needs the job write lock. */
#ifndef CONTROLLER_SCHEDULER_H
#define CONTROLLER_SCHEDULER_H

#include "plugin/controller/compat/compat.h"
#include "sclass/sched.h"

/* NULL while Slurm loads its state, and until somebody needs it. */
sclass_sched_t *scheduler_get(void);

/* Makes it if need be, and tells it of what has happened. Not for every hook.
 */
sclass_sched_t *scheduler_catch_up(void);

/* Before the settings or the nodes are replaced. */
void scheduler_forget(void);

/* Something may have changed that only a scan of all jobs finds. */
void scheduler_request_scan(void);

/* Catches up, and makes that scan now. */
void scheduler_read_all(void);

/* A cycle and its actions. It needs the node write lock too. */
sclass_backlog_t scheduler_run_cycle(void);

#endif
