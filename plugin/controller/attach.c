/* Opens the shared library. Each plugin has a copy of this file. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "src/common/slurm_xlator.h"

#include "plugin/controller/controller.h"

static const char library_name[] = "libsclass_controller.so";

static const controller_t *open_beside_plugin(void)
{
	char path[PATH_MAX];
	const char *name;
	void *library;
	Dl_info plugin;

	if (!dladdr(library_name, &plugin))
		return NULL;
	name = strrchr(plugin.dli_fname, '/');
	name = name ? name + 1 : plugin.dli_fname;
	(void) snprintf(path, sizeof(path), "%.*s%s",
			(int) (name - plugin.dli_fname), plugin.dli_fname,
			library_name);

	/*
	 * A missing symbol must fail now, not in the middle of a decision. The
	 * library is never closed, since its thread may outlive the plugins.
	 */
	library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
	return library ? dlsym(library, "sclass_controller") : NULL;
}

const controller_t *controller_attach(void)
{
	const controller_t *controller = open_beside_plugin();

	if (!controller) {
		error("sclass: %s; install sclass again, built for this Slurm",
		      dlerror());
		return NULL;
	}
	if (strcmp(controller->version, SCLASS_VERSION) != 0) {
		error("sclass: a plugin of %s met the library of %s; install one release and restart slurmctld",
		      SCLASS_VERSION, controller->version);
		return NULL;
	}
	return controller->attach() == SLURM_SUCCESS ? controller : NULL;
}
