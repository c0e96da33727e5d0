/* Whether a request is larger than a quota (A1). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sclass/size.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static const sclass_quota_t total = { 1, { { NULL, .gpus = 8 } } };
static const sclass_quota_t typed = {
	2, { { "a100", .gpus = 4 }, { "h100", .gpus = 6 } }
};
static const sclass_stock_t stock = { 32, { 16, 16 }, 8, 0 };

static void a1_every_way_to_ask_is_counted(void **state)
{
	static const struct {
		sclass_size_t size;
		int64_t gpus;
	} cases[] = {
		{ { .nodes = 4 }, 0 },
		{ { .per_node = "gres:gpu" }, 1 },
		{ { .per_node = "gpu:2", .nodes = 3 }, 6 },
		{ { .per_node = "gres/gpu:a100" }, 1 },
		{ { .per_node = "gres/gpu:1g.5gb:2,gres/gpu:3090=3" }, 5 },
		{ { .per_node = "gres/gpu:8,gres/gpu:2" }, 2 },
		{ { .per_node = "gres/shard:9,gres/gpux:9,,gres/gpu=2" }, 2 },
		{ { .per_node = "gpu:1", .tasks = 5, .tasks_per_node = 2 }, 3 },
		{ { .per_job = "gres:gpu:12", .nodes = 2 }, 12 },
		{ { .per_job = "gres:gpu:1k" }, 1024 },
		{ { .per_job = "gres:gpu:0" }, 0 },
		{ { .per_task = "cpu=4,gres/gpu=2", .tasks = 3 }, 6 },
		{ { .per_task = "gpu:1", .nodes = 2, .tasks_per_node = 4 }, 8 },
		{ { .per_socket = "gpu:2", .nodes = 2, .sockets_per_node = 2 },
		  8 },
		{ { .tasks = 9, .tasks_per_gpu = 2 }, 5 },
		{ { .per_node = "gpu:1", .nodes = 2, .whole_nodes = true },
		  16 },
		{ { .whole_nodes = true }, 0 },
		{ { .per_node = "gpu:99999999999999999999p",
		    .nodes = UINT32_MAX },
		  2000000000 },
	};

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		sclass_need_t need = { 0 };

		sclass_size_add(&need, &cases[i].size, &total, &stock);
		assert_int_equal(need.total, cases[i].gpus);
	}
}

static void expect(const sclass_quota_t *quota, const char *first,
		   const char *second, const char *refusal)
{
	const sclass_size_t sizes[] = { { .per_job = first },
					{ .per_job = second } };
	sclass_need_t need = { 0 };
	sclass_error_t err = { "" };

	for (size_t i = 0; i < COUNT(sizes); i++)
		sclass_size_add(&need, &sizes[i], quota, &stock);
	assert_int_equal(sclass_size_check(&need, quota, &stock, &err),
			 *refusal ? -1 : 0);
	assert_string_equal(err.text, refusal);
}

static void a1_components_count_together(void **state)
{
	(void) state;
	expect(&total, "gpu:4", "gpu:a100:4", "");
	expect(&total, "gpu:4", "gpu:5", "needs 9 GPUs, and the quota is 8");
}

static void a1_a_limit_by_type_holds_for_untyped_jobs_too(void **state)
{
	(void) state;
	expect(&typed, "gpu:a100:4,gpu:h100:6", NULL, "");
	expect(&typed, "gpu:10", NULL, "");
	expect(&typed, "gpu:a100:5", NULL,
	       "needs 5 a100 GPUs, and the quota is 4");
	expect(&typed, "gpu:11", NULL,
	       "needs 11 GPUs, and the quota leaves 10 of the types that are there");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a1_every_way_to_ask_is_counted),
		cmocka_unit_test(a1_components_count_together),
		cmocka_unit_test(a1_a_limit_by_type_holds_for_untyped_jobs_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
