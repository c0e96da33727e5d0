/* Findings in the plugins' files on this host. */
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/checks/elf_symbol.h"
#include "contrib/sclass/output/text.h"
#include "sclass/submit_order.h"

#define SPANK_FILE "spank_sclass.so"
#define MAX_INCLUDE_DEPTH 8

/* Of a version number. Slurm asks only the release of a SPANK plugin. */
#define SAME_VERSION 0xffffff
#define SAME_RELEASE 0xffff00

static const char *const controller_plugins[] = {
	"select_cons_tres_sclass.so",
	"preempt_sclass.so",
	"job_submit_sclass.so",
	"job_submit_pre_sclass.so",
};

/* The last is needed only where slurm.conf names it. */
static size_t plugins_needed(const audit_t *audit)
{
	const char *named = audit->cluster->conf->job_submit_plugins;

	return COUNT_OF(controller_plugins) -
	       !sclass_submit_order(named).shows_class;
}

char *audit_find_plugin(const char *folders, const char *file)
{
	while (folders && *folders) {
		int length = (int) strcspn(folders, ":");
		char *path = text_format("%.*s/%s", length, folders, file);

		if (!access(path, F_OK))
			return path;
		free(path);
		folders += length + (folders[length] == ':');
	}
	return NULL;
}

/* Where this tree's plugins are, even if the tree was moved. Free it. */
static char *own_plugin_folder(void)
{
	char *root = realpath("/proc/self/exe", NULL);
	size_t length = root ? strlen(root) : 0;
	size_t tail = strlen(SCLASS_BINDIR "/sclass");
	bool is_installed = length >= tail && !strcmp(root + length - tail,
						      SCLASS_BINDIR "/sclass");
	char *folder = text_format("%.*s" SCLASS_PLUGINDIR,
				   is_installed ? (int) (length - tail) : 0,
				   is_installed ? root : "");

	free(root);
	return folder;
}

void audit_plugin_folder(audit_t *audit)
{
	const char *folders = audit->cluster->conf->plugindir;
	char *missing = NULL;

	for (size_t i = 0; i < plugins_needed(audit); i++) {
		char *path = audit_find_plugin(folders, controller_plugins[i]);

		if (!path)
			text_append(&missing, "%s%s", missing ? ", " : "",
				    controller_plugins[i]);
		free(path);
	}
	if (!missing)
		return;

	char *own = own_plugin_folder();

	audit_error(audit, "missing-plugin",
		    "No folder of PluginDir holds %s on this host.", missing);
	if (folders && strstr(folders, own))
		audit_fix(audit, FIX_IN_WORDS, "Install sclass on this host.");
	else
		audit_fix(audit, FIX_SLURM_CONF, "PluginDir=%s%s%s",
			  folders ? folders : "", folders ? ":" : "", own);
	free(own);
	free(missing);
}

/* "22.05.8", with anything after it. */
static uint32_t version_number(const char *text)
{
	uint32_t number = 0;

	for (int part = 0; part < 3; part++) {
		char *end;

		number = number << 8 | (strtoul(text, &end, 10) & 0xff);
		text = end + (*end == '.');
	}
	return number;
}

/* `path` may be NULL. Only the bits of `mask` have to match. */
static void check_version(audit_t *audit, const char *path, uint32_t mask)
{
	const slurm_conf_t *conf =
		(audit->present ? audit->present : audit->cluster)->conf;
	uint32_t built_for;

	if (!path || !conf->version)
		return;
	if (!elf_symbol_read(path, "plugin_version", &built_for)) {
		audit_error(audit, "plugin-version",
			    "%s cannot be read as a Slurm plugin.", path);
		audit_fix(audit, FIX_IN_WORDS, "Install sclass again.");
	} else if ((built_for ^ version_number(conf->version)) & mask) {
		audit_error(
			audit, "plugin-version",
			"%s was built for Slurm %u.%02u.%u, and the controller is %s.",
			path, SLURM_VERSION_MAJOR(built_for),
			SLURM_VERSION_MINOR(built_for),
			SLURM_VERSION_MICRO(built_for), conf->version);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Build sclass against the source of the Slurm that is to run, and install it before a daemon restarts.");
	}
}

/* Our plugin as a plugstack.conf or its includes name it, or NULL. Free it. */
static char *find_in_stack(const char *folder, const char *pattern, int depth)
{
	char *whole =
		text_format("%s/%s", *pattern == '/' ? "" : folder, pattern);
	char *line = NULL;
	size_t size = 0;
	char *found = NULL;
	glob_t paths = { 0 };

	if (depth < MAX_INCLUDE_DEPTH)
		glob(whole, 0, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
		FILE *file = fopen(paths.gl_pathv[i], "re");
		const char *here = dirname(paths.gl_pathv[i]);

		while (file && !found && getline(&line, &size, file) > 0) {
			char *rest;

			line[strcspn(line, "#")] = '\0';

			const char *verb = strtok_r(line, " \t\r\n", &rest);
			const char *path = strtok_r(NULL, " \t\r\n", &rest);

			if (path && !strcmp(verb, "include"))
				found = find_in_stack(here, path, depth + 1);
			else if (path && strstr(path, SPANK_FILE))
				found = must(strdup(path));
		}
		if (file)
			fclose(file);
	}
	globfree(&paths);
	free(line);
	free(whole);
	return found;
}

static void check_spank_file(audit_t *audit, const char *stack,
			     const char *named)
{
	char *path = *named == '/' ?
			     must(strdup(named)) :
			     audit_find_plugin(audit->cluster->conf->plugindir,
					       named);

	if (path && !access(path, F_OK)) {
		check_version(audit, path, SAME_RELEASE);
	} else {
		audit_error(audit, "missing-plugin",
			    "%s names %s, which is not on this host.", stack,
			    named);
		audit_fix(audit, FIX_IN_WORDS,
			  "Correct the path, or install sclass on this host.");
	}
	free(path);
}

static void check_spank(audit_t *audit)
{
	const cluster_t *cluster = audit->cluster;
	const char *stack = cluster->conf->plugstack ?
				    cluster->conf->plugstack :
				    "plugstack.conf";
	size_t length = audit->present ? strlen(audit->present->folder) : 0;

	/* A proposal names the place that its files are yet to be moved to. */
	if (length && !strncmp(stack, audit->present->folder, length) &&
	    stack[length] == '/')
		stack += length + 1;

	char *named = find_in_stack(cluster->folder, stack, 0);

	if (named) {
		check_spank_file(audit, stack, named);
		free(named);
		return;
	}
	audit_advice(
		audit, "no-spank",
		"%s does not load " SPANK_FILE
		", so there is no --priority-class option and no binding to GPUs (S1, T4).%s",
		stack,
		COMPAT_SLURMD_NEEDS_SPANK ?
			" And slurmd registers the sockets of slurm.conf even where the hardware differs." :
			"");
	audit_fix(audit, FIX_IN_WORDS,
		  "Add the line 'optional " SPANK_FILE "' to %s on every host.",
		  stack);
}

void audit_plugins(audit_t *audit)
{
	audit_plugin_folder(audit);
	for (size_t i = 0; i < plugins_needed(audit); i++) {
		char *path = audit_find_plugin(audit->cluster->conf->plugindir,
					       controller_plugins[i]);

		check_version(audit, path, SAME_VERSION);
		free(path);
	}
	check_spank(audit);
}
