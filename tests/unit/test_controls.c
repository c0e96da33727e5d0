/* The operators' controls, their stored form, and the answer to a call. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sclass/controls.h"
#include "sclass/rpc.h"

static const char *const queues[] = { "", "a", "b", "never-named" };

static int say(sclass_controls_t *controls, const char *queue, bool is_resumed)
{
	sclass_pause_t pause = { .at = 1, .is_resumed = is_resumed };

	(void) snprintf(pause.queue, sizeof(pause.queue), "%s", queue);
	return sclass_controls_set_pause(controls, &pause);
}

static void reload(sclass_controls_t *controls)
{
	char *text = sclass_controls_format(controls);
	sclass_error_t err;

	sclass_controls_clear(controls);
	assert_int_equal(sclass_controls_parse(controls, text, &err), 0);
	free(text);
}

/* Bit N is queue N. */
static unsigned paused(const sclass_controls_t *controls)
{
	unsigned bits = 0;

	for (int i = 0; i < 4; i++)
		if (sclass_controls_pause(controls, queues[i]))
			bits |= 1U << i;
	return bits;
}

/* Every sequence of five orders, with a restart after each. */
static void c1_the_last_word_about_a_queue_holds(void **state)
{
	(void) state;
	for (int sequence = 0; sequence < 6 * 6 * 6 * 6 * 6; sequence++) {
		sclass_controls_t controls = { 0 };
		unsigned expected = 0;

		for (int i = 0, rest = sequence; i < 5; i++, rest /= 6) {
			int queue = rest % 3;
			bool resumes = rest % 6 >= 3;
			unsigned named = queue ? 1U << queue : 0xf;
			unsigned before = expected;

			expected = resumes ? before & ~named : before | named;
			assert_int_equal(say(&controls, queues[queue], resumes),
					 expected != before);
			assert_int_equal(paused(&controls), expected);
			reload(&controls);
			assert_int_equal(paused(&controls), expected);
		}
		sclass_controls_clear(&controls);
	}
}

static int64_t marked_at(const sclass_controls_t *controls,
			 sclass_mark_kind_t kind, sclass_run_t run)
{
	const sclass_mark_t *mark = sclass_controls_mark(controls, kind, run);

	return mark ? mark->at : 0;
}

static const char stored[] =
	"pause at=5 by=0\n"
	"resume at=6 by=1001 queue=odd name by=7\n"
	"promote at=11 by=1001 job=12 task=3 restarts=0 owner=9\n"
	"promote at=10 by=0 job=12 restarts=0 owner=9\n"
	"protect at=13 by=1001 job=7 restarts=2 owner=9\n";

static void c2_c3_a_mark_is_for_one_run_of_one_job(void **state)
{
	static const struct {
		sclass_mark_kind_t kind;
		sclass_run_t run;
		int64_t at;
	} cases[] = {
		{ SCLASS_PROMOTION, { 12, 3, 0, 9 }, 11 },
		{ SCLASS_PROMOTION, { 12, 4, 0, 9 }, 10 },
		{ SCLASS_PROMOTION, { 12, SCLASS_ANY_TASK, 0, 9 }, 10 },
		{ SCLASS_PROMOTION, { 12, 3, 1, 9 }, 0 },
		{ SCLASS_PROMOTION, { 12, 3, 0, 8 }, 0 },
		{ SCLASS_PROTECTION, { 12, 3, 0, 9 }, 0 },
		{ SCLASS_PROTECTION, { 7, SCLASS_ANY_TASK, 2, 9 }, 13 },
		{ SCLASS_PROTECTION, { 7, SCLASS_ANY_TASK, 3, 9 }, 0 },
		{ SCLASS_PROTECTION, { 8, SCLASS_ANY_TASK, 2, 9 }, 0 },
	};
	sclass_controls_t controls = { 0 };
	sclass_error_t err;

	(void) state;
	assert_int_equal(sclass_controls_parse(&controls, stored, &err), 0);
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		assert_int_equal(
			marked_at(&controls, cases[i].kind, cases[i].run),
			cases[i].at);
	sclass_controls_clear(&controls);
}

static void format_1_reads_back_and_skips_what_is_new(void **state)
{
	sclass_controls_t controls = { 0 };
	sclass_error_t err;
	char *text;

	(void) state;
	assert_int_equal(
		sclass_controls_parse(
			&controls,
			"# heading\n\nlater x=1\n"
			"protect new=1 at=2 by=0 job=7 restarts=0 owner=9",
			&err),
		0);
	assert_int_equal(sclass_controls_parse(&controls, stored, &err), 0);
	assert_string_equal(text = sclass_controls_format(&controls), stored);
	assert_null(sclass_controls_pause(&controls, "odd name by=7"));
	free(text);
	sclass_controls_clear(&controls);
}

static void a_damaged_entry_is_an_error_with_its_line(void **state)
{
	static const char *const texts[] = {
		"\npause",
		"\npause at=1",
		"\npause at=-1 by=0",
		"\npause at=99999999999999999999 by=0",
		"\npause at=1 by=4294967296",
		"\nprotect at=1 by=0 job=7x restarts=0 owner=9",
		"\npromote at=1 by=0 job=7\nrestarts=0 owner=9",
	};

	(void) state;
	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++) {
		sclass_controls_t controls = { 0 };
		sclass_error_t err;

		assert_int_equal(
			sclass_controls_parse(&controls, texts[i], &err), -1);
		assert_non_null(strstr(err.text, "line 2"));
		assert_int_equal(controls.pause_count + controls.mark_count, 0);
	}
}

static void an_answer_counts_only_if_sclass_gave_it(void **state)
{
	const char *text;

	(void) state;
	assert_int_equal(sclass_rpc_read("sclass done\nA\nB", &text),
			 SCLASS_DONE);
	assert_string_equal(text, "A\nB");
	assert_int_equal(sclass_rpc_read("sclass denied\n", &text),
			 SCLASS_DENIED);
	assert_int_equal(sclass_rpc_read("sclass don\nwhy", &text),
			 SCLASS_FAILED);
	assert_int_equal(sclass_rpc_read("Status return message.\n", &text),
			 SCLASS_UNANSWERED);
	assert_int_equal(sclass_rpc_read(NULL, &text), SCLASS_UNANSWERED);
	assert_non_null(strstr(text, "does not run sclass"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(c1_the_last_word_about_a_queue_holds),
		cmocka_unit_test(c2_c3_a_mark_is_for_one_run_of_one_job),
		cmocka_unit_test(format_1_reads_back_and_skips_what_is_new),
		cmocka_unit_test(a_damaged_entry_is_an_error_with_its_line),
		cmocka_unit_test(an_answer_counts_only_if_sclass_gave_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
