/* P1 for every pair of classes, and the classes' names and kinds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sclass/class.h"

static const struct {
	const char *name;
	const char *kind;
	/* 'x' for each row's class that it may preempt, then for no class. */
	const char *in_its_queue;
	const char *in_another_queue;
} table[] = {
	{ "high", "base", ".xxxxx.", "...xxx." },
	{ "medium", "base", "..xxxx.", "...xxx." },
	{ "low", "base", "...xxx.", "...xxx." },
	{ "shared-medium", "shared", "....xx.", "....xx." },
	{ "shared-low", "shared", ".....x.", ".....x." },
	{ "shared-cluster", "shared-cluster", ".......", "......." },
	{ "none", "unmanaged", ".......", "......." },
};

static sclass_class_t class_of_row(int row)
{
	return sclass_class_from_name(table[row].name);
}

static void expect_victims(int row, bool same_queue, const char *expected)
{
	char actual[SCLASS_CLASS_COUNT + 1] = "";

	for (int victim = 0; victim < SCLASS_CLASS_COUNT; victim++) {
		bool may = sclass_may_preempt(class_of_row(row),
					      class_of_row(victim), same_queue);

		actual[victim] = may ? 'x' : '.';
	}
	assert_string_equal(actual, expected);
}

static void p1_in_one_queue_a_higher_rank_preempts(void **state)
{
	(void) state;
	for (int row = 0; row < SCLASS_CLASS_COUNT; row++)
		expect_victims(row, true, table[row].in_its_queue);
}

static void p1_across_queues_only_borrowed_work_is_preempted(void **state)
{
	(void) state;
	for (int row = 0; row < SCLASS_CLASS_COUNT; row++)
		expect_victims(row, false, table[row].in_another_queue);
}

static void each_class_has_its_name_rank_and_kind(void **state)
{
	(void) state;
	for (int row = 0; row < SCLASS_CLASS_COUNT; row++) {
		sclass_class_t class = class_of_row(row);

		assert_int_equal(class, 6 - row);
		assert_string_equal(sclass_class_name(class), table[row].name);
		assert_string_equal(sclass_kind_name(sclass_class_kind(class)),
				    table[row].kind);
	}
}

static void a_name_is_read_whole_in_any_spelling(void **state)
{
	static const char *const unknown[] = {
		"", "hig", "higher", "shared", "shared low", "\xff\xfe",
	};

	(void) state;
	assert_int_equal(sclass_class_from_name("HIGH"), SCLASS_HIGH);
	assert_int_equal(sclass_class_from_name("Shared_Low"),
			 SCLASS_SHARED_LOW);
	for (size_t i = 0; i < sizeof(unknown) / sizeof(*unknown); i++)
		assert_int_equal(sclass_class_from_name(unknown[i]),
				 SCLASS_NO_CLASS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(p1_in_one_queue_a_higher_rank_preempts),
		cmocka_unit_test(
			p1_across_queues_only_borrowed_work_is_preempted),
		cmocka_unit_test(each_class_has_its_name_rank_and_kind),
		cmocka_unit_test(a_name_is_read_whole_in_any_spelling),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
