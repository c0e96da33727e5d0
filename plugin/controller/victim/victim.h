/* What happens to a victim, from its signal to its requeue (P4, A3). */
#ifndef CONTROLLER_VICTIM_H
#define CONTROLLER_VICTIM_H

#include "plugin/controller/victim/terms.h"

/* Records the preemption, and begins the grace; or stops it, if it has none. */
void victim_begin_grace(job_record_t *leader, job_record_t *preemptor);

/* Stops a job whose grace is over. It may be called again until it has gone. */
void victim_end_grace(job_record_t *job);

/* For each job that is being deallocated, be it a victim or not. */
void victim_note_end(job_record_t *job);

#endif
