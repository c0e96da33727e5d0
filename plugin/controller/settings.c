/* sclass.conf in the controller, with its last good copy (Q4). */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugin/controller/compat/submit.h"
#include "plugin/controller/settings.h"

#define COPY_NAME "sclass_last_good.conf"
#define COPY_HEADING                                                           \
	"# sclass settings, format 1. Edit sclass.conf, not this copy.\n"

static bool has_loaded;

/* Returns 0, or -1 with errno. A crash leaves the old file or the new one. */
static int replace_file(const char *path, const char *text)
{
	char *draft = xstrdup_printf("%s.new", path);
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	bool failed = fd < 0 || dprintf(fd, COPY_HEADING "%s", text) < 0 ||
		      fsync(fd) || rename(draft, path);
	int cause = errno;

	if (fd >= 0)
		close(fd);
	if (failed)
		unlink(draft);
	xfree(draft);
	errno = cause;
	return failed ? -1 : 0;
}

static void save_copy(const char *path, const sclass_config_t *config)
{
	char *text = sclass_config_format(config);

	if (!text || replace_file(path, text))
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

sclass_config_t *settings_load(sclass_error_t *err)
{
	bool is_start_up = !has_loaded && !compat_is_reconfigure();
	char *path = get_extra_conf_path("sclass.conf");
	char *copy = compat_state_path(COPY_NAME);
	sclass_config_t *config = sclass_config_read(path, err);

	/* A backup that stands by must not write over the primary's copy. */
	if (config && (slurmctld_primary || !is_start_up))
		save_copy(copy, config);
	else if (!config && !is_start_up)
		config = load_copy(copy, err);
	has_loaded |= config != NULL;
	xfree(copy);
	xfree(path);
	return config;
}
