/* sclass.conf in the controller, with its last good copy (Q4). */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugin/controller/compat/submit.h"
#include "plugin/controller/settings.h"
#include "plugin/controller/state_file.h"

#define COPY_NAME "sclass_last_good.conf"
#define COPY_HEADING                                                           \
	"# sclass settings, format 1. Edit sclass.conf, not this copy.\n"

static bool has_loaded;

/* Why the file was bad when it was last loaded; calls read it at any time. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sclass_error_t rejection;

static void save_copy(const char *path, const sclass_config_t *config)
{
	char *text = sclass_config_format(config);

	if (!text || state_file_replace(path, COPY_HEADING, text))
		error("sclass: cannot save the settings as %s: %s", path,
		      strerror(errno));
	free(text);
}

/* Even the defaults are better than a controller that goes down. */
static sclass_config_t *load_copy(const char *path, sclass_error_t *err)
{
	sclass_config_t *config = NULL;
	sclass_error_t copy_err;

	if (access(path, F_OK))
		sclass_fail(&copy_err, "%s: %s", path, strerror(errno));
	else
		config = sclass_config_read(path, &copy_err);
	if (config) {
		error("sclass: %s; the last good settings stay in force",
		      err->text);
		return config;
	}
	error("sclass: %s; and there is no last good copy (%s), so the %s apply",
	      err->text, copy_err.text,
	      has_loaded ? "present settings" : "defaults");
	return has_loaded ? NULL : sclass_config_read(NULL, err);
}

static sclass_config_t *read_file(sclass_error_t *err)
{
	char *path = get_extra_conf_path("sclass.conf");
	sclass_config_t *config = sclass_config_read(path, err);

	xfree(path);
	return config;
}

sclass_config_t *settings_load(sclass_error_t *err)
{
	bool is_start_up = !has_loaded && !compat_is_reconfigure();
	char *copy = compat_state_path(COPY_NAME);
	sclass_config_t *config = read_file(err);

	pthread_mutex_lock(&mutex);
	rejection = config ? (sclass_error_t){ "" } : *err;
	pthread_mutex_unlock(&mutex);
	/* A backup that stands by must not write over the primary's copy. */
	if (config && (slurmctld_primary || !is_start_up))
		save_copy(copy, config);
	else if (!config && !is_start_up)
		config = load_copy(copy, err);
	has_loaded |= config != NULL;
	xfree(copy);
	return config;
}

static void compare_file(settings_file_t *file, const char *in_force)
{
	sclass_error_t err;
	sclass_config_t *config = read_file(&err);
	char *text = config ? sclass_config_format(config) : NULL;

	if (!config)
		file->error = err;
	file->differs = !config || (text && strcmp(text, in_force) != 0);
	sclass_config_destroy(config);
	free(text);
}

settings_file_t settings_compare(const char *in_force)
{
	/* A file system that hangs may keep one of slurmctld's threads. */
	static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;
	struct timespec soon = { time(NULL) + 2, 0 };
	settings_file_t file = { 0 };

	if (!pthread_mutex_timedlock(&reading, &soon)) {
		compare_file(&file, in_force);
		pthread_mutex_unlock(&reading);
	}
	pthread_mutex_lock(&mutex);
	file.rejection = rejection;
	pthread_mutex_unlock(&mutex);
	return file;
}
