/* Some nodes, with what is free on them and who could be stopped there. */
#ifndef CONTROLLER_LEDGER_H
#define CONTROLLER_LEDGER_H

#include "plugin/controller/records/demand.h"
#include "plugin/controller/records/queues.h"

/* It points to job records: destroy it before any lock is released. */
typedef struct {
	kinds_t kinds;
	bitstr_t *bitmap;
	int node_count;
	sclass_node_t *nodes;
	int *node_index; /* of each of `nodes`, in Slurm's table */
	int *slot; /* the reverse, or -1 */

	int candidate_count;
	sclass_candidate_t *candidates;
	job_record_t **leaders; /* of each candidate */

	int demand_count;
	sclass_demand_t *demands;
} ledger_t;

/* A job that may preempt. */
typedef struct {
	const job_record_t *job;
	const queue_t *queue;
	sclass_class_t class;
} preemptor_t;

/* With empty nodes. */
ledger_t *ledger_create(const kinds_t *kinds, bitstr_t *nodes);
void ledger_destroy(ledger_t *ledger);

/*
 * Enters the active jobs of the last census, but for victims in their grace.
 * Those that `preemptor`, which may be NULL, may stop become candidates.
 */
void ledger_add_jobs(ledger_t *ledger, const preemptor_t *preemptor);

/* Takes `amount`, of `kinds`, or else the whole node, on each of `nodes`. */
void ledger_take(ledger_t *ledger, bitstr_t *nodes, const kinds_t *kinds,
		 const sclass_amount_t *amount);

/* The problem of placing these components. It points into the ledger. */
sclass_problem_t ledger_problem(ledger_t *ledger, const component_t *components,
				int count);

#endif
