/* The simulator, on traces that can be worked out by hand and on drawn ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "contrib/sclass/history/trace.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/simulator/simulator.h"

#define HEADER                                                                 \
	"submit,seconds,gpus,class,time_limit,save_every,reports_saves,queue\n"

typedef struct {
	int nodes; /* 1 if not given */
	const char *settings, *rows;
	int grace;
	bool is_youngest_first;
} scene_t;

static sclass_config_t *config_of(const char *settings)
{
	int fd = memfd_create("sclass.conf", 0);
	char *path = text_format("/proc/self/fd/%d", fd);
	sclass_error_t err;

	dprintf(fd, "%s\n", settings ? settings : "");

	sclass_config_t *config = sclass_config_read(path, &err);

	assert_non_null(config);
	free(path);
	close(fd);
	return config;
}

static runs_t play(scene_t scene, history_t *history)
{
	sclass_config_t *config = config_of(scene.settings);
	char *text = text_format(HEADER "%s", scene.rows);
	sclass_error_t err;

	*history = (history_t){ 0 };
	history_add_plain_nodes(history, scene.nodes ? scene.nodes : 1);
	assert_int_equal(trace_read(history, text, config, &err), 0);
	for (int i = 0; i < history->model.jobs.count; i++)
		history->model.jobs.items[i].grace = scene.grace;

	runs_t runs = sim_play(
		&history->model,
		&(sim_options_t){ .config = config,
				  .requeue_delay = DEFAULT_REQUEUE_DELAY,
				  .is_youngest_first =
					  scene.is_youngest_first });

	sclass_config_destroy(config);
	free(text);
	return runs;
}

/* "A0-60/10": the first job ran from 0 to 60, was preempted, and lost 10 s. */
static void assert_runs(scene_t scene, const char *expected)
{
	history_t history;
	runs_t runs = play(scene, &history);
	int64_t origin = history.model.jobs.items->submit;
	char *text = must(strdup(""));

	for (const run_t *run = runs.items; run < runs.items + runs.count;
	     run++) {
		text_append(&text, "%s%c%d-%d", *text ? " " : "",
			    'A' + run->job, (int) (run->start - origin),
			    (int) (run->end - origin));
		if (run->is_preempted)
			text_append(&text, "/%d", (int) run->lost_seconds);
	}
	assert_string_equal(text, expected);
	free(text);
	free(runs.items);
	history_destroy(&history);
}

static void a_victim_starts_afresh_after_the_requeue_delay(void **state)
{
	(void) state;
	assert_runs((scene_t){ .rows = "0,1000,8,low\n600,50,8,high" },
		    "A0-600/600 B600-650 A720-1720");
}

static void a_victim_resumes_from_its_last_save(void **state)
{
	(void) state;
	assert_runs((scene_t){ .rows = "0,1000,8,low,,250\n600,50,8,high" },
		    "A0-600/100 B600-650 A720-1220");
}

static void p4_a_victim_has_its_grace_and_may_finish_in_it(void **state)
{
	(void) state;
	assert_runs(
		(scene_t){ .rows = "0,1000,8,low\n600,50,8,high", .grace = 30 },
		"A0-630/630 B630-680 A750-1750");
	assert_runs(
		(scene_t){ .rows = "0,610,8,low\n600,50,8,high", .grace = 30 },
		"A0-610 B610-660");
}

static void o1_o3_a_waiting_high_job_holds_all_later_ones_back(void **state)
{
	(void) state;
	assert_runs((scene_t){ .rows = "0,1000,4,high\n10,100,8,high\n"
				       "20,100,1,high\n30,100,1,low" },
		    "A0-1000 B1000-1100 C1100-1200 D1100-1200");
}

static void o4_room_is_kept_for_a_job_in_its_requeue_delay(void **state)
{
	(void) state;
	assert_runs(
		(scene_t){ .rows = "0,100,8,low\n1,10,8,low\n50,10,8,high" },
		"A0-50/50 C50-60 A170-270 B270-280");
}

