/* The release of the daemon that has loaded a plugin, whatever its structs. */
#ifndef CONTROLLER_RUNNING_VERSION_H
#define CONTROLLER_RUNNING_VERSION_H

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t version_of_loaded(const char *path)
{
	void *plugin = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	const uint32_t *version =
		plugin ? dlsym(plugin, "plugin_version") : NULL;
	uint32_t number = version ? *version : 0;

	if (plugin)
		dlclose(plugin);
	return number;
}

/* No call gives it, but the auth plugin has already passed Slurm's check. */
static inline uint32_t running_version(void)
{
	for (struct link_map *it = _r_debug.r_map; it; it = it->l_next) {
		const char *name = strrchr(it->l_name, '/');

		if (name && !strncmp(name, "/auth_", strlen("/auth_")))
			return version_of_loaded(it->l_name);
	}
	return 0;
}

#endif
