/*
 * The options --priority-class, --workload and --saves-to (S1, S5, V6).
 *
 * Slurm carries their values to the controller, which alone judges them. It
 * also exports them to the job, where a nested sbatch would read them back as
 * if they had been typed, and ahead of its script's own #SBATCH lines. So we
 * take them out of the environment. The parent's class goes on under another
 * name, and its workload not at all: what a notebook submits is no notebook.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/spank/options.h"
#include "sclass/request.h"
#include "sclass/saves.h"

#define EXPORTED(variable) "SLURM_SPANK_" variable

enum {
	CLASS_OPTION,
	WORKLOAD_OPTION,
	SAVES_OPTION,
	OPTION_COUNT
};

static const char *const exported[OPTION_COUNT] = {
	[CLASS_OPTION] = EXPORTED(SCLASS_CLASS_VARIABLE),
	[WORKLOAD_OPTION] = EXPORTED(SCLASS_WORKLOAD_VARIABLE),
	[SAVES_OPTION] = EXPORTED(SCLASS_SAVES_VARIABLE),
};

static char *saves_to;

/* sbatch exports one component's options before it reads the next one's. */
static int take_option(int option, const char *value, int remote)
{
	if (!remote && value != getenv(exported[option]))
		unsetenv(exported[option]);
	return 0;
}

/* The controller never sees the option of a step, so this checks it too. */
static int take_saves_to(int option, const char *value, int remote)
{
	sclass_error_t err;

	if (remote) {
		free(saves_to);
		saves_to = value && *value ? strdup(value) : NULL;
	} else if (sclass_saves_check(value ? value : "", NULL, &err)) {
		slurm_error("sclass: %s", err.text);
		return -1;
	}
	return take_option(option, value, remote);
}

const char *options_saves_to(void)
{
	return saves_to;
}

static struct spank_option options[OPTION_COUNT] = {
	{
		.name = SCLASS_CLASS_OPTION,
		.arginfo = "CLASS",
		.usage =
			"high, medium or low; in a shared queue, shared-medium or shared-low; or shared-cluster",
		.has_arg = 1,
		.val = CLASS_OPTION,
		.cb = take_option,
	},
	{
		.name = SCLASS_WORKLOAD_OPTION,
		.arginfo = "KIND",
		.usage =
			"training, jupyter or playground; jupyter is high unless a class is given",
		.has_arg = 1,
		.val = WORKLOAD_OPTION,
		.cb = take_option,
	},
	{
		.name = SCLASS_SAVES_OPTION,
		.arginfo = "PATH",
		.usage =
			"the file or folder of the job's checkpoints; a job that has just saved loses little to preemption",
		.has_arg = 1,
		.val = SAVES_OPTION,
		.cb = take_saves_to,
	},
};

static bool is_submitting(void)
{
	return spank_context() == S_CTX_LOCAL ||
	       spank_context() == S_CTX_ALLOCATOR;
}

static void set_inherited_options_aside(void)
{
	const char *class = getenv(exported[CLASS_OPTION]);
	const char *parent_qos = getenv("SLURM_JOB_QOS");

	if (!class)
		class = getenv(EXPORTED(SCLASS_INHERITED_VARIABLE));
	/* The parent's QOS is what came of the class that it was given. */
	if (class)
		setenv(EXPORTED(SCLASS_INHERITED_VARIABLE),
		       parent_qos ? parent_qos : class, true);
	for (int i = 0; i < OPTION_COUNT; i++)
		unsetenv(exported[i]);
	/* salloc leaves it, and slurmstepd would take it for the step's own. */
	unsetenv(SCLASS_SAVES_VARIABLE);
}

int options_register(spank_t spank)
{
	if (is_submitting())
		set_inherited_options_aside();
	for (int i = 0; i < OPTION_COUNT; i++) {
		if (spank_option_register(spank, &options[i]))
			return -1;
	}
	return 0;
}

int options_pass_on(spank_t spank)
{
	const char *class = getenv(EXPORTED(SCLASS_INHERITED_VARIABLE));

	if (!is_submitting() || !class)
		return 0;
	return spank_job_control_setenv(spank, SCLASS_INHERITED_VARIABLE, class,
					true) ?
		       -1 :
		       0;
}
