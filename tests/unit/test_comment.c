/* KEY=VALUE in a job's comment (S2). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sclass/comment.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* Each value that is found, as "<value>". */
static void expect_values(const char *comment, const char *expected)
{
	char found[128] = "";

	for (sclass_value_t value = { 0 };
	     sclass_comment_next(comment, "priority_class", &value);)
		(void) snprintf(found + strlen(found),
				sizeof(found) - strlen(found), "<%.*s>",
				(int) value.length, value.start);
	if (strcmp(found, expected) != 0)
		fail_msg("'%s' gave '%s', not '%s'", comment, found, expected);
}

static void s2_every_spelling_gives_the_value(void **state)
{
	static const char *const comments[] = {
		"priority_class=high",
		"PRIORITY-CLASS:high",
		"Priority_Class \t= high",
		"priority_class=high\r",
		"priority_class=high\r\nowner=me",
		"priority_class='high'",
		"\"priority_class=high\"",
		"priority_class=\" high \"",
		"priority_class=\u201chigh\u201d",
		"priority_class\u00a0=\u00a0high\u00a0now",
		"\ufeffpriority_class=high",
		"{\"run\": 3, \"priority_class\": \"high\"}",
		"{\n  \"priority_class\":\n    \"high\"\n}",
		"{'priority_class':'high'}",
		"{\\\"priority_class\\\": \\\"high\\\"}",
		"{priority_class: high}",
		"run=3,priority_class=high;owner=me",
		"run=3&priority_class=high&owner=me",
		"(priority_class=high)",
		"Urgent, so priority_class=high. Thanks",
		"--priority-class=high",
		"\xff\xfe priority_class=high \xc3",
	};

	(void) state;
	for (size_t i = 0; i < COUNT(comments); i++)
		expect_values(comments[i], "<high>");
}

static void s2_the_key_counts_only_as_a_whole_word(void **state)
{
	static const char *const comments[] = {
		NULL,
		"",
		"old_priority_class=high",
		"old-priority-class=high",
		"xpriority_class=high",
		"2priority_class=high",
		"\u00e9priority_class=high",
		"priority_classes=high",
		"priority_class_old=high",
		"priority class=high",
		"see priority_class in the manual",
		"priority_class",
		"priority_clas",
	};

	(void) state;
	for (size_t i = 0; i < COUNT(comments); i++)
		expect_values(comments[i], "");
}

static void a_value_is_never_cut_down_to_a_class(void **state)
{
	(void) state;
	expect_values("priority_class=highest", "<highest>");
	expect_values("priority_class=high/low", "<high/low>");
	expect_values("priority_class=high.5", "<high.5>");
	expect_values("priority_class=high\xff", "<high\xff>");
	expect_values("priority_class='high or low'", "<high or low>");
}

static void an_empty_value_is_found(void **state)
{
	(void) state;
	expect_values("priority_class=", "<>");
	expect_values("priority_class=\r", "<>");
	expect_values("priority_class=\"\" high", "<>");
	expect_values("priority_class=,high", "<>");
}

static void a_repeated_key_gives_every_value(void **state)
{
	(void) state;
	expect_values("priority_class=low,priority_class= priority_class:high",
		      "<low><priority_class:high>");
	expect_values("priority_class=low priority_class=high", "<low><high>");
}

static void a_key_is_found_after_a_megabyte_of_near_misses(void **state)
{
	static const char miss[] = "--priority_class ";
	const size_t count = (1 << 20) / strlen(miss);
	char *comment = malloc(count * strlen(miss) + 32), *end = comment;

	(void) state;
	for (size_t i = 0; i < count; i++)
		end = stpcpy(end, miss);
	stpcpy(end, "=low");
	expect_values(comment, "<low>");
	free(comment);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(s2_every_spelling_gives_the_value),
		cmocka_unit_test(s2_the_key_counts_only_as_a_whole_word),
		cmocka_unit_test(a_value_is_never_cut_down_to_a_class),
		cmocka_unit_test(an_empty_value_is_found),
		cmocka_unit_test(a_repeated_key_gives_every_value),
		cmocka_unit_test(
			a_key_is_found_after_a_megabyte_of_near_misses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
