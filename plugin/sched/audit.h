/* Keeping only the claims that can still come true (P3). */
#ifndef SCHED_AUDIT_H
#define SCHED_AUDIT_H

#include "plugin/sched/context.h"

/* Ends those that have failed, and expects the holders of ready ones to start.
 */
void audit_claims(sched_t *sched);

#endif
