/* The operators' controls, as they bear on Slurm's records (C1-C3). */
#ifndef CONTROLLER_CONTROLS_H
#define CONTROLLER_CONTROLS_H

#include "plugin/controller/compat/compat.h"
#include "sclass/controls.h"

/* These need the job read lock. A job may be any of its components. */
bool controls_pause(const char *queue);
bool controls_protect(const job_record_t *job);

/* Unix microseconds, or 0. */
int64_t controls_promoted_at(const job_record_t *job);

sclass_run_t controls_run_of(const job_record_t *job);

/* These need the job write lock. */

/* Forgets the marks of jobs that are past them. */
void controls_sweep(void);

/* C2: the job is no longer the one that was promoted. */
void controls_note_change(const job_record_t *leader);

#endif
