/* The thread that runs the cycles: each second, and soon after a change. */
#ifndef CONTROLLER_AGENT_H
#define CONTROLLER_AGENT_H

#include <stdbool.h>

/* Neither may be called with one of slurmctld's locks held. */
int agent_start(void);
void agent_stop(void);

/* These may be called with any locks. */
void agent_wake(void);

/* Has Slurm's scheduler make a pass, once the cycle in hand is over. */
void agent_request_pass(void);

/* Has sclass.conf read again before the next cycle. */
void agent_reload(void);

#endif
