/* The victim search on chosen clusters, from one node to thousands. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "world.h"

#include <cmocka.h>

/* The linker sends the search's allocations here. */
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *failing_calloc(size_t count, size_t size) __asm__("__wrap_calloc");

static int allocations_until_failure = -1;

void *failing_calloc(size_t count, size_t size)
{
	if (allocations_until_failure >= 0 && !allocations_until_failure--)
		return NULL;
	return real_calloc(count, size);
}

/* Checks that the plan works, and returns its loss. */
static loss_t solve(const world_t *world, sclass_plan_t *plan)
{
	assert_true(sclass_victims_find(&world->problem, plan) >= 0);
	assert_true(world_starts_on(world, plan));
	return world_loss(world, plan->stops);
}

/* `expected` has the victims' indexes, as in "0 2". Ends the world. */
static void assert_victims(world_t *world, const char *expected)
{
	char victims[256] = " ";
	sclass_plan_t plan;
	size_t length = 0;

	solve(world, &plan);
	for (int c = 0; c < world->problem.candidate_count; c++)
		if (plan.stops[c] && length < sizeof(victims))
			length += snprintf(victims + length,
					   sizeof(victims) - length, " %d", c);
	sclass_plan_destroy(&plan);
	world_destroy(world);
	assert_string_equal(victims + 1, expected);
}

/* Ends the world. */
static void assert_loss(world_t *world, int64_t jobs, int64_t gpu_seconds)
{
	sclass_plan_t plan;
	loss_t loss = solve(world, &plan);

	sclass_plan_destroy(&plan);
	world_destroy(world);
	assert_int_equal(loss.jobs, jobs);
	assert_int_equal(loss.work, 1000 * gpu_seconds);
}

static void v2_lost_work_never_wraps_or_goes_negative(void **state)
{
	(void) state;
	assert_int_equal(sclass_lost_work(2000, 100, 300), 800000);
	assert_int_equal(sclass_lost_work(125, -50, 8), 1000);
	assert_int_equal(sclass_lost_work(8000, INT64_MAX / 2, 0), INT64_MAX);
	assert_int_equal(sclass_lost_work(1, INT64_MAX, 1), INT64_MAX);
}

static void v1_a_lower_class_goes_first_whatever_it_loses(void **state)
{
	world_t *world = world_create(2, 3, 0);

	(void) state;
	world_run(world, 0, 7, 0);
	world_run(world, 0, 1, 0);
	world_run(world, 1, 8, 90000)->class = SCLASS_SHARED_LOW;
	world_want(world, 1, 1);
	assert_victims(world, "2");
}

static void v2_equal_work_goes_to_fewer_jobs_then_the_newest(void **state)
{
	world_t *world = world_create(1, 5, 0);

	(void) state;
	world_run(world, 0, 1, 300);
	world_run(world, 0, 1, 300);
	world_run(world, 0, 4, 0); /* as much work as the next, and newer */
	world_run(world, 0, 2, 300);
	world_want(world, 1, 2);
	assert_victims(world, "2");
}

static void p5_a_victim_of_several_nodes_is_paid_for_once(void **state)
{
	(void) state;
	for (int nodes = 1; nodes <= 2; nodes++) {
		world_t *world = world_create(4, 4, 0);

		world_run(world, 0, 8, 0);
		world_hold(world, 1, (sclass_amount_t){ { 8 } });
		world_run(world, 2, 8, 100);
		world_run(world, 3, 8, 200);
		world_want(world, nodes, 8);
		assert_victims(world, nodes == 1 ? "1" : "0");
	}
}

static void a2_one_victim_can_give_both_room_and_quota(void **state)
{
	world_t *world = world_create(3, 3, 0);

	(void) state;
	world_run(world, 0, 8, 0);
	world_run(world, 1, 4, 0)->quota_relief[0] = 4;
	world_run(world, 2, 8, 100)->quota_relief[0] = 8;
	world->problem.over_quota[0] = 4;
	world_want(world, 1, 8);
	world_exclude(world, 0, 1);
	assert_victims(world, "2");
}

/* On node 1, GPUs 2 and 3 are linked. */
static int64_t score_pair(void *arg, int node, uint64_t gpus)
{
	(void) arg;
	return node == 1 && (gpus & 0xc) == 0xc;
}

