/* Clusters for the tests of the victim search, and the truth about them. */
#ifndef SCLASS_TESTS_WORLD_H
#define SCLASS_TESTS_WORLD_H

#include "sclass/victims.h"

#define MAX_DEMANDS 16

/* The search is not told of HIDDEN; only the allocator knows it. */
enum {
	GPUS,
	CPUS,
	MEMORY,
	TYPED_GPUS,
	HIDDEN,
	RESOURCES
};

typedef struct {
	sclass_problem_t problem;
	sclass_node_t *nodes;
	sclass_candidate_t *jobs;
	sclass_holding_t *holdings;
	int holding_count;
	sclass_demand_t demands[MAX_DEMANDS];
	bool *usable, *required; /* by demand and node */
	bool contiguous; /* the allocator wants a demand's nodes in a row */
	int calls; /* of `confirm` */
	uint64_t random;
} world_t;

/* Idle nodes of 8 GPUs, 64 CPUs and 512 GB, and room for `holdings` jobs. */
world_t *world_create(int nodes, int holdings, uint64_t seed);
void world_destroy(world_t *world);

/* From `low` to `high`, both included. */
int world_random(world_t *world, int low, int high);

/* A job without nodes; world_hold() gives some to the latest. */
sclass_candidate_t *world_start(world_t *world, sclass_class_t class,
				int64_t seconds_run);
void world_hold(world_t *world, int node, sclass_amount_t amount);

/* A low job on one node, with a CPU and a GB for each GPU. */
sclass_candidate_t *world_run(world_t *world, int node, int gpus,
			      int64_t seconds_run);

/* A component that wants `gpus` GPUs on each of `nodes` nodes. */
sclass_demand_t *world_want(world_t *world, int nodes, int gpus);

/* A component that wants `gpus` GPUs on any number of nodes. */
sclass_demand_t *world_want_total(world_t *world, int gpus);

void world_require(world_t *world, int demand, int node);
void world_exclude(world_t *world, int demand, int node);

/* Whether the job starts on exactly these nodes, within the quota. */
bool world_starts_on(const world_t *world, const sclass_plan_t *plan);

/* The rest tries every subset, so it is for at most this much. */
#define SMALL_NODES 6
#define SMALL_JOBS 14

/* Whether the job starts on any nodes, within the quota. */
bool world_starts(const world_t *world, const bool *stops);

/* Makes `confirm` the true allocator, which knows nothing of the quota. */
void world_use_allocator(world_t *world);

/* In the order of V1 and V2. */
typedef struct {
	sclass_class_t highest;
	int64_t work, jobs, start_times;
} loss_t;

loss_t world_loss(const world_t *world, const bool *stops);
int loss_compare(const loss_t *a, const loss_t *b);

/* False if no victims let the job start. */
bool world_optimum(const world_t *world, loss_t *best);

#endif
