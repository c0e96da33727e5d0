/* sclass.conf, as it is typed and saved, and its errors (Q4). */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "sclass/config.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define CLEAN                                                                  \
	"Queue=research GPUs=16,a100:8\nClass=high QOS=high,urgent\nRestartCost=60\n"

static char folder[] = "/tmp/sclass-test-XXXXXX";

static void save_bytes(const char *path, const char *bytes, size_t length)
{
	FILE *file = fopen(path, "w");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, length, file), length);
	assert_int_equal(fclose(file), 0);
}

static void save(const char *path, const char *text)
{
	save_bytes(path, text, strlen(text));
}

static void expect_settings(const char *path, const char *expected)
{
	sclass_error_t err = { "" };
	sclass_config_t *config = sclass_config_read(path, &err);
	char *text;

	assert_string_equal(config ? "" : err.text, "");
	text = sclass_config_format(config);
	assert_string_equal(text, expected);
	free(text);
	sclass_config_destroy(config);
}

static void expect_error(const char *start)
{
	sclass_error_t err = { "" };

	assert_null(sclass_config_read("c", &err));
	err.text[strlen(start)] = '\0';
	assert_string_equal(err.text, start);
}

static void no_file_gives_the_defaults(void **state)
{
	(void) state;
	expect_settings(NULL, "RestartCost=300\n");
	expect_settings("absent", "RestartCost=300\n");
	save("c", "");
	expect_settings("c", "RestartCost=300\n");
}

static void the_settings_can_be_looked_up(void **state)
{
	sclass_error_t err;
	sclass_config_t *config;
	const sclass_quota_t *quota;

	(void) state;
	save("c", CLEAN "Class=low QOS=scavenger\n");
	assert_non_null(config = sclass_config_read("c", &err));
	assert_int_equal(sclass_config_restart_cost(config), 60);
	assert_int_equal(sclass_config_class(config, "Urgent"), SCLASS_HIGH);
	assert_int_equal(sclass_config_class(config, "medium"), SCLASS_MEDIUM);
	assert_int_equal(sclass_config_class(config, "low"), SCLASS_NO_CLASS);
	assert_string_equal(sclass_config_qos(config, SCLASS_LOW, 0),
			    "scavenger");
	assert_null(sclass_config_qos(config, SCLASS_MEDIUM, 1));
	assert_string_equal(sclass_config_queue(config, 0), "research");
	assert_null(sclass_config_queue(config, 1));
	assert_null(sclass_config_quota(config, "Research"));
	assert_non_null(quota = sclass_config_quota(config, "research"));
	assert_int_equal(quota->count, 2);
	assert_null(quota->limits[0].type);
	assert_int_equal(quota->limits[0].gpus, 16);
	assert_string_equal(quota->limits[1].type, "a100");
	assert_int_equal(quota->limits[1].gpus, 8);
	sclass_config_destroy(config);
}

static void q4_every_spelling_reads_like_the_clean_file(void **state)
{
	static const char *const files[] = {
		CLEAN,
		"\ufeffQueue=research GPUs=16,a100:8\r\nClass=high QOS=high,urgent\r\nRestartCost=60",
		"restartcost=60\rCLASS=HIGH qos=high,urgent\rqueue=research gpus=16,a100:8\r",
		"\tQueue = research\tGPUs = 16,a100:8 # why\n\n# Class=low\nClass=\"high\" QOS=\"high, urgent\" RestartCost=060",
		"Queue=research \\\r\n GPUs=16,\\ # more\na100:8\nClass=high QOS=high,urgent,\nRestart\\\nCost=60 \\",
		"Queue=research\u00a0GPUs=\u201c16,a100:8\u201d\nClass=high QOS=high,urgent\n\ufeffRestartCost=60\n",
	};

	(void) state;
	for (size_t i = 0; i < COUNT(files); i++) {
		save("c", files[i]);
		expect_settings("c", CLEAN);
	}
}

static void q4_utf16_is_read_if_it_has_a_bom(void **state)
{
	char bytes[2 * sizeof(CLEAN)] = "\xff\xfe";

	(void) state;
	for (size_t i = 0; i < strlen(CLEAN); i++)
		bytes[2 + 2 * i] = CLEAN[i];
	save_bytes("c", bytes, sizeof(bytes));
	expect_settings("c", CLEAN);
	save_bytes("c", bytes, sizeof(bytes) - 1);
	expect_error("c: unreadable UTF-16");
	save_bytes("c", bytes + 2, sizeof(bytes) - 2);
	expect_error("c: holds a NUL byte");
}

static void q4_an_include_is_beside_the_file_that_names_it(void **state)
{
	(void) state;
	save("c", "Queue=research GPUs=16,a100:8\ninclude d/one # rest\n");
	save("d/one", "Include \"two\"\nRestartCost=60\n");
	save("d/two", "Class=high QOS=high,urgent");
	expect_settings("c", CLEAN);
	save("d/two", "\nClass=top QOS=top\n");
	expect_error("d/two:2: Class=top: no such class");
}

