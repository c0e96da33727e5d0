/* The SPANK plugin's entry points. */
#include <slurm/spank.h>

SPANK_PLUGIN(sclass, 1)

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
	(void) spank;
	(void) argc;
	(void) argv;
	return ESPANK_SUCCESS;
}
