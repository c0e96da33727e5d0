/*
 * An array's exit status, by which afterok and afternotok judge it (P4).
 *
 * Slurm keeps only the highest of its tasks, and has counted a victim's before
 * we hear of it. So the array's facts keep the status to go back to.
 */
#ifndef CONTROLLER_VICTIM_ARRAY_H
#define CONTROLLER_VICTIM_ARRAY_H

#include "plugin/controller/compat/compat.h"

/* These take any job, and do nothing unless it is a task. */

/* As its grace begins. `may_exit`: it may do so, and run again. */
void array_note_grace(const job_record_t *task, bool may_exit);

/* The end that Slurm has just counted gives way to the task's present state. */
void array_recount(const job_record_t *task);

/* After the end of every run. */
void array_note_end(const job_record_t *task);

#endif
