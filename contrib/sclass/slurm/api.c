/* Calls into libslurm, with its failures turned into one line. */
#include "contrib/sclass/slurm/api.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "contrib/sclass/output/text.h"

/*
 * libslurm logs to stderr and has no public way to stop it. Only the stream is
 * swapped, so that the last words of the loader or of malloc still get out.
 */
static FILE *real_stderr;
static FILE *held_back;

/* The first line that libslurm printed in the last call, without its prefix. */
static const char *complaint(void)
{
	static char text[512];
	ssize_t length = held_back ? pread(fileno(held_back), text,
					   sizeof(text) - 1, 0) :
				     0;

	text[length > 0 ? length : 0] = '\0';
	text[strcspn(text, "\n")] = '\0';

	const char *level = strstr(text, "error: ");

	if (!level)
		level = strstr(text, "fatal: ");
	return level ? strchr(level, ' ') + 1 : text;
}

/* libslurm exits by itself on a bad slurm.conf or a missing plugin. */
static void report_exit_inside(void)
{
	if (stderr == real_stderr)
		return;
	api_leave();
	command_fail(STATUS_FAILED, "Slurm's set-up on this host is broken: %s",
		     complaint());
}

static void prepare(void)
{
	const char *conf = getenv("SLURM_CONF");

	/* libslurm would wait a minute for the file to appear. */
	if (conf && access(conf, R_OK))
		command_exit(STATUS_FAILED, "cannot read SLURM_CONF=%s: %s",
			     conf, strerror(errno));

	/* Or it cuts the task lists of job arrays short. */
	setenv("SLURM_BITSTR_LEN", "0", 1);

	real_stderr = stderr;
	held_back = fdopen(memfd_create("libslurm", MFD_CLOEXEC), "a");
	if (held_back)
		setvbuf(held_back, NULL, _IONBF, 0);
	atexit(report_exit_inside);
}

void api_enter(void)
{
	static bool started;

	if (!started)
		prepare();
	if (held_back && !ftruncate(fileno(held_back), 0))
		stderr = held_back;
	if (!started)
		slurm_init(NULL);
	started = true;
	errno = 0;
}

void api_leave(void)
{
	stderr = real_stderr;
}

static bool is_refusal(int error)
{
	return error == ESLURM_ACCESS_DENIED ||
	       error == ESLURM_DB_QUERY_TOO_WIDE ||
	       error == ESLURM_RESULT_TOO_LARGE;
}

void api_fail(const char *daemon, int error)
{
	if (is_refusal(error))
		command_exit(STATUS_FAILED, "%s refused the request: %s",
			     daemon, slurm_strerror(error));
	command_exit(STATUS_UNREACHABLE, "no answer from %s: %s", daemon,
		     error > 0 ? slurm_strerror(error) : complaint());
}

slurm_conf_t *api_try_conf(void)
{
	slurm_conf_t *conf = NULL;

	api_enter();
	int failed = slurm_load_ctl_conf(0, &conf);
	api_leave();
	return failed ? NULL : conf;
}

partition_info_msg_t *api_partitions(void)
{
	partition_info_msg_t *partitions = NULL;

	api_enter();
	int failed = slurm_load_partitions(0, &partitions, SHOW_ALL);
	api_leave();
	if (failed && errno != ESLURM_ACCESS_DENIED)
		api_fail("slurmctld", errno);
	return failed ? NULL : partitions;
}

node_info_msg_t *api_nodes(void)
{
	node_info_msg_t *nodes = NULL;

	api_enter();
	int failed = slurm_load_node(0, &nodes, SHOW_ALL | SHOW_DETAIL);
	api_leave();
	if (failed && errno != ESLURM_ACCESS_DENIED)
		api_fail("slurmctld", errno);
	return failed ? NULL : nodes;
}

reserve_info_msg_t *api_reservations(void)
{
	reserve_info_msg_t *reservations = NULL;

	api_enter();
	int failed = slurm_load_reservations(0, &reservations);
	api_leave();
	if (failed && errno != ESLURM_ACCESS_DENIED)
		api_fail("slurmctld", errno);
	return failed ? NULL : reservations;
}

job_info_msg_t *api_jobs(bool details)
{
	uint16_t flags = SHOW_ALL | SHOW_LOCAL | (details ? SHOW_DETAIL : 0);
	job_info_msg_t *jobs = NULL;

	api_enter();
	int failed = slurm_load_jobs(0, &jobs, flags);
	api_leave();
	if (failed || !jobs)
		api_fail("slurmctld", errno);
	return jobs;
}

void **api_list_items(slurm_list_t *list)
{
	int count = list ? slurm_list_count(list) : 0;
	void **items = must_allocate(count + 1, sizeof(*items));

	if (count) {
		void *iterator = slurm_list_iterator_create(list);

		for (int i = 0; i < count; i++)
			items[i] = slurm_list_next(iterator);
		slurm_list_iterator_destroy(iterator);
	}
	return items;
}

/* Slurm reads 2025-02-31 as 3 March. */
static bool names_no_day(const char *text)
{
	struct tm day = { .tm_isdst = -1, .tm_hour = 12 };

	if (!strptime(text, "%Y-%m-%d", &day))
		return false;

	int given = day.tm_mday;

	return mktime(&day) == -1 || day.tm_mday != given;
}

time_t api_parse_time(const char *text)
{
	/* Slurm's parser looks a few characters past the end. */
	char *padded = must_allocate(strlen(text) + 8, 1);

	memcpy(padded, text, strlen(text) + 1);
	api_enter();
	time_t time = slurm_parse_time(padded, true);
	bool failed = !time && !isdigit((unsigned char) text[0]);

	failed |= errno == ESLURM_INVALID_TIME_VALUE;
	api_leave();
	free(padded);
	if (failed || names_no_day(text))
		return -1;
	return time < 0 ? 0 : time;
}
