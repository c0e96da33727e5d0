/* Doing what the scheduler has decided. */
#ifndef CONTROLLER_ACTIONS_H
#define CONTROLLER_ACTIONS_H

#include "sclass/sched.h"

/* After any call to it. Only a cycle leaves actions that stop or start a job.
 */
void actions_carry_out(sclass_sched_t *sched);

#endif
