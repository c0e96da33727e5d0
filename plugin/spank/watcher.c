/*
 * Starts sclass-watcher beside a step's tasks, and ends it with them (V6).
 *
 * It is forked from a task, so it has the user's rights and the job's mounts,
 * counts against the job's limits, and is killed with whatever the step leaves.
 */
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <slurm/slurm.h>

#include "plugin/spank/watcher.h"
#include "sclass/saves.h"

/* The longest that its last look and report can hold up the end of a step. */
#define LAST_LOOK_MILLISECONDS 3000

enum {
	OUR_END,
	ITS_END
};

/* One slurmstepd serves one step, and its tasks inherit this. */
static struct {
	bool is_watched;
	uint32_t job_id, tasks_left;
	bool has_failed;
	char path[2 * PATH_MAX];
	int ends[2];
} step;

/* A batch script has its job's path, even if its environment says otherwise. */
static bool find_path(spank_t spank, const char *option, uint32_t step_id)
{
	char variable[sizeof(SCLASS_WATCH_VARIABLE) + 16];
	bool is_given;

	(void) snprintf(variable, sizeof(variable), SCLASS_WATCH_VARIABLE "%u",
			step.job_id);
	is_given =
		!spank_getenv(spank, variable, step.path, sizeof(step.path)) &&
		*step.path;
	/* Steps that this one launches need no watcher. srun would undo an
	 * unset. */
	if (is_given)
		spank_setenv(spank, variable, "", true);
	if (!option || step_id == SLURM_BATCH_SCRIPT)
		return is_given;
	(void) snprintf(step.path, sizeof(step.path), "%s", option);
	return true;
}

void watcher_prepare(spank_t spank, const char *option)
{
	uint32_t step_id, node;

	if (spank_get_item(spank, S_JOB_ID, &step.job_id) ||
	    spank_get_item(spank, S_JOB_STEPID, &step_id) ||
	    step_id == SLURM_EXTERN_CONT ||
	    !find_path(spank, option, step_id) ||
	    spank_get_item(spank, S_JOB_NODEID, &node) ||
	    (node && step_id != SLURM_BATCH_SCRIPT) ||
	    spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &step.tasks_left))
		return;
	step.is_watched =
		!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, step.ends);
}

static void run_watcher(char *since, char **environment)
{
	char plugin[PATH_MAX] = "", program[PATH_MAX + 16], job_id[16];
	Dl_info library;

	if (dladdr(&step, &library) && !realpath(library.dli_fname, plugin))
		*plugin = '\0';
	(void) snprintf(program, sizeof(program), "%s/sclass-watcher",
			dirname(plugin));
	(void) snprintf(job_id, sizeof(job_id), "%u", step.job_id);
	if (dup2(step.ends[ITS_END], STDIN_FILENO) == STDIN_FILENO)
		execve(program,
		       (char *[]){ "sclass-watcher", job_id, since, step.path,
				   NULL },
		       environment);
	dprintf(STDERR_FILENO, "sclass: saves are not watched: %s: %s\n",
		program, strerror(errno));
}

void watcher_start(spank_t spank)
{
	struct timespec now;
	char **environment;
	char since[32];
	sigset_t all;
	pid_t child;
	int task;

	if (!step.is_watched || spank_get_item(spank, S_TASK_ID, &task) ||
	    task || spank_get_item(spank, S_JOB_ENV, &environment))
		return;
	/* The clock by which the kernel dates files. */
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	(void) snprintf(since, sizeof(since), "%lld%09ld",
			(long long) now.tv_sec, now.tv_nsec);
	if ((child = fork())) {
		while (child > 0 && waitpid(child, NULL, 0) < 0 &&
		       errno == EINTR)
			;
		return;
	}
	/* It outlasts the signals on which the job saves, and is not its child.
	 */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	if (!fork())
		run_watcher(since, environment);
	_exit(0);
}

/* Slurm tells the controller of the step's end only after this. */
void watcher_note_exit(spank_t spank)
{
	struct pollfd ours = { .fd = step.ends[OUR_END], .events = POLLIN };
	int status = 1;

	if (!step.is_watched)
		return;
	spank_get_item(spank, S_TASK_EXIT_STATUS, &status);
	step.has_failed |= status != 0;
	if (--step.tasks_left)
		return;
	step.is_watched = false;
	close(step.ends[ITS_END]);
	if (send(ours.fd, &(char){ !step.has_failed }, 1, MSG_NOSIGNAL) == 1)
		poll(&ours, 1, LAST_LOOK_MILLISECONDS);
	close(ours.fd);
}
