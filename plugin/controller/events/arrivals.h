/*
 * Jobs that have arrived or are being updated. The hooks come before a record
 * is complete, so they leave a note with its time (O2), and the event follows.
 */
#ifndef CONTROLLER_ARRIVALS_H
#define CONTROLLER_ARRIVALS_H

#include "plugin/controller/compat/compat.h"
#include "sclass/sched.h"

void arrivals_note(uint32_t job_id);

/* Before the update is applied. `sched` may be NULL. */
void arrivals_note_update(sclass_sched_t *sched, job_record_t *job);

/* A victim, which has news once it is no longer completing. */
void arrivals_note_victim(uint32_t job_id);

void arrivals_flush(sclass_sched_t *sched);

/* The job that Slurm is testing, or 0. */
void arrivals_set_tested(uint32_t job_id);

/* For that job, which is pending. False while an update of it is unread. */
bool arrivals_admit(sclass_sched_t *sched, job_record_t *leader);

#endif
