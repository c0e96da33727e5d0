/* Binds a task to the cores and memory that are nearest to its GPUs (T4). */
#ifndef SCLASS_BINDING_H
#define SCLASS_BINDING_H

#include <slurm/spank.h>

/* In srun, before it launches a step. */
void binding_note_options(void);

/* In slurmstepd, once for a step, before its tasks are forked. */
void binding_prepare(spank_t spank);

/* In each task. A task that cannot be bound runs as it is. */
void binding_apply(spank_t spank);

void binding_finish(void);

#endif
