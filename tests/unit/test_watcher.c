/* V6: what the watcher takes for a save, on real files and a clock of its own.
 */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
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

#include "plugin/watcher/names.h"
#include "plugin/watcher/pattern.h"
#include "plugin/watcher/watch.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define LOOK (2 * SECOND)

static char folder[PATH_MAX];
static watch_t *watch;
static int64_t now;

/* Until what is written next has a later date than all before. */
static void tick(void)
{
	int64_t before = clock_read(CLOCK_REALTIME);

	while (clock_read(CLOCK_REALTIME_COARSE) <= before)
		usleep(500);
}

static int open_file(const char *path, int flags)
{
	char parent[PATH_MAX];
	int file;

	for (const char *at = path; (at = strchr(at + 1, '/'));) {
		snprintf(parent, sizeof(parent), "%.*s", (int) (at - path),
			 path);
		mkdir(parent, 0700);
	}
	tick();
	file = open(path, O_WRONLY | O_CREAT | flags, 0600);
	assert_int_equal(write(file, "data", 4), 4);
	return file;
}

static int64_t date_of(const char *path)
{
	file_t file;

	assert_true(file_read(AT_FDCWD, path, true, &file));
	return file.written_at;
}

static int64_t put(const char *path)
{
	close(open_file(path, O_TRUNC));
	return date_of(path);
}

static int64_t append(const char *path)
{
	close(open_file(path, O_APPEND));
	return date_of(path);
}

static int64_t put_and_rename(const char *temporary, const char *path)
{
	put(temporary);
	assert_int_equal(rename(temporary, path), 0);
	return date_of(path);
}

static void start(const char *root)
{
	tick();
	now = SECOND;
	watch = watch_create(root, clock_read(CLOCK_REALTIME_COARSE));
	assert_int_equal(watch_look(watch, now), 0);
}

/* The last save that is known so many seconds later. */
static int64_t after(int seconds)
{
	int64_t saved_at = 0;

	for (int64_t end = now + seconds * SECOND; now < end;)
		saved_at = watch_look(watch, now += LOOK);
	return saved_at;
}

static void expect_save(int64_t written_at)
{
	assert_int_equal(after(30), written_at);
}

