/* Clusters for the tests of the victim search, and the truth about them. */
#include "world.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define NOW 1700000000
#define RESTART_COST 300

static void *zeroed(size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);

	if (!memory)
		abort();
	return memory;
}

world_t *world_create(int nodes, int holdings, uint64_t seed)
{
	world_t *world = zeroed(1, sizeof(*world));

	world->nodes = zeroed(nodes, sizeof(*world->nodes));
	world->jobs = zeroed(holdings, sizeof(*world->jobs));
	world->holdings = zeroed(holdings, sizeof(*world->holdings));
	world->usable = zeroed(nodes, MAX_DEMANDS);
	world->required = zeroed(nodes, MAX_DEMANDS);
	world->random = seed;
	world->problem = (sclass_problem_t){ .resource_count = HIDDEN,
					     .quota_count = 2,
					     .nodes = world->nodes,
					     .node_count = nodes,
					     .candidates = world->jobs,
					     .demands = world->demands,
					     .arg = world };
	for (int n = 0; n < nodes; n++) {
		world->nodes[n].free =
			(sclass_amount_t){ { 8, 64, 512, 4, 8 } };
		world->nodes[n].free_gpus = 0xff;
	}
	memset(world->usable, true, (size_t) nodes * MAX_DEMANDS);
	return world;
}

void world_destroy(world_t *world)
{
	free(world->nodes);
	free(world->jobs);
	free(world->holdings);
	free(world->usable);
	free(world->required);
	free(world);
}

/* SplitMix64, so that a seed means the same with every C library. */
int world_random(world_t *world, int low, int high)
{
	uint64_t bits = world->random += 0x9e3779b97f4a7c15;

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return low +
	       (int) ((bits ^ (bits >> 31)) % (uint64_t) (high - low + 1));
}

sclass_candidate_t *world_start(world_t *world, sclass_class_t class,
				int64_t seconds_run)
{
	int index = world->problem.candidate_count++;

	world->jobs[index] = (sclass_candidate_t){
		.job_id = 100 + index,
		.class = class,
		.start_time = NOW - seconds_run,
		.holdings = &world->holdings[world->holding_count],
	};
	return &world->jobs[index];
}

void world_hold(world_t *world, int node, sclass_amount_t amount)
{
	sclass_candidate_t *job =
		&world->jobs[world->problem.candidate_count - 1];
	sclass_holding_t *holding = &world->holdings[world->holding_count++];
	sclass_node_t *host = &world->nodes[node];
	int64_t gpus = amount.of[GPUS];

	*holding = (sclass_holding_t){ .node = node, .amount = amount };
	job->holding_count++;
	job->lost_work += sclass_lost_work(gpus ? 1000 * gpus :
						  1000 * amount.of[CPUS] / 8,
					   NOW - job->start_time, RESTART_COST);
	for (int r = 0; r < RESOURCES; r++)
		host->free.of[r] -= amount.of[r];
	for (; gpus > 0; gpus--) {
		holding->gpus |= host->free_gpus & -host->free_gpus;
		host->free_gpus &= ~holding->gpus;
	}
}

sclass_candidate_t *world_run(world_t *world, int node, int gpus,
			      int64_t seconds_run)
{
	sclass_candidate_t *job = world_start(world, SCLASS_LOW, seconds_run);

	world_hold(world, node, (sclass_amount_t){ { gpus, gpus, gpus } });
	return job;
}

static size_t cell(const world_t *world, int demand, int node)
{
	return (size_t) demand * world->problem.node_count + node;
}

sclass_demand_t *world_want(world_t *world, int nodes, int gpus)
{
	int d = world->problem.demand_count++;

	world->demands[d] = (sclass_demand_t){
		.usable = &world->usable[cell(world, d, 0)],
		.min_nodes = nodes,
		.max_nodes = nodes,
		.base = { { [GPUS] = gpus, [CPUS] = 1 } },
	};
	return &world->demands[d];
}

