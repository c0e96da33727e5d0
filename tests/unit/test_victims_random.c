/*
 * The victim search against brute force, on seeded small clusters. An argument
 * sets the number of clusters for each test.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "world.h"

#include <cmocka.h>

#define MOST_JOBS 12
#define DEFAULT_CLUSTERS 3000

static int clusters = DEFAULT_CLUSTERS;

static bool chance(world_t *world, int percent)
{
	return world_random(world, 1, 100) <= percent;
}

static int64_t up_to(world_t *world, int low, int high, int64_t available)
{
	int64_t amount = world_random(world, low, high);

	return amount < available ? amount : available;
}

static void hold_something(world_t *world, int node, int gpus)
{
	const int64_t *free = world->nodes[node].free.of;
	sclass_amount_t amount = { 0 };

	amount.of[GPUS] = up_to(world, gpus, gpus, free[GPUS]);
	amount.of[CPUS] = up_to(world, 1, 8 * gpus + 12, free[CPUS]);
	amount.of[MEMORY] = up_to(world, 1, 64 * gpus + 96, free[MEMORY]);
	amount.of[TYPED_GPUS] =
		up_to(world, 0, (int) amount.of[GPUS], free[TYPED_GPUS]);
	amount.of[HIDDEN] = up_to(world, 0, 5, free[HIDDEN]);
	world_hold(world, node, amount);
}

static void start_something(world_t *world, bool same_age)
{
	static const int sizes[] = { 0, 1, 1, 2, 2, 3, 4, 4, 6, 8 };
	int nodes = world->problem.node_count;
	int node = world_random(world, 0, nodes - 1);
	int gpus = sizes[world_random(world, 0, 9)];
	int span = chance(world, 25) ? world_random(world, 2, nodes) : 1;
	int64_t age = same_age ? 300 * world_random(world, 0, 1) :
				 world_random(world, 0,
					      10 << world_random(world, 2, 13));
	sclass_candidate_t *job = world_start(
		world,
		chance(world, 70) ? SCLASS_LOW :
				    world_random(world, 1, SCLASS_MEDIUM),
		age);

	for (int i = 0; i < span; i++)
		hold_something(world, (node + i) % nodes, gpus);
	for (int h = 0; job->class >= SCLASS_LOW && h < span; h++) {
		job->quota_relief[0] += job->holdings[h].amount.of[GPUS];
		job->quota_relief[1] += job->holdings[h].amount.of[TYPED_GPUS];
	}
	if (chance(world, 4)) /* it runs on nodes that the job cannot use */
		job->holding_count = 0;
}

static world_t *random_cluster(int seed)
{
	int nodes = 2 + seed % (SMALL_NODES - 1);
	world_t *world = world_create(nodes, MOST_JOBS * nodes, seed);
	bool same_age = chance(world, 20);

	for (int jobs = world_random(world, 7, MOST_JOBS); jobs; jobs--)
		start_something(world, same_age);
	for (int n = 0; n < nodes; n++) {
		world->nodes[n].weight = world_random(world, 1, 2);
		world->nodes[n].pinned = chance(world, 10);
		if (chance(world,
			   25)) /* taken by jobs that are no candidates */
			world->nodes[n].free.of[GPUS] = 0;
	}
	if (chance(world, 35))
		world->problem.over_quota[0] = world_random(world, 1, 10);
	if (chance(world, 10))
		world->problem.over_quota[1] = world_random(world, 1, 3);
	return world;
}

static void want_units(world_t *world, sclass_demand_t *demand)
{
	int gpus = world_random(world, 1, 2);

	demand->base.of[GPUS] = 0;
	demand->unit.of[GPUS] = gpus;
	demand->unit.of[CPUS] = world_random(world, 0, 6);
	demand->unit.of[MEMORY] = chance(world, 30) ? 40 : 0;
	demand->min_node_units = 1;
	demand->max_node_units = chance(world, 20) ? 3 : 8;
	demand->units = world_random(world, demand->min_nodes,
				     8 * demand->min_nodes / gpus);
	if (demand->max_nodes > 1 && chance(world, 50)) {
		demand->min_nodes = 1;
		demand->max_nodes = (int) demand->units;
	}
}

static void want_something(world_t *world, int nodes)
{
	int d = world->problem.demand_count;
	int last = world->problem.node_count - 1;
	sclass_demand_t *demand =
		world_want(world, nodes, world_random(world, 0, 8));

	if (chance(world, 40))
		demand->base.of[CPUS] = world_random(world, 1, 40);
	if (chance(world, 40))
		demand->base.of[MEMORY] = world_random(world, 1, 400);
	if (chance(world, 20))
		demand->base.of[TYPED_GPUS] = world_random(world, 1, 4);
	demand->whole_nodes = chance(world, 15);
	if (nodes > 1 && chance(world, 20))
		demand->max_nodes++;
	if (chance(world, 40))
		want_units(world, demand);
	if (chance(world, 20))
		world_exclude(world, d, world_random(world, 0, last));
	if (chance(world, 15))
		world_require(world, d, world_random(world, 0, last));
}

static void want_one_node(world_t *world)
{
	want_something(world, 1);
}

static void want_several_nodes(world_t *world)
{
	want_something(world,
		       world_random(world, 2, world->problem.node_count));
}

