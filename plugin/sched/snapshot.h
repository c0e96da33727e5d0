/* Some nodes, with what is free on them and who could be stopped there. */
#ifndef SCHED_SNAPSHOT_H
#define SCHED_SNAPSHOT_H

#include "plugin/sched/relief.h"

/* The job for which the nodes are looked at. */
typedef struct {
	const record_t *record;
	const option_t *option;
	const overrun_t *overrun;
	bool may_preempt, disregards_pause;
	int64_t gone_before; /* a job that would leave later stays */
} subject_t;

/* A running job that matters on the nodes. */
typedef struct {
	job_t *job;
	nodeset_t *excluded; /* where the subject cannot be while it runs, or
				NULL */
	bool is_leaving; /* in time */
	int candidate; /* or -1 */
	int64_t leaves_at; /* if it is leaving or a candidate */
} occupant_t;

typedef struct snapshot {
	sclass_kinds_t kinds;
	int access; /* the kind that is SCLASS_NODE_ACCESS, or -1 */
	int node_count;
	sclass_node_t *nodes;
	int *node_index; /* of each of `nodes` */
	int *slot; /* the reverse, or -1 */
	nodeset_t *claimed; /* by the claims that were added */

	/* These point to jobs, and hold until the next event. */
	SCLASS_ARRAY(occupant_t) occupants;
	SCLASS_ARRAY(sclass_candidate_t) candidates;

	int demand_count;
	sclass_demand_t *demands;
} snapshot_t;

/* With empty nodes. */
snapshot_t *snapshot_create(const sched_t *sched, const sclass_kinds_t *kinds,
			    const nodeset_t *nodes);
void snapshot_destroy(snapshot_t *snapshot);

/*
 * Enters the running jobs; victims in their grace count as gone. Those that
 * `subject`, which may be NULL, may stop become candidates.
 */
void snapshot_add_jobs(sched_t *sched, snapshot_t *snapshot,
		       const subject_t *subject);

void snapshot_add_claim(sched_t *sched, snapshot_t *snapshot,
			const claim_t *claim, const subject_t *subject);

/* The problem of placing a request. It points into the snapshot. */
sclass_problem_t snapshot_problem(snapshot_t *snapshot,
				  const sclass_request_model_t *model);

/* The nodes that a solution gives to one component. Free them. */
nodeset_t *snapshot_nodes_of(const sched_t *sched, const snapshot_t *snapshot,
			     const sclass_plan_t *solution, int component);

bool occupant_matters_on(const occupant_t *occupant, const nodeset_t *nodes);

#endif
