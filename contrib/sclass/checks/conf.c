/* Findings in slurm.conf's settings for the whole cluster. */
#include <string.h>

#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/output/text.h"

static const char *or_none(const char *value)
{
	return value && *value ? value : "none";
}

static bool mentions(const char *value, const char *word)
{
	return value && strcasestr(value, word);
}

static void need_plugin(audit_t *audit, const char *name, const char *key,
			const char *value, const char *wanted)
{
	if (!strcmp(or_none(value), wanted))
		return;
	audit_error(audit, name, "%s is %s, not %s.", key, or_none(value),
		    wanted);
	audit_fix(audit, FIX_SLURM_CONF, "%s=%s", key, wanted);
}

static void need_item(audit_t *audit, const char *name, const char *key,
		      const char *list, const char *item, const char *or_else)
{
	bool is_empty = !strcmp(or_none(list), "none");

	if (text_list_has(list, item))
		return;
	audit_error(audit, name, "%s lacks %s, so %s.", key, item, or_else);
	audit_fix(audit, FIX_SLURM_CONF, "%s=%s%s%s", key, is_empty ? "" : list,
		  is_empty ? "" : ",", item);
}

/* Slurm lists the TRES that it always keeps before those of the site. */
static const char *tres_of_site(const char *list)
{
	static const char always[] =
		"cpu,mem,energy,node,billing,fs/disk,vmem,pages";

	if (list && !strncmp(list, always, strlen(always)))
		return text_list_next(list + strlen(always));
	return list;
}

static void need_enforcement(audit_t *audit, unsigned enforced)
{
	if (!(enforced & COMPAT_ENFORCE_QOS))
		audit_error(
			audit, "qos-not-enforced",
			"AccountingStorageEnforce lacks qos, so anyone may use any class.");
	else if (enforced & COMPAT_ENFORCE_NO_JOBS)
		audit_error(
			audit, "jobs-not-stored",
			"AccountingStorageEnforce has nojobs, so no run or preemption is recorded (A3).");
	else
		return;
	audit_fix(audit, FIX_SLURM_CONF, "AccountingStorageEnforce=%s%s%s%sqos",
		  enforced & COMPAT_ENFORCE_LIMITS ? "limits," : "",
		  enforced & COMPAT_ENFORCE_SAFE ? "safe," : "",
		  enforced & COMPAT_ENFORCE_WCKEYS ? "wckeys," : "",
		  enforced & COMPAT_ENFORCE_NO_STEPS ? "nosteps," : "");
}

static void need_preempt_mode(audit_t *audit)
{
	uint16_t mode = cluster_preempt_mode(audit->cluster, NULL, NULL);

	if (audit->cluster->conf->preempt_mode & PREEMPT_MODE_GANG ||
	    mode & PREEMPT_MODE_SUSPEND)
		audit_error(
			audit, "preempt-mode",
			"PreemptMode has SUSPEND or GANG, and a suspended job keeps its GPUs (P3).");
	else if (mode == PREEMPT_MODE_OFF)
		audit_error(audit, "preempt-mode",
			    "PreemptMode is OFF, so no job is preempted (P1).");
	else
		return;
	audit_fix(audit, FIX_SLURM_CONF, "PreemptMode=REQUEUE");
}

void audit_required_settings(audit_t *audit)
{
	const slurm_conf_t *conf = audit->cluster->conf;

	need_plugin(audit, "select-type", "SelectType", conf->select_type,
		    "select/cons_tres_sclass");
	need_plugin(audit, "preempt-type", "PreemptType", conf->preempt_type,
		    "preempt/sclass");
	need_preempt_mode(audit);
	audit_submit_plugins(audit);
	need_plugin(audit, "no-slurmdbd", "AccountingStorageType",
		    conf->accounting_storage_type,
		    "accounting_storage/slurmdbd");
	need_enforcement(audit, conf->accounting_storage_enforce);
	need_item(audit, "gpu-accounting", "AccountingStorageTRES",
		  tres_of_site(conf->accounting_storage_tres), "gres/gpu",
		  "GPUs are not counted (A3)");
	need_item(audit, "gres-types", "GresTypes", conf->gres_plugins, "gpu",
		  "no job can ask for a GPU");
}

static void check_scheduler_type(audit_t *audit, const slurm_conf_t *conf)
{
	if (!mentions(conf->schedtype, "builtin"))
		return;
	audit_advice(
		audit, "no-backfill",
		"With sched/builtin, heterogeneous jobs never start and nothing fills the gaps (O5).");
	audit_fix(audit, FIX_SLURM_CONF, "SchedulerType=sched/backfill");
}

typedef struct {
	const char *word;
	bool is_error;
	const char *effect;
} parameter_t;

static void check_parameters(audit_t *audit, const char *key, const char *list)
{
	static const char not_used[] =
		"has no effect: sclass chooses the victims (V1-V4)";
	static const parameter_t parameters[] = {
		{ "assoc_limit_stop", true,
		  "lets a job at its own limit hold up its whole queue (O1)" },
		{ "min_exempt_priority", true,
		  "exempts jobs from preemption whatever their class (P1)" },
		{ "sched_interval=-1", true,
		  "turns off the scheduler that starts a preemptor once its victims have gone (P3)" },
		{ "bf_interval=-1", false,
		  "turns off backfill, so heterogeneous jobs never start and nothing fills the gaps (O5)" },
		{ "reclaim_licenses", false,
		  "has no effect: with or without it, a job preempts for licenses (A5)" },
		{ "youngest_first", false, not_used },
		{ "strict_order", false, not_used },
		{ "reorder_count", false, not_used },
	};

	for (const char *at = list; at; at = text_list_next(at)) {
		char *item = must(strndup(at, strcspn(at, ",")));

		for (size_t i = 0; i < COUNT_OF(parameters); i++) {
			const parameter_t *known = &parameters[i];

			if (!mentions(item, known->word))
				continue;
			(known->is_error ? audit_error : audit_advice)(
				audit, "scheduler-parameter", "%s=%s %s.", key,
				item, known->effect);
			audit_fix(audit, FIX_IN_WORDS,
				  "Take %s out of %s in slurm.conf.", item,
				  key);
		}
		free(item);
	}
}

void audit_scheduler(audit_t *audit)
{
	const slurm_conf_t *conf = audit->cluster->conf;

	if (!conf->job_requeue && conf->preempt_mode & PREEMPT_MODE_REQUEUE) {
		audit_error(
			audit, "no-requeue",
			"JobRequeue is 0, so a preempted batch job ends instead of running again (P4).");
		audit_fix(audit, FIX_SLURM_CONF, "JobRequeue=1");
	}
	check_scheduler_type(audit, conf);
	check_parameters(audit, "SchedulerParameters", conf->sched_params);
	check_parameters(audit, "PreemptParameters",
			 compat_preempt_parameters(conf));
}
