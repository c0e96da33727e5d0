/*
 * sclass-watcher JOBID SINCE PATH: reports a job's saves to the controller
 * (V6).
 *
 * spank_sclass.so starts it in the job's step, as the job's user. SINCE is when
 * that was, in Unix nanoseconds. As the step ends, the plugin writes one byte
 * to its standard input, 1 if the tasks succeeded, and waits for it to exit.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <slurm/slurm.h>

#include "plugin/watcher/pattern.h"
#include "plugin/watcher/watch.h"
#include "sclass/excerpt.h"
#include "sclass/rpc.h"
#include "sclass/saves.h"

#define LOOK_MILLISECONDS 2000

/* Reports are at least this far apart, but for the last. */
#define REPORT_PAUSE (5 * SECOND)

/* libslurm exports it in every release, but declares it in no header. */
extern void slurm_xfree(void **memory);

/*
 * False if the controller has not answered; a refusal would only come again.
 * `*next` is when the next report may be sent, on the steady clock.
 */
static bool report(char *job_id, int64_t saved_at, int64_t *next)
{
	static bool is_started;
	int64_t age = clock_read(CLOCK_REALTIME) / SECOND - saved_at / SECOND;
	char age_text[24];
	char *words[] = { SCLASS_RPC_WORD, SCLASS_SAVED_VERB, job_id,
			  age_text };
	char *answer = NULL;
	const char *text;
	int64_t pause = 0;
	int failed;

	if (!is_started)
		slurm_init(NULL);
	is_started = true;
	(void) snprintf(age_text, sizeof(age_text), "%" PRId64,
			age > 0 ? age : 0);
	failed = slurm_load_burst_buffer_stat(sizeof(words) / sizeof(*words),
					      words, &answer);
	if (sclass_rpc_read(answer, &text) == SCLASS_DONE)
		pause = strtol(text, NULL, 10) * SECOND;
	*next = clock_read(CLOCK_MONOTONIC) +
		(pause > REPORT_PAUSE ? pause : REPORT_PAUSE);
	slurm_xfree((void **) &answer);
	return !failed;
}

static void warn_if_unreadable(const char *path)
{
	if (access(path, R_OK) && errno != ENOENT)
		fprintf(stderr, "sclass: cannot watch '%s' for saves: %s\n",
			sclass_excerpt(path).text, strerror(errno));
}

int main(int argc, char **argv)
{
	struct pollfd step = { .fd = STDIN_FILENO, .events = POLLIN };
	int64_t reported_at = 0, next_report = 0, saved_at;
	char has_succeeded = 0;
	watch_t *watch;
	char *path;

	if (argc != 4) {
		fputs("sclass-watcher is started by Slurm, for a job with --saves-to\n",
		      stderr);
		return 2;
	}
	path = pattern_expand(argv[3]);
	warn_if_unreadable(path);
	/* What libslurm prints while slurmctld is away is not the job's output.
	 */
	if (!freopen("/dev/null", "w", stdout) ||
	    !freopen("/dev/null", "w", stderr))
		return 1;
	watch = watch_create(path, strtoll(argv[2], NULL, 10));
	do {
		int64_t now = clock_read(CLOCK_MONOTONIC);

		saved_at = watch_look(watch, now);
		if (saved_at == reported_at || now < next_report)
			continue;
		if (report(argv[1], saved_at, &next_report))
			reported_at = saved_at;
	} while (poll(&step, 1, LOOK_MILLISECONDS) <= 0);

	/* With no byte, slurmstepd has died. */
	if (read(STDIN_FILENO, &has_succeeded, 1) == 1) {
		saved_at = watch_finish(watch, clock_read(CLOCK_MONOTONIC),
					has_succeeded);
		if (saved_at != reported_at)
			report(argv[1], saved_at, &next_report);
	}
	watch_destroy(watch);
	free(path);
	return 0;
}
