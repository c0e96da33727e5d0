/* The command's readers of Slurm's text, and its guard on users' text. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/slurm/job_id.h"
#include "contrib/sclass/output/text.h"

typedef struct {
	const char *text, *type;
	int64_t gpus;
} gpu_case_t;

static void gpus_are_counted_in_tres(void **state)
{
	static const gpu_case_t cases[] = {
		{ NULL, NULL, 0 },
		{ "cpu=8,mem=2G", NULL, 0 },
		{ "cpu=8,gres/gpu:a100=2,gres/gpu=6", NULL, 6 },
		{ "cpu=8,gres/gpu:a100=2,gres/gpu=6", "a100", 2 },
		{ "gres/gpu:a100=2,gres/gpu:h100=3", NULL, 5 },
		{ "gres/gpu:a100=2", "a10", 0 },
		{ "gres/gpumem=80G,gres/gpuutil=9", NULL, 0 },
		{ "gres/gpu=2K", NULL, 2048 },
		{ "gres/gpu", NULL, 0 },
	};

	(void) state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_int_equal(gpus_in_tres(cases[i].text, cases[i].type),
				 cases[i].gpus);
}

static void gpus_are_counted_in_gres(void **state)
{
	static const gpu_case_t cases[] = {
		{ NULL, NULL, 0 },
		{ "gpu:8(S:0-1)", NULL, 8 },
		{ "gpu:a100:4(IDX:0,2-4),gpu:h100:1(IDX:7)", NULL, 5 },
		{ "gpu:a100:4(IDX:0,2-4),gpu:h100:1(IDX:7)", "h100", 1 },
		{ "gpu:(null):3(IDX:0-2),shard:(null):9(1/4,0/4)", NULL, 3 },
		{ "gpu:1g.5gb:7,gpu:2080:2", NULL, 9 },
		{ "gpu:1g.5gb:7,gpu:2080:2", "2080", 2 },
		{ "gres:gpu:2", NULL, 2 },
		{ "gres/gpu=2", NULL, 2 },
		{ "gres/gpu:a100", NULL, 1 },
		{ "gres/gpu", NULL, 1 },
		{ "gpumem:4,mps:100", NULL, 0 },
		{ "gpu:2(IDX:0", NULL, 2 },
	};

	(void) state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_int_equal(gpus_in_gres(cases[i].text, cases[i].type),
				 cases[i].gpus);
}

static void gpus_with_shards_in_use_are_counted_once(void **state)
{
	static const struct {
		const char *job, *node;
		int gpus;
	} cases[] = {
		{ "gpu:2(IDX:0-1)", "gpu:2(IDX:0-1),shard:0(IDX:N/A)", 0 },
		{ "shard:4(IDX:3)", "gpu:(null):0,shard:(null):0(IDX:N/A)", 1 },
		{ "mps:50(IDX:3)", "mps:a:3(IDX:1,3-4),nic:1(IDX:0)", 3 },
		{ "shard:2(2/4,0/4)", "shard:a:3(2/4,1/4),shard:b:1(1/4)", 3 },
		{ NULL, "gpu:1(IDX:0),shard:10(-/12,0/12,10/12)", 1 },
		{ "shard(CNT:2)", "shard:2(", 0 },
	};

	(void) state;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		shared_gpus_t shared = { 0 };

		gpus_note_shared(&shared, cases[i].job);
		gpus_note_shared(&shared, cases[i].node);
		assert_int_equal(gpus_shared(&shared), cases[i].gpus);
	}
}

static void assert_same(const char *actual, const char *expected)
{
	assert_string_equal(actual ? actual : "NULL",
			    expected ? expected : "NULL");
}

static void job_ids_read_as_squeue_prints_them(void **state)
{
	static const struct {
		const char *text;
		job_id_t id;
	} good[] = {
		{ "12", { 12, JOB_ID_WHOLE, NULL } },
		{ " 12\r", { 12, JOB_ID_WHOLE, NULL } },
		{ "12_0", { 12, JOB_ID_WHOLE, "0" } },
		{ "12+1", { 12, 1, NULL } },
		{ "12_[1-9:2%3]", { 12, JOB_ID_WHOLE, "1-9:2%3]" } },
		{ "12_[1,3,1+", { 12, JOB_ID_WHOLE, NULL } },
	};
	static const char *const bad[] = {
		"",    "0",    "-1",	 "x",	       "12_",
		"12+", "12.0", "12_1+1", "4294967297", "12_4294967295",
	};
	job_id_t id;

	(void) state;
	for (size_t i = 0; i < COUNT_OF(good); i++) {
		assert_true(job_id_parse(good[i].text, &id));
		assert_int_equal(id.job, good[i].id.job);
		assert_int_equal(id.component, good[i].id.component);
		assert_same(id.tasks, good[i].id.tasks);
	}
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_false(job_id_parse(bad[i], &id));
}

static void task_lists_give_count_lowest_and_members(void **state)
{
	static const struct {
		const char *text;
		task_list_t list;
		const char *wanted, *selected;
	} cases[] = {
		{ "3-9:2,12%4", { 5, 3 }, "7", "7" },
		{ "3-9:2,12%4", { 5, 3 }, "4", NULL },
		{ "3-9:2,10%4", { 5, 3 }, NULL, "3,5,7,9-10" },
		{ "0-9", { 10, 0 }, "0-2,5-4000000000:4%2]", "0-2,5,9" },
		{ "0-999999", { 1000000, 0 }, "999999", "999999" },
		{ "0x1C", { 3, 2 }, NULL, "2-4" },
		{ "0x1C", { 3, 2 }, "5", NULL },
		{ "9-3,1-5:0", { 0, 0 }, "3", NULL },
	};

	(void) state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		task_list_t list = task_list_read(cases[i].text);
		char *selected =
			task_list_select(cases[i].text, cases[i].wanted);

		assert_int_equal(list.count, cases[i].list.count);
		assert_int_equal(list.lowest, cases[i].list.lowest);
		assert_same(selected, cases[i].selected);
		free(selected);
	}
}

static void assert_text(char *actual, const char *expected)
{
	assert_string_equal(actual, expected);
	free(actual);
}

static void text_cannot_steer_a_terminal(void **state)
{
	static const char *const cases[][2] = {
		{ NULL, "" },
		{ "caf\xc3\xa9 \xf0\x9f\x9a\x80",
		  "caf\xc3\xa9 \xf0\x9f\x9a\x80" },
		{ "\033[2J\n\t\x7f", "?[2J???" },
		{ "a\xc2\x9b-", "a?-" }, /* the one-character CSI */
		{ "a\xe2\x80\xa8-", "a?-" }, /* a line separator */
		{ "\xc0\x9b", "??" }, /* an overlong ESC */
		{ "\xed\xa0\x80", "???" }, /* a surrogate */
		{ "\xff\xe2\x80", "???" },
	};

	(void) state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_text(text_harmless(cases[i][0]), cases[i][1]);
}

static void text_is_cut_between_characters(void **state)
{
	(void) state;
	assert_text(text_shortened("abc", 3), "abc");
	assert_text(text_shortened("abcd", 3), "ab+");
	assert_text(text_shortened("\xc3\xa9\xc3\xa9\xc3\xa9", 2), "\xc3\xa9+");
}

static void durations_read_as_in_squeue(void **state)
{
	(void) state;
	assert_string_equal(text_duration(-5).text, "0:00");
	assert_string_equal(text_duration(65).text, "1:05");
	assert_string_equal(text_duration(7265).text, "2:01:05");
	assert_string_equal(text_duration(3 * 86400 + 65).text, "3-00:01:05");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gpus_are_counted_in_tres),
		cmocka_unit_test(gpus_are_counted_in_gres),
		cmocka_unit_test(gpus_with_shards_in_use_are_counted_once),
		cmocka_unit_test(job_ids_read_as_squeue_prints_them),
		cmocka_unit_test(task_lists_give_count_lowest_and_members),
		cmocka_unit_test(text_cannot_steer_a_terminal),
		cmocka_unit_test(text_is_cut_between_characters),
		cmocka_unit_test(durations_read_as_in_squeue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
