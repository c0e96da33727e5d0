/*
 * Says what to do about a plugin that was built for another Slurm.
 *
 * Slurm refuses such a plugin before its init(), and gives no advice, so this
 * runs as the file is loaded. It must rely on no layout of Slurm's structs.
 */
#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "slurm/slurm_version.h"
#include "slurm/spank.h"

#include "plugin/controller/running_version.h"

#define RELEASE "%u.%02u.%u"
#define RELEASE_OF(number)                                                     \
	SLURM_VERSION_MAJOR(number), SLURM_VERSION_MINOR(number),              \
		SLURM_VERSION_MICRO(number)

extern const char plugin_type[];
extern const uint32_t plugin_version;

__attribute__((constructor)) static void check_release(void)
{
	uint32_t running;

	if (strcmp(program_invocation_short_name, "slurmctld") != 0)
		return;
	running = running_version();
	if (running && running != plugin_version)
		slurm_error(
			"sclass: %s was built for Slurm " RELEASE
			", and this is " RELEASE
			"; build and install sclass for this release, on every host",
			plugin_type, RELEASE_OF(plugin_version),
			RELEASE_OF(running));
}