static void backfill_lets_only_short_jobs_overtake(void **state)
{
	(void) state;
	assert_runs(
		(scene_t){ .rows = "0,1000,4,low,1000\n1,100,8,low,100\n"
				   "2,9,4,low,2000\n3,9,4,low,2000\n"
				   "4,9,4,low,2000\n5,9,4,low,2000\n"
				   "6,50,4,low,900" },
		"A0-1000 G6-56 B1000-1100 C1100-1109 D1100-1109 E1109-1118 F1109-1118");
	assert_runs(
		(scene_t){ .rows = "0,1000,4,low\n1,100,8,low\n2,2000,4,low" },
		"A0-1000 C2-2002 B2002-2102");
}

static void a_job_ends_at_its_time_limit(void **state)
{
	(void) state;
	assert_runs((scene_t){ .rows = "0,1000,8,low,60" }, "A0-60");
}

static void v2_the_cheapest_victim_need_not_be_the_youngest(void **state)
{
	scene_t scene = { .rows = "0,900,1,low\n100,900,7,low\n200,50,1,high" };

	(void) state;
	assert_runs(scene, "A0-200/200 B100-1000 C200-250 A320-1220");
	scene.is_youngest_first = true;
	assert_runs(scene, "A0-900 B100-200/100 C200-250 B320-1220");
}

static void v5_only_a_reported_save_guides_the_choice(void **state)
{
	(void) state;
	assert_runs(
		(scene_t){
			.rows = "0,2000,4,low,,1000,1\n500,2000,4,low,,1000,1\n"
				"1010,500,4,high" },
		"A0-1010/10 B500-2500 C1010-1510 A1510-2510");
	assert_runs(
		(scene_t){
			.rows = "0,2000,4,low,,1000,0\n500,2000,4,low,,1000,0\n"
				"1010,500,4,high" },
		"A0-2000 B500-1010/510 C1010-1510 B1510-3510");
}

static void p6_a_patient_job_takes_a_save_or_else_its_deadline(void **state)
{
	scene_t scene = { .settings = "Class=medium Patience=600",
			  .rows = "0,3000,8,low,,1000,1\n800,500,8,medium" };

	(void) state;
	assert_runs(scene, "A0-1000/0 B1000-1500 A1500-3500");
	scene.rows = "0,3000,8,low\n800,500,8,medium";
	assert_runs(scene, "A0-1400/1400 B1400-1900 A1900-4900");
}

static void a1_a2_a_quota_binds_and_is_made_room_in(void **state)
{
	(void) state;
	assert_runs(
		(scene_t){
			.nodes = 2,
			.settings = "Queue=main GPUs=8",
			.rows = "0,500,8,low\n1,10,16,high\n2,10,1,low\n100,200,8,high" },
		"A0-100/100 D100-300 A300-800 C800-810");
}

static void p1_one_base_queue_preempts_only_shared_work(void **state)
{
	(void) state;
	assert_runs(
		(scene_t){ .rows = "0,500,4,low,,,,a\n1,500,4,shared-low\n"
				   "10,200,4,high,,,,b\n20,10,4,high,,,,b" },
		"A0-500 B1-10/9 C10-210 D210-220 B220-720");
}

static void a_job_that_is_too_large_holds_nobody_back(void **state)
{
	(void) state;
	assert_runs(
		(scene_t){ .nodes = 2, .rows = "0,10,17,high\n1,10,12,high" },
		"B1-11");
}

