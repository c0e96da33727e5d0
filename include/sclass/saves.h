/* Where a job saves, when it last did, and the work that is not saved (V6). */
#ifndef SCLASS_SAVES_H
#define SCLASS_SAVES_H

#include "sclass/comment.h"
#include "sclass/error.h"
#include "sclass/facts.h"

#define SCLASS_SAVES_OPTION "saves-to"

/* The variable of a job's SPANK environment that carries the option. */
#define SCLASS_SAVES_VARIABLE "_SLURM_SPANK_OPTION_sclass_saves_to"

/*
 * With a job's id after it, the variable in which the controller tells the node
 * what to watch. The id keeps it from the jobs that inherit it, and srun passes
 * on whatever begins with "SLURM_".
 */
#define SCLASS_WATCH_VARIABLE "SLURM_SCLASS_SAVES_TO_"

/*
 * "saved JOBID AGE": the job finished a save AGE seconds ago. The answer is for
 * how many seconds it should send no other.
 */
#define SCLASS_SAVED_VERB "saved"

/* False if neither names a path. Either may be NULL; the option goes first. */
bool sclass_saves_path(const char *option, const char *comment,
		       sclass_value_t *path);

/* Returns -1 if they name a path that cannot be one. */
int sclass_saves_check(const char *option, const char *comment,
		       sclass_error_t *err);

/* One run of a job. For a run that goes on, `end` is now. */
typedef struct {
	int64_t start, end; /* Unix time */
	int64_t suspended; /* seconds between the two */
} sclass_span_t;

/* The time of the run's last save, or 0. One from an earlier run is none. */
int64_t sclass_saved_at(const sclass_save_t *save, sclass_span_t run);

/*
 * For how long it has worked since its last save, or else since its start. The
 * work that a preempted run has lost is this times its GPUs.
 */
int64_t sclass_unsaved_seconds(const sclass_save_t *save, sclass_span_t run);

/* Notes a save at `at`. False if it is before the run, or not the latest. */
bool sclass_save_note(sclass_save_t *save, sclass_span_t run, int64_t at,
		      bool is_preempted);

/* How many jobs have reported in this window of time, and in the one before. */
typedef struct {
	int64_t window;
	int64_t jobs, jobs_before;
} sclass_reporters_t;

/*
 * Counts the report of a save at `at`, by a job whose last was at `last`.
 * Returns the pause, in seconds, that keeps all these jobs together to a
 * hundred reports a second.
 */
int64_t sclass_reporters_count(sclass_reporters_t *reporters, int64_t now,
			       int64_t at, int64_t last);

#endif
