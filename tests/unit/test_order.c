/* The order of pending jobs (O1, O4), and who holds whom back (O3, O5). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sclass/order.h"

typedef int (*compare_t)(const sclass_place_t *, const sclass_place_t *);

/*
 * Every combination of a few values for each field. Their differences do not
 * fit an int, which catches a comparison by subtraction.
 */
static const int64_t times[] = { 0, 1, ((int64_t) 1 << 32) + 1, INT64_MAX };
static const uint32_t ids[] = { 1, UINT32_MAX };

#define PLACE_COUNT (SCLASS_CLASS_COUNT * 4 * 2 * 2 * 2)

static sclass_place_t place_number(int n)
{
	return (sclass_place_t){
		.was_preempted = n % 2,
		.task_id = ids[n / 2 % 2],
		.job_id = ids[n / 4 % 2],
		.since = times[n / 8 % 4],
		.class = n / 32,
	};
}

static int compare_numbers(compare_t compare, int first, int second)
{
	sclass_place_t a = place_number(first), b = place_number(second);
	int order = compare(&a, &b);

	return (order > 0) - (order < 0);
}

/* It is one exactly if it agrees with the count of places that go before. */
static void expect_strict_weak_order(compare_t compare)
{
	int ahead[PLACE_COUNT] = { 0 };

	for (int a = 0; a < PLACE_COUNT; a++) {
		for (int b = 0; b < PLACE_COUNT; b++)
			ahead[a] += compare_numbers(compare, b, a) < 0;
	}
	for (int a = 0; a < PLACE_COUNT; a++) {
		for (int b = 0; b < PLACE_COUNT; b++)
			assert_int_equal(compare_numbers(compare, a, b),
					 (ahead[a] > ahead[b]) -
						 (ahead[a] < ahead[b]));
	}
}

static void expect_ascending(const sclass_place_t *places, size_t count)
{
	for (size_t a = 0; a < count; a++) {
		for (size_t b = a + 1; b < count; b++) {
			assert_true(sclass_order_compare(places + a,
							 places + b) < 0);
			assert_true(sclass_order_compare(places + b,
							 places + a) > 0);
		}
	}
}

static void both_comparisons_are_strict_weak_orders(void **state)
{
	(void) state;
	expect_strict_weak_order(sclass_order_compare);
	expect_strict_weak_order(sclass_order_by_wait);
}

static void o1_high_goes_by_wait_then_job_id_then_array_index(void **state)
{
	static const sclass_place_t places[] = {
		{ SCLASS_HIGH, 100, 9, 9, false, 0 },
		{ SCLASS_HIGH, 101, 7, 3, false, 0 },
		{ SCLASS_HIGH, 101, 8, 0, false, 0 },
		{ SCLASS_HIGH, 101, 8, 1, false, 0 },
		{ SCLASS_HIGH, 102, 2, 0, true, 0 },
		{ SCLASS_HIGH, 0, 1, 0, false, 0 }, /* not eligible yet */
	};

	(void) state;
	expect_ascending(places, sizeof(places) / sizeof(*places));
}

static void o4_class_comes_first_and_then_having_been_preempted(void **state)
{
	static const sclass_place_t places[] = {
		{ SCLASS_HIGH, 9, 9, 0, false, 0 },
		{ SCLASS_MEDIUM, 8, 8, 0, true, 0 },
		{ SCLASS_MEDIUM, 7, 7, 0, false, 0 },
		{ SCLASS_LOW, 6, 6, 0, true, 0 },
		{ SCLASS_LOW, 5, 5, 0, false, 0 },
		{ SCLASS_SHARED_MEDIUM, 4, 4, 0, true, 0 },
		{ SCLASS_SHARED_LOW, 3, 3, 0, false, 0 },
		{ SCLASS_SHARED_CLUSTER, 2, 2, 0, true, 0 },
		{ SCLASS_SHARED_CLUSTER, 1, 1, 0, false, 0 },
	};

	(void) state;
	expect_ascending(places, sizeof(places) / sizeof(*places));
}

static void o4_below_high_the_rest_is_left_to_slurm(void **state)
{
	(void) state;
	for (int rank = SCLASS_NO_CLASS; rank < SCLASS_HIGH; rank++) {
		sclass_place_t old = { rank, 1, 1, 0, false, 0 };
		sclass_place_t young = { rank, 2, 2, 1, false, 0 };

		assert_int_equal(sclass_order_compare(&old, &young), 0);
	}
}

static void q2_a_job_without_a_class_sorts_as_medium(void **state)
{
	sclass_place_t none = { SCLASS_NO_CLASS, 5, 5, 0, false, 0 };
	sclass_place_t medium = { SCLASS_MEDIUM, 5, 5, 0, false, 0 };

	(void) state;
	for (int n = 0; n < PLACE_COUNT; n++) {
		sclass_place_t other = place_number(n);

		assert_int_equal(sclass_order_compare(&none, &other),
				 sclass_order_compare(&medium, &other));
	}
}

/*
 * A row for each class from high down to no class, with 'x' in the column of
 * each class, in the same order, whose waiting jobs hold it back.
 */
static void expect_yields(bool same_queue, bool waits_for_quota,
			  const char *const rows[SCLASS_CLASS_COUNT])
{
	for (int row = 0; row < SCLASS_CLASS_COUNT; row++) {
		char actual[SCLASS_CLASS_COUNT + 1] = "";

		for (int column = 0; column < SCLASS_CLASS_COUNT; column++) {
			bool yields = sclass_order_yields(
				SCLASS_HIGH - row, SCLASS_HIGH - column,
				same_queue, waits_for_quota);

			actual[column] = yields ? 'x' : '.';
		}
		assert_string_equal(actual, rows[row]);
	}
}

static void o3_in_a_queue_every_higher_class_holds_a_job_back(void **state)
{
	static const char *const rows[] = {
		".......", "x......", "xx.....", "xxx....",
		"xxxx...", "xxxxx..", ".......",
	};

	(void) state;
	expect_yields(true, false, rows);
	expect_yields(true, true, rows);
}

static void o5_across_queues_base_jobs_hold_back_the_two_lowest(void **state)
{
	static const char *const rows[] = {
		".......", ".......", ".......", ".......",
		"xxx....", "xxx....", ".......",
	};

	(void) state;
	expect_yields(false, false, rows);
}

static void o5_a_job_that_waits_for_its_quota_wants_no_nodes(void **state)
{
	static const char *const rows[] = {
		".......", ".......", ".......", ".......",
		".......", ".......", ".......",
	};

	(void) state;
	expect_yields(false, true, rows);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_comparisons_are_strict_weak_orders),
		cmocka_unit_test(
			o1_high_goes_by_wait_then_job_id_then_array_index),
		cmocka_unit_test(
			o4_class_comes_first_and_then_having_been_preempted),
		cmocka_unit_test(o4_below_high_the_rest_is_left_to_slurm),
		cmocka_unit_test(q2_a_job_without_a_class_sorts_as_medium),
		cmocka_unit_test(
			o3_in_a_queue_every_higher_class_holds_a_job_back),
		cmocka_unit_test(
			o5_across_queues_base_jobs_hold_back_the_two_lowest),
		cmocka_unit_test(
			o5_a_job_that_waits_for_its_quota_wants_no_nodes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
