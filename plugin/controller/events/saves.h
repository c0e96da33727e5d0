/* Jobs' saves (V6). */
#ifndef CONTROLLER_SAVES_H
#define CONTROLLER_SAVES_H

#include "plugin/controller/compat/compat.h"

/* For job_submit: refuses a path that cannot be one. */
int saves_check_new(const job_desc_msg_t *desc, char **message);

/* As a job starts, before its launch: tells its node what to watch. */
void saves_note_start(job_record_t *job);

/*
 * For all components of a job that runs, or is ending. Returns for how many
 * seconds it should report no other.
 */
int64_t saves_note(job_record_t *leader, time_t at);

/* Each cycle: has Slurm write the saves to its state, when that is due. */
void saves_store(void);

#endif
