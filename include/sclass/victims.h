/*
 * The victim search (V1-V4, A2, A5, P5).
 *
 * The problem is a model of the cluster that is never stricter than the real
 * allocator: what the model rules out cannot run. The allocator has the last
 * word on what the model accepts, through `confirm`.
 */
#ifndef SCLASS_VICTIMS_H
#define SCLASS_VICTIMS_H

#include <stdbool.h>
#include <stdint.h>

#include "sclass/class.h"
#include "sclass/config.h"

/* The caller gives them meaning: CPUs, memory, GPUs, GPUs of a type, ... */
#define SCLASS_MAX_RESOURCES 8

/* Limits and licenses that a job is over (A5) count as further quotas. */
#define SCLASS_MAX_SHORTFALLS 8
#define SCLASS_MAX_QUOTAS (SCLASS_MAX_QUOTA_LIMITS + SCLASS_MAX_SHORTFALLS)

typedef struct {
	int64_t of[SCLASS_MAX_RESOURCES];
} sclass_amount_t;

/* What a running job holds on one of the problem's nodes. */
typedef struct {
	int node;
	sclass_amount_t amount;
	uint64_t gpus; /* which ones; only for `link_score` */
} sclass_holding_t;

/* A running job that P1 allows; a heterogeneous job is one candidate. */
typedef struct {
	uint32_t job_id;
	sclass_class_t class;
	int64_t start_time;
	int64_t lost_work; /* from sclass_lost_work() */
	int64_t quota_relief[SCLASS_MAX_QUOTAS];
	const sclass_holding_t *holdings; /* at most one for each node */
	int holding_count; /* 0 if it only counts against the quota */
} sclass_candidate_t;

typedef struct {
	sclass_amount_t free; /* what is being vacated included */
	uint64_t free_gpus; /* only for `link_score` */
	bool pinned; /* holds a job that stays and is no candidate */
	uint32_t weight; /* among equal plans, lighter nodes win */
} sclass_node_t;

/*
 * One component of the preemptor. It takes `min_nodes` to `max_nodes` nodes
 * that no other component takes. Each of them gives `base`, and `unit` between
 * `min_node_units` and `max_node_units` times; together they give `units`.
 * A request that is the same on every node has only `base`. `min_nodes` is at
 * least 1, and no maximum may be left 0 to mean "no limit".
 */
typedef struct {
	const bool *usable; /* by node */
	const bool *required; /* by node, or NULL */
	int min_nodes, max_nodes;
	bool whole_nodes; /* no other job may stay on its nodes */
	sclass_amount_t base, unit;
	int64_t units, min_node_units, max_node_units;
} sclass_demand_t;

/* Both arrays belong to whoever passes or returns the plan. */
typedef struct {
	bool *stops; /* by candidate */
	int *component; /* by node: the demand that runs there, or -1 */
} sclass_plan_t;

typedef struct {
	int resource_count;
	const sclass_node_t *nodes;
	int node_count;
	const sclass_candidate_t *candidates;
	int candidate_count;
	const sclass_demand_t *demands;
	int demand_count;

	/* What the victims must give back, for each quota. */
	int quota_count;
	int64_t over_quota[SCLASS_MAX_QUOTAS];

	/*
	 * Whether the job really starts once `plan->stops` have gone: on the
	 * plan's nodes, or, if `anywhere`, on any usable ones, which it then
	 * writes into `plan->component`. Stopping more never turns it false.
	 * Its cost grows with the nodes it is given, and it need not look at
	 * the quota. NULL: the model is exact.
	 */
	bool (*confirm)(void *arg, sclass_plan_t *plan, bool anywhere);

	/* How well the job could be placed on these GPUs; more is better. */
	int64_t (*link_score)(void *arg, int node, uint64_t gpus); /* or NULL */
	void *arg;
} sclass_problem_t;

/* The units that a demand finds in an amount, or -1 if it has no room. */
int64_t sclass_demand_units(const sclass_demand_t *wants,
			    const sclass_amount_t *free, int resource_count);

/* V2, in thousandths of a GPU-second, for `milli_gpus` thousandths of a GPU. */
int64_t sclass_lost_work(int64_t milli_gpus, int64_t seconds_run,
			 int64_t restart_cost);

/*
 * Returns the number of victims, which may be 0, with a confirmed plan for
 * sclass_plan_destroy(). Returns -1 if no victims would let the job start, or
 * memory ran out. Equal work goes to fewer jobs, then to the newest, then to
 * the better-connected GPUs.
 *
 * Where the model rules the job out, that takes one pass and no `confirm`.
 * Where the model is right, `confirm` is called once. Otherwise it is called
 * O(log n + k log n) times, for n candidates and k victims in the plans tried.
 *
 * The search counts its steps; a step is about one look at one candidate.
 * With s for the number of nodes, candidates and holdings:
 *
 * - Branch and bound has 2,000,000 + 100 s steps, at most 400,000 of them for
 *   one node, and is greedy after that. Within them a one-node job gets the
 *   optimum.
 * - A larger job gets one round of choosing nodes, and 400,000 + 15 s steps for
 *   more rounds.
 * - Whether several components fit together is a hard problem. Where 20,000
 *   steps leave it open, `confirm` decides. After 32 such calls, V3 is only
 *   certain on the plan's own nodes.
 */
int sclass_victims_find(const sclass_problem_t *problem, sclass_plan_t *plan);
void sclass_plan_destroy(sclass_plan_t *plan);

#endif
