/* Lets an scontrol that knows select plugins by their ids reserve cores. */
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "plugin/controller/compat/select.h"

#ifdef SELECT_ID_TO_RESERVE_CORES

extern uint32_t plugin_id;

/* Only a reservation has these keys, which scontrol lets one shorten. */
static bool counts_cores(const char *argument)
{
	static const char *const starts[] = { "CoreC", "CPUCn", "CPUCo",
					      "TRES=" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (!strncasecmp(argument, starts[i], strlen(starts[i])))
			return strchr(argument, '=');
	return false;
}

/*
 * Under the other id it could not read jobs or nodes, and such a command reads
 * none. The C library gives a constructor the program's arguments.
 */
__attribute__((constructor)) static void choose_id(int argc, char **argv)
{
	if (strcmp(program_invocation_short_name, "scontrol") != 0)
		return;
	for (int i = 1; i < argc; i++)
		if (counts_cores(argv[i]))
			plugin_id = SELECT_ID_TO_RESERVE_CORES;
}

#endif
