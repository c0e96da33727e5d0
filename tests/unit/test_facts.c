/* The blocks in AdminComment and SystemComment (A3, O2). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sclass/facts.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static void expect_text(char *actual, const char *expected)
{
	assert_string_equal(actual, expected);
	free(actual);
}

static void expect_stored_as(sclass_facts_t facts, const char *stored)
{
	sclass_facts_t read = sclass_facts_read(stored);

	expect_text(sclass_facts_write(NULL, &facts), stored);
	expect_text(sclass_facts_write(stored, &read), stored);
	expect_text(sclass_facts_write(stored, &(sclass_facts_t){ 0 }), "");
}

static void the_stored_format_is_stable(void **state)
{
	(void) state;
	expect_stored_as(
		(sclass_facts_t){ .preempted_by = 12,
				  .preemptions = 1,
				  .preempted_at = 1700000000,
				  .since = 1699999999000001 },
		"[sclass preempted_by=12 preemptions=1 preempted_at=1700000000 since=1699999999000001 v=1]");
	expect_stored_as(
		(sclass_facts_t){ .continues = 7,
				  .array_status = 768,
				  .grace = { 2, 14, true } },
		"[sclass continues=7 array_status=768 grace_mode=2 grace_mail=14 unsignalled=1 v=1]");
}

static void the_largest_values_read_back(void **state)
{
	(void) state;
	expect_stored_as(
		(sclass_facts_t){ .preempted_by = UINT32_MAX,
				  .preemptions = UINT32_MAX,
				  .preempted_at = INT64_MAX,
				  .since = INT64_MAX,
				  .set_aside = UINT32_MAX,
				  .misjudged = UINT32_MAX,
				  .continues = UINT32_MAX,
				  .array_status = UINT32_MAX,
				  .grace = { UINT16_MAX, UINT16_MAX, true } },
		"[sclass preempted_by=4294967295 preemptions=4294967295"
		" preempted_at=9223372036854775807 since=9223372036854775807"
		" set_aside=4294967295 misjudged=4294967295 continues=4294967295"
		" array_status=4294967295 grace_mode=65535 grace_mail=65535"
		" unsignalled=1 v=1]");
}

static void a3_other_text_and_unknown_keys_are_kept(void **state)
{
	static const char *const cases[][2] = {
		{ "", "[sclass since=7 v=1]" },
		{ "note", "note [sclass since=7 v=1]" },
		{ "a [sclass since=1 v=1] b", "a [sclass since=7 v=1] b" },
		{ "[sclass new=x since=1 v=1]", "[sclass since=7 new=x v=1]" },
		{ "[sclass sincere=1]", "[sclass since=7 sincere=1 v=1]" },
		{ "[sclassic]", "[sclassic] [sclass since=7 v=1]" },
		{ "[sclass open", "[sclass open [sclass since=7 v=1]" },
		{ "[sclass since=1] x [sclass since=2]",
		  "[sclass since=7 v=1] x" },
	};
	sclass_facts_t facts = { .since = 7 };

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		expect_text(sclass_facts_write(cases[i][0], &facts),
			    cases[i][1]);
		assert_int_equal(sclass_facts_read(cases[i][1]).since, 7);
	}
}

static void no_facts_leave_no_block(void **state)
{
	sclass_facts_t none = { 0 };

	(void) state;
	expect_text(sclass_facts_write(NULL, &none), "");
	expect_text(sclass_facts_write("note", &none), "note");
	expect_text(sclass_facts_write("note [sclass since=1 v=1]", &none),
		    "note");
	expect_text(sclass_facts_write("[sclass since=1 new=2 v=1]", &none),
		    "[sclass new=2 v=1]");
}

static void what_is_malformed_reads_as_zero(void **state)
{
	static const char *const comments[] = {
		NULL,
		"preemptions=1",
		"[sclass preemptions=1",
		"[sclass preemptions]",
		"[sclass preemptions=]",
		"[sclass preemptions=-1]",
		"[sclass preemptions=1x]",
		"[sclass preemptions=4294967297]",
		"[sclass preemptions=99999999999999999999999]",
		"[sclass xpreemptions=1]",
		"[sclass v=1] preemptions=1]",
	};

	(void) state;
	for (size_t i = 0; i < COUNT(comments); i++)
		assert_int_equal(sclass_facts_read(comments[i]).preemptions, 0);
}

static void every_reason_reads_back(void **state)
{
	(void) state;
	for (int why = SCLASS_WHY_RESOURCES; why <= SCLASS_WHY_SET_ASIDE;
	     why++) {
		sclass_reason_t reason = { why, 12, 1700000000, 3 };
		char *text = sclass_reason_write("site", &reason);
		sclass_reason_t read = sclass_reason_read(text);

		assert_int_equal(read.why, why);
		assert_int_equal(read.job, reason.job);
		assert_int_equal(read.until, reason.until);
		assert_int_equal(read.quota, reason.quota);
		assert_int_equal(sclass_why_is_waiting(why),
				 why < SCLASS_WHY_HELD);
		free(text);
	}
}

static void a_reason_replaces_the_last(void **state)
{
	sclass_reason_t turn = { .why = SCLASS_WHY_TURN, .job = 12 };
	sclass_reason_t unknown = { .why = SCLASS_WHY_UNKNOWN };

	(void) state;
	expect_text(sclass_reason_write("[sclass why=victims job=3 until=9]",
					&turn),
		    "[sclass why=turn job=12]");
	expect_text(sclass_reason_write("site [sclass why=quota]", &unknown),
		    "site");
	assert_int_equal(sclass_reason_read("[sclass why=newer]").why,
			 SCLASS_WHY_UNKNOWN);
}

static void a_client_cannot_write_a_block(void **state)
{
	static const char *const cases[][2] = {
		{ "[sclass since=1 v=1]", "" },
		{ "a [sclass since=1] b", "a b" },
		{ "[sclass since=1] b [sclass since=2]", "b" },
		{ "[scl[sclass x]ass since=1]", "" },
		{ "[sclass [sclass x] since=1]", "" },
		{ "[other] ] [", "[other] ] [" },
		{ "]a]]b]]", "]a]]b]]" },
	};

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++)
		expect_text(sclass_comment_replace(NULL, cases[i][0]),
			    cases[i][1]);
}

static void a_replaced_comment_keeps_its_block(void **state)
{
	static const char current[] = "old [sclass since=5 v=1] text";

	(void) state;
	expect_text(sclass_comment_replace(current, "new [sclass since=1]"),
		    "new [sclass since=5 v=1]");
	expect_text(sclass_comment_replace(current, ""),
		    "[sclass since=5 v=1]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_stored_format_is_stable),
		cmocka_unit_test(the_largest_values_read_back),
		cmocka_unit_test(a3_other_text_and_unknown_keys_are_kept),
		cmocka_unit_test(no_facts_leave_no_block),
		cmocka_unit_test(what_is_malformed_reads_as_zero),
		cmocka_unit_test(every_reason_reads_back),
		cmocka_unit_test(a_reason_replaces_the_last),
		cmocka_unit_test(a_client_cannot_write_a_block),
		cmocka_unit_test(a_replaced_comment_keeps_its_block),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
