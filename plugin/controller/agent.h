/* The thread that runs the cycles: each second, and soon after a change. */
#ifndef CONTROLLER_AGENT_H
#define CONTROLLER_AGENT_H

#include "plugin/controller/compat/compat.h"

/* Those of a cycle. */
extern const slurmctld_lock_t agent_locks;

/* Neither may be called with one of slurmctld's locks held. */
int agent_start(void);
void agent_stop(void);

/* These may be called with any locks. */
void agent_wake(void);

/* Has Slurm's scheduler make a pass, once the cycle in hand is over. */
void agent_request_pass(void);

/* Has sclass.conf read again before the next cycle. */
void agent_reload(void);

/* With no lock: waits for that, for a second or two at most. */
void agent_await_reload(void);

/* Not on a backup that stands by, nor before or after slurmctld's main loop. */
bool agent_is_in_charge(void);

#endif