static void classes_may_swap_their_qos_in_any_order(void **state)
{
	static const char swapped[] =
		"Class=high QOS=low\nClass=low QOS=high\nRestartCost=300\n";

	(void) state;
	save("c", swapped);
	expect_settings("c", swapped);
}

static void a4_all_lines_that_cover_a_job_apply(void **state)
{
	static const char file[] =
		"Queue=a,b GPUs=24\nQueue=a Class=high GPUs=8\nQueue=a GPUs=t:4\nRestartCost=300\n";
	sclass_error_t err;
	sclass_config_t *config;
	const sclass_quota_t *high, *other;

	(void) state;
	save("c", file);
	expect_settings("c", file);
	assert_non_null(config = sclass_config_read("c", &err));
	high = sclass_config_job_quota(config, "a", SCLASS_HIGH);
	other = sclass_config_job_quota(config, "b", SCLASS_HIGH);
	assert_int_equal(high->count, 3);
	assert_int_equal(other->count, 1);
	assert_int_equal(other->limits[0].id, high->limits[0].id);
	assert_int_equal(
		sclass_config_job_quota(config, "a", SCLASS_LOW)->count, 2);
	assert_int_equal(sclass_config_quota(config, "a")->limits[0].gpus, 4);
	assert_null(sclass_config_quota(config, "b"));
	sclass_config_destroy(config);
}

static void slurms_name_for_gpus_is_no_type(void **state)
{
	static const char *const files[] = {
		"Queue=a GPUs=gpu:4,gpu:t:2",
		"Queue=a GPUs=gres/gpu:4,GRES/GPU:t:2",
		"Queue=a GPUs=8,t:2,gpu:4",
		"Queue=a GPUs=gpu:4,t:2,8",
	};

	(void) state;
	for (size_t i = 0; i < COUNT(files); i++) {
		save("c", files[i]);
		expect_settings("c", "Queue=a GPUs=4,t:2\nRestartCost=300\n");
	}
}

static void p6_a_queues_patience_overrides_that_of_its_class(void **state)
{
	sclass_error_t err;
	sclass_config_t *config;

	(void) state;
	save("c",
	     "Queue=a,b Class=medium Patience=0\nQueue=c GPUs=1 Class=medium QOS=m Patience=600");
	expect_settings(
		"c",
		"Queue=c GPUs=1\nClass=medium QOS=m\nClass=medium Patience=600\nQueue=a Class=medium Patience=0\nQueue=b Class=medium Patience=0\nRestartCost=300\n");
	assert_non_null(config = sclass_config_read("c", &err));
	assert_int_equal(sclass_config_patience(config, "b", SCLASS_MEDIUM), 0);
	assert_int_equal(sclass_config_patience(config, "c", SCLASS_MEDIUM),
			 600);
	assert_int_equal(sclass_config_patience(config, "c", SCLASS_HIGH), 0);
	sclass_config_destroy(config);
}

#define EIGHT "1,a:1,b:1,c:1,d:1,e:1,f:1,g:1"