sclass_demand_t *world_want_total(world_t *world, int gpus)
{
	sclass_demand_t *demand = world_want(world, 1, 0);

	demand->unit.of[GPUS] = demand->min_node_units = 1;
	demand->units = demand->max_node_units = demand->max_nodes = gpus;
	return demand;
}

void world_require(world_t *world, int demand, int node)
{
	world->demands[demand].required =
		&world->required[cell(world, demand, 0)];
	world->required[cell(world, demand, node)] = true;
}

void world_exclude(world_t *world, int demand, int node)
{
	world->usable[cell(world, demand, node)] = false;
}

typedef struct {
	sclass_amount_t free;
	bool occupied;
} vacancy_t;

static void vacate(const world_t *world, const bool *stops, vacancy_t *nodes)
{
	for (int n = 0; n < world->problem.node_count; n++)
		nodes[n] = (vacancy_t){ world->nodes[n].free,
					world->nodes[n].pinned };
	for (int c = 0; c < world->problem.candidate_count; c++) {
		for (int h = 0; h < world->jobs[c].holding_count; h++) {
			const sclass_holding_t *held =
				&world->jobs[c].holdings[h];

			nodes[held->node].occupied |= !stops[c];
			for (int r = 0; stops[c] && r < RESOURCES; r++)
				nodes[held->node].free.of[r] +=
					held->amount.of[r];
		}
	}
}

/* The most units that fit, by trying each number; -1 if the node is no use. */
static int64_t units_on(const sclass_demand_t *demand, int node,
			const vacancy_t *vacancy)
{
	int64_t most = -1;

	if (!demand->usable[node] || (demand->whole_nodes && vacancy->occupied))
		return -1;
	for (int64_t u = demand->min_node_units; u <= demand->max_node_units;
	     most = u++)
		for (int r = 0; r < RESOURCES; r++)
			if (demand->base.of[r] + u * demand->unit.of[r] >
			    vacancy->free.of[r])
				return most;
	return most;
}

/* Whether the demand is met by the nodes that `component` gives it. */
static bool is_met(const world_t *world, int d, const int *component,
		   const int64_t *units)
{
	const sclass_demand_t *demand = &world->demands[d];
	int count = 0, last = -1;
	int64_t total = 0;

	for (int n = 0; n < world->problem.node_count; n++) {
		if (component[n] != d) {
			if (demand->required && demand->required[n])
				return false;
			continue;
		}
		if (units[n] < 0 ||
		    (world->contiguous && count && last != n - 1))
			return false;
		total += units[n];
		last = n;
		count++;
	}
	return count >= demand->min_nodes && count <= demand->max_nodes &&
	       total >= demand->units;
}

static bool fits_on(const world_t *world, const sclass_plan_t *plan)
{
	int count = world->problem.node_count;
	vacancy_t *nodes = zeroed(count, sizeof(*nodes));
	int64_t *units = zeroed(count, sizeof(*units));
	bool fits = true;

	vacate(world, plan->stops, nodes);
	for (int n = 0; n < count; n++)
		if (plan->component[n] >= 0)
			units[n] = units_on(&world->demands[plan->component[n]],
					    n, &nodes[n]);
	for (int d = 0; d < world->problem.demand_count; d++)
		fits &= is_met(world, d, plan->component, units);
	free(nodes);
	free(units);
	return fits;
}

#define NODE_SETS (1 << SMALL_NODES)

/* Extends each way to place the earlier demands by each way to place `d`. */
static void extend(const world_t *world, int d, const vacancy_t *nodes,
		   int (*taken)[NODE_SETS])
{
	int count = world->problem.node_count, component[SMALL_NODES];
	int64_t units[SMALL_NODES];
	int useful = 0;

	for (int n = 0; n < count; n++) {
		units[n] = units_on(&world->demands[d], n, &nodes[n]);
		useful |= (units[n] >= 0) << n;
	}
	for (int set = useful; set; set = (set - 1) & useful) {
		for (int n = 0; n < count; n++)
			component[n] = set >> n & 1 ? d : -1;
		if (!is_met(world, d, component, units))
			continue;
		for (int used = 0; used < (d ? 1 << count : 1); used++)
			if (!(used & set) && (!d || taken[d - 1][used]))
				taken[d][used | set] = set;
	}
}