static void t1_equal_losses_go_to_the_better_connected_gpus(void **state)
{
	(void) state;
	for (int nodes = 1; nodes <= 2; nodes++) {
		world_t *world = world_create(4, 32, 0);

		for (int c = 0; c < 32; c++)
			world_run(world, c / 8, 1, 0);
		world->problem.link_score = score_pair;
		world_want(world, nodes, 2);
		assert_victims(world, nodes == 1 ? "10 11" : "10 11 30 31");
	}
}

static void t3_equal_losses_go_to_the_lighter_node(void **state)
{
	world_t *world = world_create(3, 3, 0);

	(void) state;
	for (int n = 0; n < 3; n++) {
		world_run(world, n, 8, 0);
		world->nodes[n].weight = n == 1 ? 1 : UINT32_MAX;
	}
	world_want(world, 1, 8);
	assert_victims(world, "1");
}

static void p2_a_job_that_cannot_fit_costs_no_allocator_call(void **state)
{
	world_t *world = world_create(2, 2, 0);
	sclass_plan_t plan;

	(void) state;
	world_run(world, 0, 8, 0);
	world_run(world, 1, 4, 0);
	world->nodes[1].free.of[GPUS] = 0;
	world_want(world, 2, 8);
	world_use_allocator(world);
	assert_int_equal(sclass_victims_find(&world->problem, &plan), -1);
	assert_int_equal(world->calls, 0);
	world_destroy(world);
}

#define SMALL_JOBS_ON_NODE 128
#define WANTED_CPUS 100
#define WANTED_MEMORY 300

/* The least work for WANTED_CPUS and WANTED_MEMORY, by dynamic programming. */
static int64_t least_work(const world_t *world)
{
	static int64_t work[WANTED_CPUS + 1][WANTED_MEMORY + 1];

	for (int cpus = 0; cpus <= WANTED_CPUS; cpus++)
		for (int memory = 0; memory <= WANTED_MEMORY; memory++)
			work[cpus][memory] = cpus || memory ? INT64_MAX / 2 : 0;
	for (int c = 0; c < world->problem.candidate_count; c++) {
		const int64_t *held = world->jobs[c].holdings->amount.of;

		for (int i = (WANTED_CPUS + 1) * (WANTED_MEMORY + 1); i--;) {
			int64_t cpus = i / (WANTED_MEMORY + 1) - held[CPUS];
			int64_t memory = i % (WANTED_MEMORY + 1) - held[MEMORY];
			int64_t with = world->jobs[c].lost_work +
				       work[cpus > 0 ? cpus : 0]
					   [memory > 0 ? memory : 0];
			int64_t *best = &work[i / (WANTED_MEMORY + 1)]
					     [i % (WANTED_MEMORY + 1)];

			if (with < *best)
				*best = with;
		}
	}
	return work[WANTED_CPUS][WANTED_MEMORY];
}

static void v4_a_node_of_128_small_jobs_still_gets_the_optimum(void **state)
{
	(void) state;
	for (int seed = 0; seed < 20; seed++) {
		world_t *world = world_create(1, SMALL_JOBS_ON_NODE, seed);
		sclass_plan_t plan;

		for (int c = 0; c < SMALL_JOBS_ON_NODE; c++) {
			sclass_amount_t amount = { 0 };

			amount.of[CPUS] = world_random(world, 1, 3);
			amount.of[MEMORY] = world_random(world, 1, 8);
			world_start(world, SCLASS_LOW,
				    world_random(world, 0, seed * seed * 50));
			world_hold(world, 0, amount);
		}
		world->nodes[0].free = (sclass_amount_t){ 0 };
		world_want(world, 1, 0)->base = (sclass_amount_t){
			{ [CPUS] = WANTED_CPUS, [MEMORY] = WANTED_MEMORY }
		};
		assert_int_equal(solve(world, &plan).work, least_work(world));
		sclass_plan_destroy(&plan);
		world_destroy(world);
	}
}

#define MANY_NODES 4096

/* Five jobs on each node; those of every 256th node have only just started. */
static world_t *large_cluster(void)
{
	static const int sizes[] = { 1, 1, 1, 1, 4 };
	world_t *world = world_create(MANY_NODES, 5 * MANY_NODES, 1);

	for (int c = 0; c < 5 * MANY_NODES; c++)
		world_run(world, c / 5, sizes[c % 5],
			  c / 5 % 256 ? world_random(world, 1, 90000) : 0)
			->quota_relief[0] = sizes[c % 5];
	return world;
}