static void q4_an_error_names_file_line_key_and_value(void **state)
{
	static const char *const cases[][2] = {
		{ "\r\n\r\nQuota=1", "c:3: Quota=1: unknown key" },
		{ "Queue=a GPU=1", "c:1: GPU=1: unknown key" },
		{ "Queue=a \\\n GPUs=x\n", "c:2: GPUs=x: expected a whole" },
		{ "Queue=a GPUs=", "c:1: GPUs=: expected a whole" },
		{ "Queue=a GPUs=-1", "c:1: GPUs=-1: expected a whole" },
		{ "Queue=a GPUs=1.5", "c:1: GPUs=1.5: expected a whole" },
		{ "Queue=a GPUs=4294967297", "c:1: GPUs=4294967297: expected" },
		{ "Queue=a GPUs=t:a:1", "c:1: GPUs=t:a:1: expected" },
		{ "Queue=a GPUs=gpu:", "c:1: GPUs=gpu:: expected" },
		{ "Queue=a GPUs=1 GPUs=2", "c:1: GPUs=2: GPUs= comes once" },
		{ "Class=high GPUs=2",
		  "c:1: GPUs=2: GPUs= comes once, after Queue=" },
		{ "Queue=a GPUs=1 Class=high",
		  "c:1: Class=high: Class= comes right after" },
		{ "Queue=a GPUs=1 Class=high Patience=1",
		  "c:1: Class=high: Class= comes right after" },
		{ "Queue=a Class=high",
		  "c:1: Queue=a: GPUs= or Patience= must" },
		{ "Queue=a Class=top GPUs=1", "c:1: Class=top: no such class" },
		{ "Queue=a Class=high QOS=x",
		  "c:1: QOS=x: QOS= comes once, after Class= on its line, for all" },
		{ "Queue=a Patience=1",
		  "c:1: Patience=1: Patience= comes once, after Class=" },
		{ "Class=medium Patience=10m",
		  "c:1: Patience=10m: expected whole seconds" },
		{ "Class=medium Patience=1\nClass=medium Patience=1",
		  "c:2: Patience=1: this key is given twice" },
		{ "Queue=a,b GPUs=1\nQueue=b,a GPUs=2",
		  "c:2: Queue=b,a: these queues already have" },
		{ "Queue=a Class=low GPUs=1\nClass=low Queue=a GPUs=2",
		  "c:2: Class=low: this queue already has a quota for this class" },
		{ "Queue=a GPUs=:1", "c:1: GPUs=:1: a GPU type needs a name" },
		{ "Queue=a GPUs=1,000", "c:1: GPUs=1,000: the total is given" },
		{ "Queue=a GPUs=t:1,t:2", "c:1: GPUs=t:1,t:2: t is given" },
		{ "Queue=a GPUs=" EIGHT "\nQueue=a,b GPUs=" EIGHT
		  "\nQueue=a Class=low GPUs=1",
		  "c:3: GPUs=1: more than 16 limits for one job of queue a" },
		{ "Queue=a\nGPUs=1", "c:1: Queue=a: GPUs= must follow" },
		{ "GPUs=1 Queue=a", "c:1: GPUs=1: GPUs= comes once, after" },
		{ "Queue=a GPUs=1\nQueue=a GPUs=2",
		  "c:2: Queue=a: this queue" },
		{ "Queue=a,a GPUs=1", "c:1: Queue=a,a: a is given twice" },
		{ "Queue=a;b GPUs=1", "c:1: Queue=a;b: the name of a queue" },
		{ "Queue=\033[2J GPUs=1", "c:1: Queue=\\x1b[2J: the name" },
		{ "Class=low QOS=a\nClass=low QOS=b", "c:2: Class=low: this" },
		{ "Class=low QOS=all", "c:1: QOS=all: ALL is not a QOS" },
		{ "Class=low QOS=a\nClass=high QOS=A",
		  "c:2: QOS=A: QOS A already stands for class low" },
		{ "\nClass=low QOS=high\n\n",
		  "c:2: QOS=high: QOS high already stands for class high" },
		{ "RestartCost=5m", "c:1: RestartCost=5m: expected whole" },
		{ "RestartCost=1\nRestartCost=2", "c:2: RestartCost=2: this" },
		{ "RestartCost 5", "c:1: RestartCost 5: expected KEY=VALUE" },
		{ "=5", "c:1: =5: expected KEY=VALUE" },
		{ "Queue=\"a GPUs=1", "c:1: Queue=\"a GPUs=1: a quote is not" },
		{ "Include", "c:1: Include takes one file name" },
		{ "Include a b", "c:1: Include takes one file name" },
		{ "Include absent", "c:1: Include absent: No such file" },
		{ "Include d", "c:1: Include d: not a regular file" },
		{ "Include c", "c:1: Include c: includes nest more than 16" },
	};

	(void) state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		save("c", cases[i][0]);
		expect_error(cases[i][1]);
	}
}

static void what_is_no_text_file_is_refused_at_once(void **state)
{
	(void) state;
	save("c", "");
	assert_int_equal(truncate("c", (1 << 20) + 1), 0);
	expect_error("c: larger than the limit of 1 MiB");
	assert_int_equal(unlink("c") || mkfifo("c", 0600), 0);
	expect_error("c: not a regular file");
	assert_int_equal(unlink("c") || symlink("absent", "c"), 0);
	expect_error("c: No such file");
	assert_int_equal(unlink("c"), 0);
}

static int enter_folder(void **state)
{
	(void) state;
	return !mkdtemp(folder) || chdir(folder) || mkdir("d", 0700);
}

static int remove_folder(void **state)
{
	static const char *const paths[] = { "c", "d/one", "d/two", "d" };

	(void) state;
	for (size_t i = 0; i < COUNT(paths); i++)
		(void) remove(paths[i]);
	return rmdir(folder);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_file_gives_the_defaults),
		cmocka_unit_test(the_settings_can_be_looked_up),
		cmocka_unit_test(q4_every_spelling_reads_like_the_clean_file),
		cmocka_unit_test(q4_utf16_is_read_if_it_has_a_bom),
		cmocka_unit_test(
			q4_an_include_is_beside_the_file_that_names_it),
		cmocka_unit_test(classes_may_swap_their_qos_in_any_order),
		cmocka_unit_test(a4_all_lines_that_cover_a_job_apply),
		cmocka_unit_test(slurms_name_for_gpus_is_no_type),
		cmocka_unit_test(
			p6_a_queues_patience_overrides_that_of_its_class),
		cmocka_unit_test(q4_an_error_names_file_line_key_and_value),
		cmocka_unit_test(what_is_no_text_file_is_refused_at_once),
	};

	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
