/* The thread that runs the reviews: each second, and soon after a change. */
#ifndef CONTROLLER_AGENT_H
#define CONTROLLER_AGENT_H

#include <stdbool.h>

/* Neither may be called with one of slurmctld's locks held. */
int agent_start(void);
void agent_stop(void);

/* These may be called with any locks. */
void agent_wake(void);

/* Has sclass.conf read again before the next review. */
void agent_reload(void);

#endif
