/* Starts sclass-watcher beside a step's tasks, and ends it with them (V6). */
#ifndef SPANK_WATCHER_H
#define SPANK_WATCHER_H

#include <slurm/spank.h>

/* In slurmstepd, before the tasks are forked. `option` is --saves-to, or NULL.
 */
void watcher_prepare(spank_t spank, const char *option);

/* In each task, as the job's user. A job that cannot be watched runs as it is.
 */
void watcher_start(spank_t spank);

/* In slurmstepd, as each task exits. */
void watcher_note_exit(spank_t spank);

#endif