static int enter_folder(void **state)
{
	(void) state;
	snprintf(folder, sizeof(folder), "/tmp/sclass-watcher.XXXXXX");
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_entry(const char *path, const struct stat *state, int type,
			struct FTW *where)
{
	(void) state, (void) type, (void) where;
	return remove(path);
}

static int leave_folder(void **state)
{
	(void) state;
	watch_destroy(watch);
	return chdir("/") ||
	       nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void a_file_is_watched_before_it_exists(void **state)
{
	(void) state;
	start("a/b/model.log");
	put("a/b/other");
	expect_save(0);
	expect_save(put("a/b/model.log"));
	expect_save(put("a/b/model.log"));
	expect_save(put_and_rename("a/x", "a/b/model.log"));
}

static void folders_may_be_nested_new_or_replaced(void **state)
{
	(void) state;
	start("run");
	expect_save(put("run/a/b/c/1.pt"));
	expect_save(put("run/a/d/2.pt"));
	assert_int_equal(rename("run", "earlier"), 0);
	expect_save(put("run/a/d/3.pt"));
}

/* inotify tells a folder nothing of a write through a link in another. */
static void a_write_that_inotify_misses_is_found(void **state)
{
	(void) state;
	put("run/a/model.pt");
	assert_int_equal(link("run/a/model.pt", "elsewhere"), 0);
	start("run");
	expect_save(0);
	expect_save(put("elsewhere"));
}

static void an_old_checkpoint_is_no_save(void **state)
{
	const struct timespec future[] = { { .tv_sec = INT32_MAX },
					   { .tv_sec = INT32_MAX } };

	(void) state;
	put("run/last.pt");
	put("run/ahead.pt");
	put("elsewhere.pt");
	assert_int_equal(utimensat(AT_FDCWD, "run/ahead.pt", future, 0), 0);
	start("run");
	assert_int_equal(rename("run/last.pt", "run/previous.pt"), 0);
	assert_int_equal(chmod("run/previous.pt", 0400), 0);
	assert_int_equal(link("elsewhere.pt", "run/linked.pt"), 0);
	assert_int_equal(symlink("previous.pt", "run/latest"), 0);
	assert_int_equal(symlink(".", "run/loop"), 0);
	assert_int_equal(mkfifo("run/pipe", 0600), 0);
	assert_int_equal(mkdir("run/empty", 0700), 0);
	expect_save(0);
	assert_int_equal(watch_finish(watch, now + LOOK, true), 0);
}

static void a_temporary_name_counts_once_it_is_changed(void **state)
{
	int64_t written_at;

	(void) state;
	start("run");
	written_at = put("run/model.pt.tmp");
	expect_save(0);
	assert_int_equal(rename("run/model.pt.tmp", "run/model.pt"), 0);
	expect_save(written_at);
	put("run/tmp-step-5/model.pt");
	expect_save(written_at);
	assert_int_equal(rename("run/tmp-step-5", "run/step-5"), 0);
	expect_save(date_of("run/step-5/model.pt"));
}

static void a_file_that_is_open_or_grows_is_half_written(void **state)
{
	int64_t first;
	int file;

	(void) state;
	start("run");
	file = open_file("run/model.pt", O_TRUNC);
	assert_int_equal(after(120), 0);
	close(file);
	expect_save(first = date_of("run/model.pt"));
	put("run/model.pt");
	for (int i = 0; i < 10; i++) {
		assert_int_equal(after(6), first);
		append("run/model.pt");
	}
	expect_save(date_of("run/model.pt"));
}

static void a_checkpoint_of_many_files_counts_when_all_are_written(void **state)
{
	char path[32];
	int file;

	(void) state;
	start("run");
	for (int i = 0; i < 10; i++) {
		snprintf(path, sizeof(path), "run/step-1/%d.pt", i);
		put(path);
		assert_int_equal(after(4), 0);
	}
	file = open_file("run/step-1/optimizer.pt", O_TRUNC);
	expect_save(0);
	close(file);
	expect_save(date_of("run/step-1/optimizer.pt"));
}

static void the_next_save_does_not_hide_the_last(void **state)
{
	int64_t first;
	int file;

	(void) state;
	start("run");
	first = put("run/ckpt-1.pt");
	after(2);
	file = open_file("run/ckpt-2.pt", O_TRUNC);
	expect_save(first);
	close(file);
}

static void logs_are_no_saves_and_hide_none(void **state)
{
	int64_t saved_at;
	int file;

	(void) state;
	start("run");
	put("run/hparams.yaml");
	put("run/.cache/x");
	file = open_file("run/progress.txt", O_APPEND);
	expect_save(0);
	saved_at = put("run/model.pt");
	for (int i = 0; i < 10; i++) {
		append("run/progress.txt");
		append("run/metrics.csv");
		after(2);
	}
	assert_int_equal(after(2), saved_at);
	close(file);
}

static void a_job_that_never_stops_saving_is_noticed(void **state)
{
	int64_t dates[15];
	char path[32];

	(void) state;
	start("run");
	for (int way = 0; way < 4; way++) {
		int64_t saved_at = 0;

		for (size_t i = 0; i < COUNT(dates); i++) {
			snprintf(path, sizeof(path),
				 way == 2 ? "run/e%zu.pt" : "run/s%zu/m.pt", i);
			if (way == 0)
				dates[i] = put_and_rename("run/a.tmp", "run/a");
			else
				dates[i] = put(way == 1 ? "run/b" : path);
			saved_at = after(2);
		}
		assert_in_range(saved_at, dates[5], dates[COUNT(dates) - 2]);
	}
}

static void a_last_save_counts_if_it_is_whole(void **state)
{
	int64_t renamed;
	int file;

	(void) state;
	put("run/model.pt");
	start("run");
	renamed = put_and_rename("elsewhere", "run/hpc.pt");
	assert_int_equal(watch_finish(watch, now + LOOK, false), renamed);
	after(30);
	file = open_file("run/new.pt", O_TRUNC);
	after(2);
	close(file);
	assert_int_equal(watch_finish(watch, now + LOOK, false), renamed);
	assert_int_equal(unlink("run/new.pt"), 0);
	put("run/model.pt");
	assert_int_equal(watch_finish(watch, now + LOOK, false), renamed);
	assert_int_equal(watch_finish(watch, now + LOOK, true),
			 date_of("run/model.pt"));
}

static void names_tell_kinds_and_saves_apart(void **state)
{
	static const char *const checkpoints[] = {
		"",
		"model.pt",
		"dialog.pt",
		"logits.npy",
		"template.pt",
		"part-0001",
		"new/model.pt",
		"logs/checkpoints/epoch=1-step=5.ckpt",
		"state.json",
	};
	static const char *const temporaries[] = {
		"a.pt.TMP", "tmpx1y2",	 "5.orbax-checkpoint-tmp-1/a",
		"a.new",    "a_temp.pt",
	};
	static const char *const logs[] = {
		"slurm-1.out",
		"log.txt",
		"train_log.txt",
		"v1/events.out.tfevents.1.n",
	};

	(void) state;
	for (size_t i = 0; i < COUNT(checkpoints); i++)
		assert_int_equal(name_kind(checkpoints[i]), KIND_CHECKPOINT);
	for (size_t i = 0; i < COUNT(temporaries); i++)
		assert_int_equal(name_kind(temporaries[i]), KIND_TEMPORARY);
	for (size_t i = 0; i < COUNT(logs); i++)
		assert_int_equal(name_kind(logs[i]), KIND_LOG);
	assert_true(names_are_successive("c-9.pt", "c-10.pt.tmp"));
	assert_true(names_are_successive("s1/a.pt", "s2/a.pt"));
	assert_false(names_are_successive("s1/1.pt", "s1/2.pt"));
	assert_false(names_are_successive("rank1.pt", "rank2.pt"));
	assert_false(names_are_successive("model.pt", "optimizer.pt"));
}

static void a_pattern_is_filled_in_from_the_job(void **state)
{
	char *path;

	(void) state;
	setenv("HOME", "/h", 1);
	setenv("SLURM_JOB_ID", "12", 1);
	setenv("SLURM_ARRAY_JOB_ID", "9", 1);
	setenv("SLURM_ARRAY_TASK_ID", "3", 1);
	setenv("SLURM_JOB_NAME", "%j", 1);
	path = pattern_expand("~/%x/%A_%a/%j/%%j/%q~%//");
	assert_string_equal(path, "/h/%j/9_3/12/%j/%q~%");
	free(path);
}

#define ON_FILES(test)                                                         \
	cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_FILES(a_file_is_watched_before_it_exists),
		ON_FILES(folders_may_be_nested_new_or_replaced),
		ON_FILES(a_write_that_inotify_misses_is_found),
		ON_FILES(an_old_checkpoint_is_no_save),
		ON_FILES(a_temporary_name_counts_once_it_is_changed),
		ON_FILES(a_file_that_is_open_or_grows_is_half_written),
		ON_FILES(
			a_checkpoint_of_many_files_counts_when_all_are_written),
		ON_FILES(the_next_save_does_not_hide_the_last),
		ON_FILES(logs_are_no_saves_and_hide_none),
		ON_FILES(a_job_that_never_stops_saving_is_noticed),
		ON_FILES(a_last_save_counts_if_it_is_whole),
		cmocka_unit_test(names_tell_kinds_and_saves_apart),
		cmocka_unit_test(a_pattern_is_filled_in_from_the_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
