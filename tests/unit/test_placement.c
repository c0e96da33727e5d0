/* The choice of cores (T2) and the order of nodes (T3). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sclass/placement.h"

/* Cores 0-7 are beside GPUs 0-3, and cores 8-15 beside GPUs 4-7. */
static int cores_for(uint64_t gpus, unsigned free_cores, int wanted)
{
	sclass_core_t cores[16];
	int chosen = 0;

	for (int i = 0; i < 16; i++)
		cores[i] = (sclass_core_t){
			.beside = i < 8 ? 0x0f : 0xf0,
			.free = free_cores >> i & 1,
		};
	if (!sclass_cores_choose(cores, 16, gpus, wanted))
		return -1;
	for (int i = 0; i < 16; i++)
		chosen |= cores[i].chosen << i;
	return chosen;
}

static void cores_are_beside_the_gpus(void **state)
{
	(void) state;
	assert_int_equal(cores_for(0x10, 0xffff, 3), 0x0700);
	assert_int_equal(cores_for(0x03, 0xfff0, 4), 0x00f0);
}

static void each_gpu_gets_a_core_before_any_gets_two(void **state)
{
	(void) state;
	assert_int_equal(cores_for(0x1f, 0xffff, 2), 0x0101);
	assert_int_equal(cores_for(0x1f, 0xffff, 10), 0x03ff);
	assert_int_equal(cores_for(0x11, 0x01ff, 4), 0x0107);
}

static void far_cores_make_up_what_is_missing(void **state)
{
	(void) state;
	assert_int_equal(cores_for(0x10, 0x81ff, 4), 0x8103);
	assert_int_equal(cores_for(0x10, 0x00fe, 1), 0x0002);
	assert_int_equal(cores_for(0x10, 0x0101, 3), -1);
}

static void nodes_go_by_weight_then_links_then_what_they_keep_free(void **state)
{
	/* Each is worse than the last in one way, and better in all lesser. */
	const sclass_offer_t order[] = {
		{ 0, 1, 5, 1, SCLASS_NODE_GPUS_IN_USE, 1, 7 },
		{ 0, 1, 5, 1, SCLASS_NODE_GPUS_IN_USE, 1, 8 },
		{ 0, 1, 5, 1, SCLASS_NODE_GPUS_IN_USE, 2, 1 },
		{ 0, 1, 5, 1, SCLASS_NODE_GPUS_IDLE, 1, 1 },
		{ 0, 1, 5, 1, SCLASS_NODE_IDLE, 0, 0 },
		{ 0, 1, 5, 2, SCLASS_NODE_GPUS_IN_USE, 0, 0 },
		{ 0, 1, 4, 0, SCLASS_NODE_GPUS_IN_USE, 0, 0 },
		{ 0, UINT64_MAX, INT64_MAX, 0, SCLASS_NODE_GPUS_IN_USE, 0, 0 },
	};
	const int count = sizeof(order) / sizeof(*order);

	(void) state;
	for (int i = 0; i < count; i++) {
		for (int j = 0; j < count; j++) {
			int sign = sclass_offer_compare(&order[i], &order[j]);

			assert_int_equal((sign > 0) - (sign < 0),
					 (i > j) - (i < j));
		}
	}
}

static int64_t quality(int weakest, int sum, int sockets)
{
	sclass_gpu_choice_t choice = {
		.links = { .weakest = weakest, .sum = sum },
		.sockets = sockets,
	};

	return sclass_gpus_quality(&choice);
}

static void quality_keeps_the_order_of_t1_at_its_limits(void **state)
{
	const int largest_sum = 64 * 63 / 2 * SCLASS_MAX_LINK;

	(void) state;
	assert_true(quality(0, 0, 64) > 0);
	assert_true(quality(0, 0, 1) > quality(0, 0, 2));
	assert_true(quality(0, 1, 64) > quality(0, 0, 1));
	assert_true(quality(1, 1, 64) > quality(0, largest_sum, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cores_are_beside_the_gpus),
		cmocka_unit_test(each_gpu_gets_a_core_before_any_gets_two),
		cmocka_unit_test(far_cores_make_up_what_is_missing),
		cmocka_unit_test(
			nodes_go_by_weight_then_links_then_what_they_keep_free),
		cmocka_unit_test(quality_keeps_the_order_of_t1_at_its_limits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
