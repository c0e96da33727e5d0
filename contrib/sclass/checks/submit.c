/* Findings in JobSubmitPlugins: the site's own plugins beside sclass's (S7). */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"
#include "sclass/submit_order.h"

static bool is_ours(const char *item)
{
	return sclass_submit_plugin_is(item, SCLASS_SUBMIT_PLUGIN) ||
	       sclass_submit_plugin_is(item, SCLASS_PRE_SUBMIT_PLUGIN);
}

/* All but those of Slurm's own that have no use for it. */
static bool may_read_qos(const char *item)
{
	static const char *const blind[] = { "all_partitions", "partition",
					     "require_timelimit", "throttle" };

	for (size_t i = 0; i < COUNT_OF(blind); i++)
		if (sclass_submit_plugin_is(item, blind[i]))
			return false;
	return *item && *item != ',' && !is_ours(item);
}

static void fix_order(audit_t *audit, const char *plugins)
{
	names_t others = { 0 };
	bool needs_pre = false;

	for (const char *at = plugins; at; at = text_list_next(at)) {
		if (is_ours(at) || !*at || *at == ',')
			continue;
		needs_pre |= may_read_qos(at);
		names_take(&others, must(strndup(at, strcspn(at, ","))));
	}
	names_add(&others, SCLASS_SUBMIT_PLUGIN);
	audit_fix(audit, FIX_SLURM_CONF, "JobSubmitPlugins=%s%s",
		  needs_pre ? SCLASS_PRE_SUBMIT_PLUGIN "," : "", others.text);
	free(others.text);
}

char *audit_lua_script(const audit_t *audit)
{
	const cluster_t *places[] = { audit->cluster, audit->present };

	for (size_t i = 0; i < COUNT_OF(places) && places[i]; i++) {
		char *path =
			text_format("%s/job_submit.lua", places[i]->folder);

		if (!access(path, F_OK))
			return path;
		free(path);
	}
	return NULL;
}

/* Whether a line of Lua has the name in quotes, other than to assign it. */
static bool tests_for(const char *line, const char *name)
{
	for (const char *at = line; (at = strstr(at, name)); at++) {
		const char *before = at - 1;

		if (at == line || !strchr("\"'", *before) ||
		    at[strlen(name)] != *before)
			continue;
		while (before > line && before[-1] == ' ')
			before--;
		if (before - line < 2 || before[-1] != '=' ||
		    strchr("=~", before[-2]))
			return true;
	}
	return false;
}

/* A class's QOS for which the script has a rule, as far as its text shows. */
static const char *guarded_qos(const audit_t *audit)
{
	char *path = audit_lua_script(audit), *line = NULL;
	FILE *script = path ? fopen(path, "re") : NULL;
	const char *guarded = NULL, *name;
	size_t size = 0;

	while (script && !guarded && getline(&line, &size, script) > 0) {
		if (!strncmp(line + strspn(line, " \t"), "--", 2))
			continue;
		for (sclass_class_t class = SCLASS_HIGH; class; class --)
			for (int i = 0;
			     !guarded &&
			     (name = sclass_config_qos(audit->cluster->config,
						       class, i));
			     i++)
				guarded = tests_for(line, name) ? name : NULL;
	}
	if (script)
		fclose(script);
	free(line);
	free(path);
	return guarded;
}

/* Returns whether it found fault. */
static bool check_unaware(audit_t *audit, const char *at)
{
	while (at && !is_ours(at) && !may_read_qos(at))
		at = text_list_next(at);
	if (!at || is_ours(at))
		return false;

	const char *guarded =
		sclass_submit_plugin_is(at, "lua") ? guarded_qos(audit) : NULL;

	if (guarded)
		audit_error(
			audit, "job-submit-order",
			"job_submit.lua has a rule for the QOS %s, but lua comes first in JobSubmitPlugins. So --priority-class, --workload and the comment bypass that rule (S7).",
			guarded);
	else
		audit_advice(
			audit, "job-submit-order",
			"%.*s comes first in JobSubmitPlugins. So --priority-class, --workload and the comment bypass any rule that it has for a QOS (S7).",
			(int) strcspn(at, ","), at);
	return true;
}

void audit_submit_plugins(audit_t *audit)
{
	const char *plugins = audit->cluster->conf->job_submit_plugins;
	sclass_submit_order_t order = sclass_submit_order(plugins);

	if (!order.checks) {
		audit_error(
			audit, "job-submit",
			"JobSubmitPlugins lacks sclass, so jobs get no class (S1).");
	} else if (!check_unaware(audit, order.unaware)) {
		if (!order.unchecked)
			return;
		audit_advice(
			audit, "job-submit-order",
			"The submit plugins after sclass (%s) can change a job's queue or QOS unchecked (S4).",
			order.unchecked);
	}
	fix_order(audit, plugins);
}