static void v2_the_cheapest_of_4096_nodes_are_found(void **state)
{
	world_t *world;

	(void) state;
	world = large_cluster();
	world_want(world, 8, 8)->whole_nodes = true;
	assert_loss(world, 40, 64L * 300);

	world = large_cluster();
	world_want_total(world, 64);
	assert_loss(world, 16, 64L * 300);

	world = large_cluster();
	world_want(world, 1, 8);
	world->problem.over_quota[0] = 16;
	assert_loss(world, 7, 16L * 300);
}

static void v3_a_job_for_most_of_the_cluster_takes_only_its_share(void **state)
{
	world_t *world = large_cluster();
	sclass_plan_t plan;
	int64_t gpus = 0;

	(void) state;
	world_want_total(world, MANY_NODES)->max_nodes = MANY_NODES / 6;
	world_want_total(world, 2 * MANY_NODES)->max_nodes = MANY_NODES / 3;
	world_want(world, MANY_NODES / 8, 4);
	solve(world, &plan);
	for (int c = 0; c < world->problem.candidate_count; c++)
		gpus += plan.stops[c] * world->jobs[c].quota_relief[0];
	assert_in_range(gpus, 7 * MANY_NODES / 2, 7 * MANY_NODES / 2 + 6);
	sclass_plan_destroy(&plan);
	world_destroy(world);
}

#define ONLY_NODE 1000

/* Wants ONLY_NODE, without its last job. The model knows neither. */
static bool confirm_fussily(void *arg, sclass_plan_t *plan, bool anywhere)
{
	world_t *world = arg;

	world->calls++;
	if (anywhere)
		plan->component[ONLY_NODE] = 0;
	return !plan->component[ONLY_NODE] && plan->stops[5 * ONLY_NODE + 4];
}

static void v3_a_request_beyond_the_model_costs_few_calls(void **state)
{
	world_t *world = large_cluster();
	sclass_plan_t plan;

	(void) state;
	world_want(world, 1, 2);
	world->problem.confirm = confirm_fussily;
	assert_int_equal(solve(world, &plan).jobs, 1);
	assert_true(plan.stops[5 * ONLY_NODE + 4]);
	assert_in_range(world->calls, 2, 40);
	sclass_plan_destroy(&plan);
	world_destroy(world);
}

static void p2_nobody_is_stopped_when_memory_runs_out(void **state)
{
	world_t *world = world_create(3, 3, 0);
	int allocations = 0, victims;
	sclass_plan_t plan;

	(void) state;
	for (int n = 0; n < 3; n++)
		world_run(world, n, 8, 0);
	world_want_total(world, 12);
	for (;; allocations++) {
		allocations_until_failure = allocations;
		victims = sclass_victims_find(&world->problem, &plan);
		if (allocations_until_failure >= 0)
			break;
		assert_int_equal(victims, -1);
		assert_null(plan.stops);
	}
	allocations_until_failure = -1;
	assert_true(allocations > 10);
	assert_int_equal(victims, 2);
	sclass_plan_destroy(&plan);
	world_destroy(world);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(v2_lost_work_never_wraps_or_goes_negative),
		cmocka_unit_test(v1_a_lower_class_goes_first_whatever_it_loses),
		cmocka_unit_test(
			v2_equal_work_goes_to_fewer_jobs_then_the_newest),
		cmocka_unit_test(p5_a_victim_of_several_nodes_is_paid_for_once),
		cmocka_unit_test(a2_one_victim_can_give_both_room_and_quota),
		cmocka_unit_test(
			t1_equal_losses_go_to_the_better_connected_gpus),
		cmocka_unit_test(t3_equal_losses_go_to_the_lighter_node),
		cmocka_unit_test(
			p2_a_job_that_cannot_fit_costs_no_allocator_call),
		cmocka_unit_test(
			v4_a_node_of_128_small_jobs_still_gets_the_optimum),
		cmocka_unit_test(v2_the_cheapest_of_4096_nodes_are_found),
		cmocka_unit_test(
			v3_a_job_for_most_of_the_cluster_takes_only_its_share),
		cmocka_unit_test(v3_a_request_beyond_the_model_costs_few_calls),
		cmocka_unit_test(p2_nobody_is_stopped_when_memory_runs_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
