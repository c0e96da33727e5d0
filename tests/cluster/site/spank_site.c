/* A site's own SPANK plugin: --site-tag=TAG sets SITE_TAG in each task. */
#include <stddef.h>

#include <slurm/spank.h>

SPANK_PLUGIN(site, 1)

static struct spank_option option = {
	.name = "site-tag",
	.arginfo = "TAG",
	.usage = "set SITE_TAG",
	.has_arg = 1,
};

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
	(void) argc;
	(void) argv;
	return spank_option_register(spank, &option);
}

int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
	char *tag = NULL;

	(void) argc;
	(void) argv;
	if (spank_option_getopt(spank, &option, &tag))
		return ESPANK_SUCCESS;
	return spank_setenv(spank, "SITE_TAG", tag, 1);
}