static bool fits_anywhere(const world_t *world, const bool *stops,
			  int *component)
{
	int count = world->problem.node_count, used = 0;
	int demands = world->problem.demand_count;
	/* By demand and the nodes used up to it: the nodes that it takes. */
	int taken[MAX_DEMANDS][NODE_SETS];
	vacancy_t nodes[SMALL_NODES];

	if (count > SMALL_NODES || demands < 1)
		abort();
	memset(taken, 0, demands * sizeof(taken[0]));
	vacate(world, stops, nodes);
	for (int d = 0; d < demands; d++)
		extend(world, d, nodes, taken);
	while (!taken[demands - 1][used])
		if (++used == 1 << count)
			return false;
	for (int d = demands - 1; component && d >= 0; d--) {
		for (int n = 0; n < count; n++)
			if (taken[d][used] >> n & 1)
				component[n] = d;
		used &= ~taken[d][used];
	}
	return true;
}

static bool is_within_quota(const world_t *world, const bool *stops)
{
	for (int q = 0; q < world->problem.quota_count; q++) {
		int64_t over = world->problem.over_quota[q];

		for (int c = 0; over > 0 && c < world->problem.candidate_count;
		     c++)
			over -= stops[c] * world->jobs[c].quota_relief[q];
		if (over > 0)
			return false;
	}
	return true;
}

bool world_starts_on(const world_t *world, const sclass_plan_t *plan)
{
	return is_within_quota(world, plan->stops) && fits_on(world, plan);
}

bool world_starts(const world_t *world, const bool *stops)
{
	return is_within_quota(world, stops) &&
	       fits_anywhere(world, stops, NULL);
}

static bool allocate(void *arg, sclass_plan_t *plan, bool anywhere)
{
	world_t *world = arg;

	world->calls++;
	return anywhere ? fits_anywhere(world, plan->stops, plan->component) :
			  fits_on(world, plan);
}

void world_use_allocator(world_t *world)
{
	world->problem.confirm = allocate;
}

loss_t world_loss(const world_t *world, const bool *stops)
{
	loss_t loss = { 0 };

	for (int c = 0; c < world->problem.candidate_count; c++) {
		const sclass_candidate_t *job = &world->jobs[c];

		if (!stops[c])
			continue;
		if (job->class > loss.highest)
			loss.highest = job->class;
		loss.work += job->lost_work;
		loss.jobs++;
		loss.start_times += job->start_time;
	}
	return loss;
}

int loss_compare(const loss_t *a, const loss_t *b)
{
	if (a->highest != b->highest)
		return a->highest < b->highest ? -1 : 1;
	if (a->work != b->work)
		return a->work < b->work ? -1 : 1;
	if (a->jobs != b->jobs)
		return a->jobs < b->jobs ? -1 : 1;
	return (a->start_times < b->start_times) -
	       (a->start_times > b->start_times);
}

/* From the full set down: where a set fails, so do its subsets. */
bool world_optimum(const world_t *world, loss_t *best)
{
	int count = world->problem.candidate_count, all = (1 << count) - 1;
	static bool fails[1 << SMALL_JOBS];
	bool stops[SMALL_JOBS];

	assert_in_range(count, 0, SMALL_JOBS);
	memset(fails, false, all + 1);
	for (int set = all; set >= 0; set--) {
		loss_t loss;

		for (int rest = all & ~set; rest && !fails[set];
		     rest &= rest - 1)
			fails[set] = fails[set | (rest & -rest)];
		if (fails[set])
			continue;
		for (int c = 0; c < count; c++)
			stops[c] = set >> c & 1;
		loss = world_loss(world, stops);
		if (set != all && loss_compare(&loss, best) >= 0)
			continue;
		fails[set] = !world_starts(world, stops);
		if (!fails[set])
			*best = loss;
	}
	return !fails[all];
}
