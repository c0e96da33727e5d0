/* Telling a victim that its grace has begun (P4). */
#ifndef CONTROLLER_VICTIM_SIGNALS_H
#define CONTROLLER_VICTIM_SIGNALS_H

#include "plugin/controller/compat/compat.h"

/* Whether signals_send() would reach a process of any component. */
bool signals_would_reach(job_record_t *leader);

/* Signals one component. */
void signals_send(job_record_t *job);

/* Puts a line in the job's output, or on the terminal of its srun or salloc. */
void signals_send_notice(job_record_t *job);

#endif
