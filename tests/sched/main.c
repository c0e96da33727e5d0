/* Runs scripts, or random ones; README.md says how. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/sched/script.h"

/* Seconds after which one script counts as hung. */
#define TIME_LIMIT 60

static bool run_file(const char *path, script_run_t run)
{
	FILE *file = fopen(path, "r");
	script_t script = { 0 };
	char *line = NULL;
	size_t size = 0;
	bool passes;

	if (!file) {
		perror(path);
		return false;
	}
	while (getline(&line, &size, file) > 0)
		SCLASS_APPEND(script, strndup(line, strcspn(line, "\n")));
	free(line);
	(void) fclose(file);
	if (!(passes = script_run(&script, &run)))
		printf("%s:%d: %s\n", path, run.line, run.fault);
	script_release(&script);
	return passes;
}

/* A broken invariant aborts, so scripts run in a process of their own. */
typedef struct {
	uint64_t seed;
	int64_t jobs, preemptions;
	script_run_t run;
} progress_t;

static pid_t fork_quietly(bool is_muted)
{
	pid_t child;

	(void) fflush(stdout);
	if ((child = fork()) < 0)
		abort();
	if (!child && is_muted)
		close(STDERR_FILENO);
	return child;
}

static bool has_passed(pid_t child)
{
	int status = 1;

	return waitpid(child, &status, 0) == child && !status;
}

static bool run_drawn(const script_t *script, progress_t *progress)
{
	alarm(TIME_LIMIT);
	progress->run = (script_run_t){ .is_lenient = true };
	return script_run(script, &progress->run);
}

/* Whether it fails by the same rule, or likewise by a crash. */
static bool fails_alike(const script_t *script, progress_t *progress)
{
	script_run_t before = progress->run;
	pid_t child = fork_quietly(true);

	if (!child)
		_exit(!run_drawn(script, progress));
	if (!has_passed(child) &&
	    !strncmp(before.fault, progress->run.fault, 3))
		return true;
	progress->run = before;
	return false;
}

/* Leaves out ever smaller runs of lines, for as long as it still fails. */
static void shrink(script_t *script, progress_t *progress)
{
	script_t shorter = { sclass_alloc(script->count, sizeof(char *)), 0,
			     0 };

	for (int size = script->count / 2; size;) {
		int before = script->count;

		for (int at = script->count - size; at >= 0; at -= size) {
			shorter.count = 0;
			for (int i = 0; i < script->count; i++)
				if (i < at || i >= at + size)
					shorter.items[shorter.count++] =
						script->items[i];
			if (!fails_alike(&shorter, progress))
				continue;
			for (int i = at; i < at + size; i++)
				free(script->items[i]);
			script->count = shorter.count;
			memcpy(script->items, shorter.items,
			       shorter.count * sizeof(char *));
		}
		if (size > 1 || script->count == before)
			size /= 2;
	}
	free(shorter.items);
}

static bool draw_and_run(progress_t *progress, int64_t jobs)
{
	for (bool passes = true; progress->jobs < jobs; progress->seed++) {
		script_t script = script_draw(progress->seed);

		passes = run_drawn(&script, progress);
		script_release(&script);
		if (!passes)
			return false;
		progress->jobs += progress->run.jobs;
		progress->preemptions += progress->run.preemptions;
	}
	return true;
}

static bool run_random(uint64_t seed, int64_t jobs)
{
	progress_t *progress =
		mmap(NULL, sizeof(*progress), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	script_t script;
	pid_t child;

	if (progress == MAP_FAILED)
		abort();
	progress->seed = seed;
	if (!(child = fork_quietly(false)))
		exit(!draw_and_run(progress, jobs));
	if (has_passed(child)) {
		printf("%" PRId64 " jobs and %" PRId64
		       " preemptions kept the rules\n",
		       progress->jobs, progress->preemptions);
		return progress->preemptions > 0;
	}
	script = script_draw(progress->seed);
	shrink(&script, progress);
	printf("# Seed %" PRIu64 ", after %" PRId64 " jobs: %s\n",
	       progress->seed, progress->jobs,
	       *progress->run.fault ? progress->run.fault : "a crash");
	for (int i = 0; i < script.count; i++)
		printf("%s\n", script.items[i]);
	script_release(&script);
	return false;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "jobs", required_argument, NULL, 'j' },
		{ "seed", required_argument, NULL, 's' },
		{ "lenient", no_argument, NULL, 'l' },
		{ "trace", no_argument, NULL, 't' },
		{ 0 },
	};
	script_run_t run = { 0 };
	int64_t jobs = 0;
	uint64_t seed = 1;
	bool passes = true;

	for (int key;
	     (key = getopt_long(argc, argv, "", options, NULL)) >= 0;) {
		if (key == 'j')
			jobs = strtoll(optarg, NULL, 10);
		else if (key == 's')
			seed = strtoull(optarg, NULL, 10);
		run.is_lenient |= key == 'l';
		run.is_traced |= key == 't';
		passes &= key != '?';
	}
	if (!passes || (jobs > 0) == (optind < argc)) {
		(void) fputs("Usage: play [--trace] [--lenient] SCRIPT...\n"
			     "       play --jobs=N [--seed=N]\n",
			     stderr);
		return 2;
	}
	for (int i = optind; i < argc; i++)
		passes &= run_file(argv[i], run);
	return !(jobs > 0 ? run_random(seed, jobs) : passes);
}
