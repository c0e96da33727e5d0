/* Whether the demands fit on distinct nodes: a search over kinds of node. */
#include "fit.h"

#include <stdlib.h>
#include <string.h>

#include "cost.h"

/* Steps that a test may spend on taking choices back; few once all are used. */
#define MAX_RETRY_STEPS 20000
#define MIN_RETRY_STEPS 100
#define TOTAL_RETRY_STEPS 1000000

typedef struct {
	int64_t *capacity; /* by demand */
	int owner; /* the demand that requires these nodes, or -1 */
	int nodes; /* 0: the entry is free */
	int left; /* not taken so far in this test */
	int takers; /* demands that have room here */
	int64_t size; /* the largest capacity */
} kind_t;

/* A kind as one demand sees it. */
typedef struct {
	kind_t *kind;
	int64_t capacity;
} source_t;

typedef struct {
	source_t *sources; /* the largest first */
	int source_count;
	int nodes; /* taken so far */
	int64_t units;
	int least_nodes; /* that it would add if it were alone */
} share_t;

typedef struct {
	int demand, source, nodes;
} choice_t;

struct fit {
	const sclass_problem_t *problem;
	int64_t *effort;
	kind_t *kinds;
	int kind_count;
	int *kind_of; /* by node; -1 before it is set */
	int *owner; /* by node */
	bool required_twice;
	int *by_weight; /* nodes; sorted on first use */
	bool sorted;
	share_t *shares; /* by demand */
	choice_t *choices; /* a stack */
	int depth;
	int64_t retry_steps; /* left */
};

fit_t *fit_create(arena_t *arena, const sclass_problem_t *problem,
		  int64_t *effort)
{
	size_t nodes = problem->node_count, demands = problem->demand_count;
	int64_t *capacities;
	source_t *sources;
	fit_t *fit;

	if (!ARENA_ARRAY(arena, fit, 1))
		return NULL;
	ARENA_ARRAY(arena, fit->kinds, nodes);
	ARENA_ARRAY(arena, fit->kind_of, nodes);
	ARENA_ARRAY(arena, fit->owner, nodes);
	ARENA_ARRAY(arena, fit->by_weight, nodes);
	ARENA_ARRAY(arena, fit->shares, demands);
	ARENA_ARRAY(arena, fit->choices, nodes * demands);
	ARENA_ARRAY(arena, capacities, nodes * demands);
	ARENA_ARRAY(arena, sources, nodes * demands);
	if (arena->failed)
		return NULL;

	fit->problem = problem;
	fit->effort = effort;
	fit->retry_steps = TOTAL_RETRY_STEPS;
	for (size_t n = 0; n < nodes; n++) {
		fit->kinds[n].capacity = capacities + n * demands;
		fit->kind_of[n] = fit->owner[n] = -1;
		fit->by_weight[n] = (int) n;
	}
	for (size_t d = 0; d < demands; d++) {
		const bool *required = problem->demands[d].required;

		fit->shares[d].sources = sources + d * nodes;
		for (size_t n = 0; required && n < nodes; n++) {
			if (!required[n])
				continue;
			fit->required_twice |= fit->owner[n] >= 0;
			fit->owner[n] = (int) d;
		}
	}
	return fit;
}

static int find_kind(fit_t *fit, int owner, const int64_t *capacity)
{
	int demands = fit->problem->demand_count, unused = fit->kind_count;
	size_t size = demands * sizeof(*capacity);
	kind_t *kind;

	for (int k = 0; k < fit->kind_count; k++) {
		kind = &fit->kinds[k];
		if (!kind->nodes)
			unused = k;
		else if (kind->owner == owner &&
			 kind->capacity[0] == capacity[0] &&
			 !memcmp(kind->capacity, capacity, size))
			return k;
	}
	fit->kind_count += unused == fit->kind_count;
	kind = &fit->kinds[unused];
	memcpy(kind->capacity, capacity, size);
	kind->owner = owner;
	kind->takers = 0;
	kind->size = 0;
	for (int d = 0; d < demands; d++) {
		kind->takers += capacity[d] != NO_ROOM;
		kind->size = GREATER(kind->size, capacity[d]);
	}
	return unused;
}

