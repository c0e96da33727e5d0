/* What happens to a victim, from its signal to its requeue (P4, A3). */
#ifndef CONTROLLER_VICTIM_H
#define CONTROLLER_VICTIM_H

#include "plugin/controller/victim/terms.h"

/*
 * Records the preemption, and begins the grace. One that has none is stopped:
 * that returns false, and adds its work lost to `*lost`, in GPU-seconds. The
 * others' is logged as they end.
 */
bool victim_begin_grace(job_record_t *leader, job_record_t *preemptor,
			int64_t *lost);

/* Stops a job whose grace is over. It may be called again until it has gone. */
void victim_end_grace(job_record_t *job);

/* After a save by a victim whose run has ended, and is being cleaned up. */
void victim_note_late_save(job_record_t *job, int64_t lost_before);

/* For each job that is being deallocated, be it a victim or not. */
void victim_note_end(job_record_t *job, bool is_loading);

#endif
