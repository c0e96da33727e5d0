/* The operators' controls in force, and their file (C1-C3). */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/clock.h"
#include "plugin/controller/compat/submit.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/state_file.h"

#define FILE_NAME "sclass_controls"
#define HEADING "# sclass controls, format 1\n"

static sclass_controls_t controls;
static bool is_changed;

const sclass_controls_t *store_controls(void)
{
	return &controls;
}

sclass_controls_t *store_change(void)
{
	is_changed = true;
	return &controls;
}

bool store_is_changed(void)
{
	return is_changed;
}

static int read_file(const char *path, sclass_error_t *err)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;
	ssize_t length;
	int rc;

	if (!file)
		return errno == ENOENT ?
			       0 :
			       sclass_fail(err, "%s", strerror(errno));
	length = getdelim(&text, &size, '\0', file);
	if (ferror(file))
		rc = sclass_fail(err, "%s", strerror(errno));
	else if (length <= 0 || text[length - 1] != '\n' ||
		 strncmp(text, HEADING, strlen(HEADING)) != 0)
		rc = sclass_fail(err, "not a whole file of format 1");
	else
		rc = sclass_controls_parse(&controls, text, err);
	(void) fclose(file);
	free(text);
	return rc;
}

void store_load(void)
{
	char *path =
		xstrdup_printf("%s/" FILE_NAME, slurm_conf.state_save_location);
	sclass_error_t err;

	sclass_controls_clear(&controls);
	is_changed = false;
	/* It may have protected any job, and a preemption cannot be undone. */
	if (read_file(path, &err)) {
		error("sclass: %s: %s; preemption is paused until 'sclass resume'",
		      path, err.text);
		(void) sclass_controls_set_pause(
			&controls,
			&(sclass_pause_t){ .at = clock_now(),
					   .by = slurm_conf.slurm_user_id });
	} else if (controls.pause_count) {
		info("sclass: a pause of preemption is still in force; 'sclass' shows where");
	}
	for (int i = 0; i < controls.mark_count; i++)
		clock_note_stamp(controls.marks[i].at);
	xfree(path);
}

static int write_file(const char *text)
{
	char *path = compat_state_path(FILE_NAME);
	int failure =
		!text || state_file_replace(path, HEADING, text) ? errno : 0;

	if (failure)
		error("sclass: cannot save the controls as %s: %s", path,
		      strerror(failure));
	xfree(path);
	return failure;
}

int store_save(void)
{
	static const slurmctld_lock_t locks = { .job = WRITE_LOCK };
	/* Taken before slurmctld's locks, so that files follow in order. */
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static int last_failure;
	char *text = NULL;
	bool was_changed;
	int failure;

	pthread_mutex_lock(&mutex);
	lock_slurmctld(locks);
	if ((was_changed = is_changed))
		text = sclass_controls_format(&controls);
	is_changed = false;
	unlock_slurmctld(locks);
	if (was_changed)
		last_failure = write_file(text);
	failure = last_failure;
	pthread_mutex_unlock(&mutex);
	free(text);
	return failure;
}