void fit_set_node(fit_t *fit, int node, const int64_t *capacity)
{
	if (fit->kind_of[node] >= 0)
		fit->kinds[fit->kind_of[node]].nodes--;
	fit->kind_of[node] = find_kind(fit, fit->owner[node], capacity);
	fit->kinds[fit->kind_of[node]].nodes++;
}

static int compare_sources(const void *left, const void *right)
{
	const source_t *a = left, *b = right;

	if (a->capacity != b->capacity)
		return COMPARE(b->capacity, a->capacity);
	if (a->kind->takers != b->kind->takers)
		return COMPARE(a->kind->takers, b->kind->takers);
	return COMPARE(a->kind, b->kind);
}

/* Starts a demand with its required nodes. False if they will not do. */
static bool start_share(fit_t *fit, int demand)
{
	share_t *share = &fit->shares[demand];

	*share = (share_t){ .sources = share->sources };
	for (int k = 0; k < fit->kind_count; k++) {
		kind_t *kind = &fit->kinds[k];
		int64_t capacity = kind->capacity[demand];

		kind->left = kind->nodes;
		if (!kind->nodes)
			continue;
		if (kind->owner == demand) {
			if (capacity == NO_ROOM)
				return false;
			share->nodes += kind->nodes;
			share->units += kind->nodes * capacity;
		} else if (kind->owner < 0 && capacity != NO_ROOM) {
			share->sources[share->source_count++] =
				(source_t){ kind, capacity };
		}
	}
	qsort(share->sources, share->source_count, sizeof(source_t),
	      compare_sources);
	*fit->effort += fit->kind_count;
	return share->nodes <= fit->problem->demands[demand].max_nodes;
}

/* Changes the latest choice by this many nodes. */
static void adjust(fit_t *fit, int nodes)
{
	choice_t *choice = &fit->choices[fit->depth - 1];
	share_t *share = &fit->shares[choice->demand];
	const source_t *source = &share->sources[choice->source];

	choice->nodes += nodes;
	share->nodes += nodes;
	share->units += nodes * source->capacity;
	source->kind->left -= nodes;
}

static void unwind(fit_t *fit, int depth)
{
	for (; fit->depth > depth; fit->depth--)
		adjust(fit, -fit->choices[fit->depth - 1].nodes);
}

/*
 * Completes a demand from its sources, starting at `first`. It takes the
 * largest, so if it fails, every other choice among them would.
 */
static bool complete(fit_t *fit, int demand, int first)
{
	const sclass_demand_t *wants = &fit->problem->demands[demand];
	const share_t *share = &fit->shares[demand];
	int depth = fit->depth;

	for (int s = first;; s++) {
		int64_t nodes = wants->min_nodes - share->nodes;
		int64_t units = wants->units - share->units;
		const source_t *source = &share->sources[s];

		++*fit->effort;
		if (nodes <= 0 && units <= 0)
			return true;
		if (s == share->source_count)
			break;
		if (units > 0 && source->capacity > 0)
			nodes = GREATER(nodes,
					divide_up(units, source->capacity));
		nodes = LESSER(nodes, wants->max_nodes - share->nodes);
		nodes = LESSER(nodes, source->kind->left);
		if (nodes > 0) {
			fit->choices[fit->depth++] = (choice_t){ demand, s, 0 };
			adjust(fit, (int) nodes);
		}
	}
	unwind(fit, depth);
	return false;
}

static bool fits_alone(fit_t *fit, int demand)
{
	share_t *share = &fit->shares[demand];

	if (!start_share(fit, demand) || !complete(fit, demand, 0))
		return false;
	share->least_nodes = share->nodes;
	unwind(fit, 0);
	share->least_nodes -= share->nodes;
	return true;
}

static bool is_confined(const fit_t *fit, int demand, int to_demand)
{
	const share_t *share = &fit->shares[demand];

	for (int s = 0; s < share->source_count; s++)
		if (share->sources[s].kind->capacity[to_demand] == NO_ROOM)
			return false;
	return true;
}

