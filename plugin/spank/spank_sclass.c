/* The SPANK plugin's entry points. */
#include <stdbool.h>
#include <strings.h>

#include <slurm/spank.h>

#include "plugin/slurmd/slurmd.h"
#include "plugin/spank/binding.h"
#include "plugin/spank/options.h"
#include "plugin/spank/watcher.h"

SPANK_PLUGIN(sclass, 1)

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
	(void) argc;
	(void) argv;
	if (spank_context() == S_CTX_SLURMD)
		slurmd_starting();
	return options_register(spank);
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
	bool binds = true;

	if (spank_context() == S_CTX_LOCAL)
		binding_note_options();
	if (spank_context() != S_CTX_REMOTE)
		return options_pass_on(spank);
	for (int i = 0; i < argc; i++) {
		if (!strcasecmp(argv[i], "binding=off"))
			binds = false;
		else if (strcasecmp(argv[i], "binding=on") != 0)
			slurm_error(
				"sclass: plugstack.conf: ignoring \"%s\"; the only argument is binding=on|off",
				argv[i]);
	}
	watcher_prepare(spank, options_saves_to());
	if (binds)
		binding_prepare(spank);
	return ESPANK_SUCCESS;
}

int slurm_spank_task_init(spank_t spank, int argc, char **argv)
{
	(void) argc;
	(void) argv;
	watcher_start(spank);
	binding_apply(spank);
	return ESPANK_SUCCESS;
}

int slurm_spank_task_exit(spank_t spank, int argc, char **argv)
{
	(void) argc;
	(void) argv;
	watcher_note_exit(spank);
	return ESPANK_SUCCESS;
}

int slurm_spank_exit(spank_t spank, int argc, char **argv)
{
	(void) spank;
	(void) argc;
	(void) argv;
	binding_finish();
	return ESPANK_SUCCESS;
}
