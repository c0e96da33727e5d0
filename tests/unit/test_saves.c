/* V6: a job's path, its last save and the work that is not saved. */
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sclass/saves.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static void the_path_is_the_option_or_else_the_comment(void **state)
{
	static const char *const cases[][3] = {
		{ "a b", "saves_to=c", "a b" },
		{ NULL, "priority_class=low,saves_to=/x/y.pt", "/x/y.pt" },
		{ NULL, "Saves-To: 'my runs/1' etc", "my runs/1" },
		{ NULL, "{\"saves_to\": \"ckpt/%j\"}", "ckpt/%j" },
		{ NULL, "it has saves_to=ckpt.", "ckpt" },
		{ NULL, "saves_to=.", "." },
		{ NULL, "saves_to=a/.. x", "a/.." },
		{ NULL, "saves_to=~/a\r", "~/a" },
	};
	sclass_value_t path;

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		assert_true(sclass_saves_path(cases[i][0], cases[i][1], &path));
		assert_int_equal(path.length, strlen(cases[i][2]));
		assert_memory_equal(path.start, cases[i][2], path.length);
	}
	assert_false(sclass_saves_path(NULL, NULL, &path));
	assert_false(sclass_saves_path(NULL, "autosaves_to=x", &path));
}

static void a_path_is_neither_empty_nor_too_long(void **state)
{
	char path[PATH_MAX + 1] = "";
	sclass_error_t err;

	(void) state;
	assert_int_equal(sclass_saves_check(NULL, "hello", &err), 0);
	assert_int_equal(sclass_saves_check("", NULL, &err), -1);
	assert_non_null(strstr(err.text, "--saves-to is empty"));
	assert_int_equal(sclass_saves_check(NULL, "saves_to=''", &err), -1);
	assert_non_null(strstr(err.text, "saves_to is empty"));
	memset(path, 'x', PATH_MAX);
	assert_int_equal(sclass_saves_check(path, NULL, &err), -1);
	assert_int_equal(sclass_saves_check(path + 1, NULL, &err), 0);
}

static void unsaved_is_what_ran_since_the_last_save(void **state)
{
	static const struct {
		sclass_save_t save;
		sclass_span_t run;
		int64_t unsaved;
	} cases[] = {
		{ { 0 }, { 100, 160, 0 }, 60 },
		{ { 0 }, { 100, 160, 25 }, 35 },
		{ { .at = 150 }, { 100, 160, 0 }, 10 },
		{ { .at = 99 }, { 100, 160, 0 }, 60 },
		{ { .at = 165 }, { 100, 160, 0 }, 0 },
		{ { .at = 130, .suspended = 20 }, { 100, 160, 20 }, 30 },
		{ { .at = 130, .suspended = 5 }, { 100, 160, 20 }, 15 },
		{ { .at = 130, .suspended = 50 }, { 100, 160, 20 }, 30 },
		{ { .at = INT64_MAX }, { 100, 160, 900 }, 0 },
		{ { 0 }, { 100, 90, 0 }, 0 },
	};

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++)
		assert_int_equal(
			sclass_unsaved_seconds(&cases[i].save, cases[i].run),
			cases[i].unsaved);
}

static void the_interval_is_that_between_the_last_two_saves(void **state)
{
	sclass_span_t run = { 100, 1000, 0 }, next = { 2000, 3000, 7 };
	sclass_save_t save = { 0 };

	(void) state;
	assert_false(sclass_save_note(&save, run, 99, false));
	assert_false(save.is_reported);
	assert_true(sclass_save_note(&save, run, 160, false));
	assert_true(save.is_reported);
	assert_int_equal(save.interval, 60);
	assert_true(sclass_save_note(&save, run, 400, false));
	assert_int_equal(save.interval, 240);

	/* Another rank; a report that is late; a save on the grace's signal. */
	assert_true(sclass_save_note(&save, run, 402, false));
	assert_false(sclass_save_note(&save, run, 401, false));
	assert_true(sclass_save_note(&save, run, 450, true));
	assert_int_equal(save.at, 450);
	assert_int_equal(save.interval, 240);

	assert_int_equal(sclass_saved_at(&save, next), 0);
	assert_true(sclass_save_note(&save, next, 2300, false));
	assert_int_equal(save.interval, 300);
	assert_int_equal(save.suspended, 7);
}

static void many_jobs_together_report_a_hundred_times_a_second(void **state)
{
	sclass_reporters_t reporters = { 0 };
	int64_t pause = 0;

	(void) state;
	for (int i = 0; i < 1000; i++) {
		assert_int_equal(
			sclass_reporters_count(&reporters, 3100, 3100, 3050),
			0);
		assert_int_equal(
			sclass_reporters_count(&reporters, 3100, 1 + i, i), 0);
	}
	for (int i = 0; i < 10000; i++)
		pause = sclass_reporters_count(&reporters, 3100, 3100, 0);
	assert_int_equal(pause, 100);
	assert_int_equal(sclass_reporters_count(&reporters, 3400, 3400, 3100),
			 100);
	assert_int_equal(sclass_reporters_count(&reporters, 3700, 3700, 3400),
			 0);
}

static void the_stored_format_is_stable(void **state)
{
	static const char stored[] =
		"[sclass saved_at=1700000000 saved_suspended=7 save_interval=900 reports_saves=1 v=1]";
	sclass_facts_t facts = { .save = { .at = 1700000000,
					   .suspended = 7,
					   .interval = 900,
					   .is_reported = true } };
	sclass_facts_t read = sclass_facts_read(stored);
	char *written = sclass_facts_write(NULL, &facts);
	char *again = sclass_facts_write(stored, &read);

	(void) state;
	assert_string_equal(written, stored);
	assert_string_equal(again, stored);
	free(written);
	free(again);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_path_is_the_option_or_else_the_comment),
		cmocka_unit_test(a_path_is_neither_empty_nor_too_long),
		cmocka_unit_test(unsaved_is_what_ran_since_the_last_save),
		cmocka_unit_test(
			the_interval_is_that_between_the_last_two_saves),
		cmocka_unit_test(
			many_jobs_together_report_a_hundred_times_a_second),
		cmocka_unit_test(the_stored_format_is_stable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