static void want_components(world_t *world)
{
	int nodes = world->problem.node_count;

	for (int d = world_random(world, 2, nodes > 3 ? 3 : 2); d; d--)
		want_something(world, world_random(world, 1, nodes / 3 + 1));
}

static void want_hidden_things(world_t *world)
{
	if (chance(world, 40))
		want_one_node(world);
	else if (chance(world, 60))
		want_several_nodes(world);
	else
		want_components(world);
	world->contiguous = chance(world, 40);
	for (int d = 0; d < world->problem.demand_count; d++)
		world->demands[d].base.of[HIDDEN] = world_random(world, 0, 8);
}

typedef struct {
	int preemptions, optimal;
	double ratios, worst;
	int most_calls;
} tally_t;

static void expect(bool holds, int seed, const char *failure)
{
	if (!holds)
		fail_msg("seed %d: %s", seed, failure);
}

static void check_plan(const world_t *world, int seed, sclass_plan_t *plan,
		       const loss_t *best, tally_t *tally)
{
	loss_t loss = world_loss(world, plan->stops);
	double ratio =
		best->work ? (double) loss.work / (double) best->work : 1;

	expect(world_starts_on(world, plan), seed, "the job does not start");
	expect(loss.highest == best->highest, seed, "V1: a class too high");
	for (int c = 0; c < world->problem.candidate_count; c++) {
		if (!plan->stops[c])
			continue;
		plan->stops[c] = false;
		expect(!world_starts(world, plan->stops), seed,
		       "V3: a needless victim");
		plan->stops[c] = true;
	}
	if (!loss.jobs)
		return;
	tally->preemptions++;
	tally->optimal += !loss_compare(&loss, best);
	tally->ratios += ratio;
	if (ratio > tally->worst)
		tally->worst = ratio;
}

static void check_cluster(world_t *world, int seed, tally_t *tally)
{
	sclass_plan_t plan;
	int victims = sclass_victims_find(&world->problem, &plan);
	loss_t best;

	if (world->calls > tally->most_calls)
		tally->most_calls = world->calls;
	if (!world_optimum(world, &best)) {
		expect(victims < 0, seed, "a plan for a job that cannot start");
		return;
	}
	expect(victims >= 0, seed, "no plan for a job that can start");
	expect(victims == world_loss(world, plan.stops).jobs, seed,
	       "the victims are miscounted");
	check_plan(world, seed, &plan, &best, tally);
	sclass_plan_destroy(&plan);
}

/* Checks V1 and V3 on every cluster, and returns how V2 fared. */
static tally_t check_clusters(void (*want)(world_t *world), bool allocator)
{
	tally_t tally = { 0 };

	for (int seed = 1; seed <= clusters; seed++) {
		world_t *world = random_cluster(seed);

		want(world);
		if (allocator || seed % 2)
			world_use_allocator(world);
		check_cluster(world, seed, &tally);
		world_destroy(world);
	}
	assert_true(tally.preemptions > clusters / 5);
	print_message("%d clusters, %d with victims, %d of them optimal; "
		      "work lost over the optimum: mean %.4f, worst %.3f; "
		      "at most %d allocator calls\n",
		      clusters, tally.preemptions, tally.optimal,
		      tally.ratios / tally.preemptions, tally.worst,
		      tally.most_calls);
	return tally;
}

static void v4_a_one_node_job_gets_the_optimum(void **state)
{
	tally_t tally = check_clusters(want_one_node, false);

	(void) state;
	assert_int_equal(tally.optimal, tally.preemptions);
	assert_int_equal(tally.most_calls, 1);
}

/*
 * V4 bounds no single loss, and more clusters would show a worse one. So
 * `worst` holds for the default ones, whose figures are in doc/performance.md.
 */
static void expect_mostly_optimal(tally_t tally, double worst)
{
	assert_true(tally.optimal >= 0.99 * tally.preemptions);
	assert_true(tally.ratios <= 1.02 * tally.preemptions);
	if (clusters <= DEFAULT_CLUSTERS)
		assert_true(tally.worst <= worst);
	assert_int_equal(tally.most_calls, 1);
}

static void v4_a_larger_job_mostly_gets_the_optimum(void **state)
{
	(void) state;
	expect_mostly_optimal(check_clusters(want_several_nodes, false), 1.14);
}

static void v4_a_heterogeneous_job_mostly_gets_the_optimum(void **state)
{
	(void) state;
	expect_mostly_optimal(check_clusters(want_components, false), 5.39);
}

static void v1_and_v3_hold_when_the_allocator_is_stricter(void **state)
{
	tally_t tally = check_clusters(want_hidden_things, true);

	(void) state;
	assert_in_range(tally.most_calls, 2, 8 * MOST_JOBS);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(v4_a_one_node_job_gets_the_optimum),
		cmocka_unit_test(v4_a_larger_job_mostly_gets_the_optimum),
		cmocka_unit_test(
			v4_a_heterogeneous_job_mostly_gets_the_optimum),
		cmocka_unit_test(v1_and_v3_hold_when_the_allocator_is_stricter),
	};

	if (argc > 1)
		clusters = (int) strtol(argv[1], NULL, 10);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