/* Whether the demands that only have this one's nodes need too many of them. */
static bool is_crowded(const fit_t *fit, int demand)
{
	const share_t *share = &fit->shares[demand];
	int64_t nodes = 0;

	for (int s = 0; s < share->source_count; s++)
		nodes += share->sources[s].kind->nodes;
	for (int d = 0; d < fit->problem->demand_count; d++)
		if (is_confined(fit, d, demand))
			nodes -= fit->shares[d].least_nodes;
	*fit->effort += fit->problem->demand_count;
	return nodes < 0;
}

/* Whether the demands together use up more units than the nodes have. */
static bool is_overdrawn(const fit_t *fit)
{
	int64_t units = 0;

	for (int k = 0; k < fit->kind_count; k++)
		if (fit->kinds[k].owner < 0)
			units += fit->kinds[k].nodes * fit->kinds[k].size;
	for (int d = 0; d < fit->problem->demand_count; d++) {
		const share_t *share = &fit->shares[d];
		int64_t smallest = share->source_count ? INT64_MAX : 0;

		for (int s = 0; s < share->source_count; s++)
			smallest =
				LESSER(smallest, share->sources[s].kind->size);
		units -= GREATER(fit->problem->demands[d].units - share->units,
				 share->least_nodes * smallest);
	}
	return units < 0;
}

/* Depth first: when a demand fails, an earlier choice gives up one node. */
static fit_answer_t search(fit_t *fit)
{
	int demands = fit->problem->demand_count, demand = 0, first = 0;
	int64_t limit =
		*fit->effort +
		(fit->retry_steps > 0 ? MAX_RETRY_STEPS : MIN_RETRY_STEPS) +
		(int64_t) demands * (fit->kind_count + 1);

	while (*fit->effort <= limit) {
		if (complete(fit, demand, first)) {
			if (++demand == demands)
				return FIT_YES;
			first = 0;
			continue;
		}
		if (first) /* giving up still more of that choice cannot help */
			unwind(fit, fit->depth - 1);
		while (fit->depth && !fit->choices[fit->depth - 1].nodes)
			fit->depth--;
		if (!fit->depth)
			return FIT_NO;
		adjust(fit, -1);
		demand = fit->choices[fit->depth - 1].demand;
		first = fit->choices[fit->depth - 1].source + 1;
	}
	return FIT_UNDECIDED;
}

fit_answer_t fit_test(fit_t *fit)
{
	int demands = fit->problem->demand_count;
	fit_answer_t answer;
	int64_t before;

	if (fit->required_twice)
		return FIT_NO;
	fit->depth = 0;
	for (int d = 0; d < demands; d++)
		if (!fits_alone(fit, d))
			return FIT_NO;
	for (int d = 0; d < demands; d++)
		if (is_crowded(fit, d))
			return FIT_NO;
	if (is_overdrawn(fit))
		return FIT_NO;

	before = *fit->effort;
	answer = search(fit);
	fit->retry_steps -= *fit->effort - before;
	return answer;
}

static int compare_weights(const void *left, const void *right, void *arg)
{
	const sclass_node_t *nodes = ((fit_t *) arg)->problem->nodes;
	int a = *(const int *) left, b = *(const int *) right;

	if (nodes[a].weight != nodes[b].weight)
		return COMPARE(nodes[a].weight, nodes[b].weight);
	return COMPARE(a, b);
}

void fit_assign(fit_t *fit, int *component)
{
	int nodes = fit->problem->node_count;

	if (!fit->sorted)
		qsort_r(fit->by_weight, nodes, sizeof(int), compare_weights,
			fit);
	fit->sorted = true;
	memcpy(component, fit->owner, nodes * sizeof(int));
	for (int c = 0; c < fit->depth; c++) {
		choice_t choice = fit->choices[c];
		const share_t *share = &fit->shares[choice.demand];
		const kind_t *kind = share->sources[choice.source].kind;

		for (int i = 0; i < nodes && choice.nodes; i++) {
			int n = fit->by_weight[i];

			if (component[n] < 0 &&
			    &fit->kinds[fit->kind_of[n]] == kind) {
				component[n] = choice.demand;
				choice.nodes--;
			}
		}
	}
}
