/* Preempted runs from the accounting, each with its preemptor. */
#ifndef SCLASS_PREEMPTED_RUNS_H
#define SCLASS_PREEMPTED_RUNS_H

#include "contrib/sclass/reports/selection.h"

/* A heterogeneous job is one: its amounts are the sums of its components'. */
typedef struct {
	const slurmdb_job_rec_t *victim; /* its first component */
	sclass_facts_t facts; /* of this run alone */
	int64_t gpus, billing;
	int64_t ended_at, unsaved_seconds;
	int64_t lost_gpu_seconds, lost_billing_seconds;

	/* NULL if it is not known, or PrivateData hides it. */
	const slurmdb_job_rec_t *preemptor;
	int64_t preemptor_gpus;
} preempted_run_t;

typedef struct {
	preempted_run_t *runs; /* in the order in which they ended */
	int count;
} preempted_runs_t;

/* The records live as long as `accounting` is open. Free `runs`. */
preempted_runs_t preempted_runs_load(const cluster_t *cluster,
				     accounting_t *accounting,
				     const selection_t *selection);

#endif
