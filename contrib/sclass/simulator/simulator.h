/* Plays a model with plugin/sched, on a controller that takes no time. */
#ifndef SCLASS_SIMULATOR_H
#define SCLASS_SIMULATOR_H

#include "contrib/sclass/simulator/model.h"

/* Slurm's default: the life of a job's credential. */
#define DEFAULT_REQUEUE_DELAY 120

typedef struct {
	const sclass_config_t *config;
	int64_t requeue_delay;

	/* The scheduler is told that all jobs are of one size and never save.
	 */
	bool is_youngest_first;

	/* If set: called after each moment, and the play ends once it is false.
	 */
	bool (*goes_on)(void *arg, const runs_t *runs, int64_t steps);
	void *arg;
} sim_options_t;

/*
 * All runs, by their start; free the items. A job that can never start has
 * none. `steps` counts work, where one is about a look at a node.
 */
runs_t sim_play(const model_t *model, const sim_options_t *options);

#endif
