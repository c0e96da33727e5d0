/*
 * The options --priority-class and --workload (S1, S5).
 *
 * Slurm carries their values to the controller, which alone judges them. It
 * also exports them to the job, where a nested sbatch would read them back as
 * if they had been typed, and ahead of its script's own #SBATCH lines. So we
 * take them out of the environment. The parent's class goes on under another
 * name, and its workload not at all: what a notebook submits is no notebook.
 */
#include <stdbool.h>
#include <stdlib.h>

#include "plugin/spank/options.h"
#include "sclass/request.h"

#define EXPORTED(variable) "SLURM_SPANK_" variable

enum {
	CLASS_OPTION,
	WORKLOAD_OPTION,
	OPTION_COUNT
};

static const char *const exported[OPTION_COUNT] = {
	[CLASS_OPTION] = EXPORTED(SCLASS_CLASS_VARIABLE),
	[WORKLOAD_OPTION] = EXPORTED(SCLASS_WORKLOAD_VARIABLE),
};

/* sbatch exports one component's options before it reads the next one's. */
static int take_option(int option, const char *value, int remote)
{
	if (!remote && value != getenv(exported[option]))
		unsetenv(exported[option]);
	return 0;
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