static char *draw_rows(unsigned *seed, int count)
{
	static const char *const classes[] = { "high",		"medium",
					       "low",		"low",
					       "shared-medium", "shared-low" };
	static const int sizes[] = { 1, 1, 1, 2, 3, 4, 8, 12 };
	char *rows = NULL;

	for (int i = 0; i < count; i++) {
		int seconds = rand_r(seed) % 3000;
		int submit = rand_r(seed) % 300 * 100;
		int gpus = sizes[rand_r(seed) % COUNT_OF(sizes)];
		const char *class = classes[rand_r(seed) % COUNT_OF(classes)];
		int every = rand_r(seed) % 3 * 400;

		text_append(&rows, "%d,%d,%d,%s,%d,%d,%d\n", submit, seconds,
			    gpus, class, 2 * seconds * (i % 2), every,
			    i % 3 > 0);
	}
	return rows;
}

static int64_t gpus_in_use(const model_t *model, const runs_t *runs,
			   int64_t when, int queue)
{
	int64_t gpus = 0;

	for (const run_t *run = runs->items; run < runs->items + runs->count;
	     run++)
		if (run->start <= when && when < run->end &&
		    (queue < 0 || run->queue == queue))
			gpus += model_gpus(model->jobs.items[run->job].request);
	return gpus;
}

static void drawn_traces_do_all_work_within_the_rules(void **state)
{
	enum {
		JOBS = 250,
		NODES = 3,
		QUOTA = 20
	};

	(void) state;
	for (unsigned round = 0; round < 12; round++) {
		unsigned seed = round;
		char *rows = draw_rows(&seed, JOBS);
		history_t history;
		runs_t runs = play(
			(scene_t){
				NODES,
				round % 2 ?
					"Queue=main GPUs=20\nClass=medium Patience=300" :
					"Queue=main GPUs=20",
				rows, (int) round % 3 * 20, false },
			&history);
		const model_t *model = &history.model;
		int64_t done[JOBS] = { 0 };
		int last_high = -1, ended = 0;

		for (const run_t *run = runs.items;
		     run < runs.items + runs.count; run++) {
			const model_job_t *job = &model->jobs.items[run->job];

			assert_true(run->start >= job->submit);
			assert_in_range(
				gpus_in_use(model, &runs, run->start, -1), 0,
				NODES * GPUS_PER_PLAIN_NODE);
			assert_in_range(
				gpus_in_use(model, &runs, run->start,
					    model_find_queue(model, "main")),
				0, QUOTA);
			done[run->job] +=
				run->end - run->start - run->lost_seconds;
			ended += !run->is_preempted;
			if (job->request->class == SCLASS_HIGH) {
				assert_true(run->job > last_high);
				last_high = run->job;
			}
		}
		assert_int_equal(ended, JOBS);
		assert_true(runs.count > JOBS);
		for (int i = 0; i < JOBS; i++)
			assert_int_equal(done[i], model->jobs.items[i].seconds);
		free(runs.items);
		free(rows);
		history_destroy(&history);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_victim_starts_afresh_after_the_requeue_delay),
		cmocka_unit_test(a_victim_resumes_from_its_last_save),
		cmocka_unit_test(
			p4_a_victim_has_its_grace_and_may_finish_in_it),
		cmocka_unit_test(
			o1_o3_a_waiting_high_job_holds_all_later_ones_back),
		cmocka_unit_test(
			o4_room_is_kept_for_a_job_in_its_requeue_delay),
		cmocka_unit_test(backfill_lets_only_short_jobs_overtake),
		cmocka_unit_test(a_job_ends_at_its_time_limit),
		cmocka_unit_test(
			v2_the_cheapest_victim_need_not_be_the_youngest),
		cmocka_unit_test(v5_only_a_reported_save_guides_the_choice),
		cmocka_unit_test(
			p6_a_patient_job_takes_a_save_or_else_its_deadline),
		cmocka_unit_test(a1_a2_a_quota_binds_and_is_made_room_in),
		cmocka_unit_test(p1_one_base_queue_preempts_only_shared_work),
		cmocka_unit_test(a_job_that_is_too_large_holds_nobody_back),
		cmocka_unit_test(drawn_traces_do_all_work_within_the_rules),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
