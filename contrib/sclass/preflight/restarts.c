/* The order of restarts, for this cluster and release. */
#include <string.h>

#include "contrib/sclass/preflight/preflight.h"

/* Slurm's own limit on how long srun tries to reach a slurmd. */
#define SECONDS_FOR_SLURMD 10

typedef struct {
	audit_t *audit;
	int count;
} steps_t;

/* Frees `text`. */
static void add_step(steps_t *steps, char *text)
{
	char *number = text_format("%d", ++steps->count);

	audit_change(steps->audit, "restart", number, "%s", text);
	free(number);
	free(text);
}

#define STEP(steps, ...) add_step(steps, text_format(__VA_ARGS__))

static void prepare_clients(steps_t *steps)
{
	char *found = audit_find_plugin(steps->audit->present->conf->plugindir,
					"select_cons_tres_sclass.so");

	if (!found && COMPAT_CLIENTS_LOAD_SELECT)
		STEP(steps,
		     "Put only PluginDir=%s in force on every host, with 'scontrol reconfigure'. Restart slurmrestd, and let each srun and salloc that was waiting get its allocation: without that line, a client cannot read the new controller's replies.",
		     steps->audit->cluster->conf->plugindir);
	free(found);
}

void preflight_restarts(audit_t *audit)
{
	const slurm_conf_t *now = audit->present->conf;
	bool has_backup = now->control_cnt > 1;
	bool is_configless =
		now->slurmctld_params &&
		strcasestr(now->slurmctld_params, "enable_configless");
	bool switches = strcmp(now->select_type,
			       audit->cluster->conf->select_type) != 0;
	bool nodes_must_agree = switches && COMPAT_STEPS_NAME_SELECT;
	steps_t steps = { audit, 0 };

	if (switches)
		prepare_clients(&steps);
	STEP(&steps,
	     "Stop slurmctld%s. A step that a job starts meanwhile waits for it up to MessageTimeout, now %u s, and then fails: raise that beforehand if you need longer.",
	     has_backup ? ", its backups first" : "", now->msg_timeout);
	STEP(&steps, "Put the new files in place on %s.",
	     is_configless ?
		     "each controller, and on any host that is not configless" :
		     "every host");
	if (nodes_must_agree)
		STEP(&steps,
		     "%s every slurmd. In Slurm %s, one with the old SelectType fails each step that it gets from the new controller.",
		     is_configless ? "Stop" : "Restart", now->version);
	STEP(&steps, "Start slurmctld%s.",
	     has_backup ? ", then its backups" : "");
	if (!nodes_must_agree)
		STEP(&steps,
		     "Restart every slurmd, at any pace: with Slurm %s, jobs start steps meanwhile.",
		     now->version);
	else if (is_configless)
		STEP(&steps,
		     "At once start every slurmd, which fetches the new files. After about %d s, a step gives up on its node.",
		     SECONDS_FOR_SLURMD);
	STEP(&steps, "Run 'sclass check'.");
}
