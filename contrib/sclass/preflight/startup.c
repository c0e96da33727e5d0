/* What would stop slurmctld, and settings that a proposal has lost. */
#include <string.h>

#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/preflight/preflight.h"
#include "sclass/submit_order.h"

static bool differs(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "") != 0;
}

static void check_state(audit_t *audit)
{
	const slurm_conf_t *now = audit->present->conf;
	const slurm_conf_t *then = audit->cluster->conf;

	if (differs(then->cluster_name, now->cluster_name)) {
		audit_error(
			audit, "other-cluster",
			"ClusterName is %s, and the cluster that was asked is %s.",
			then->cluster_name, now->cluster_name);
		audit_fix(audit, FIX_SLURM_CONF, "ClusterName=%s",
			  now->cluster_name);
	}
	if (differs(then->state_save_location, now->state_save_location)) {
		audit_advice(
			audit, "other-cluster",
			"StateSaveLocation is %s, where slurmctld would not find the jobs of %s.",
			then->state_save_location, now->state_save_location);
		audit_fix(audit, FIX_SLURM_CONF, "StateSaveLocation=%s",
			  now->state_save_location);
	}
}

static void check_qos_names(audit_t *audit, const queue_t *queue,
			    const char *key, const char *list)
{
	for (const char *at = list; at && audit->accounting;
	     at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));
		const sclass_config_t *config = audit->cluster->config;
		const char *assigned = sclass_config_qos(
			config, sclass_config_class(config, name), 0);

		/* audit_classes() reports the ones that `sclass setup` makes.
		 */
		if (*name && !audit_qos(audit, name) &&
		    !(assigned && !strcasecmp(assigned, name))) {
			audit_error(
				audit, "unknown-qos",
				"The %s of partition %s names %s, and slurmdbd has no such QOS.",
				key, queue->name, name);
			audit_fix(audit, FIX_IN_WORDS,
				  "Correct the name, or add that QOS.");
		}
		free(name);
	}
}

static void check_partition(audit_t *audit, const queue_t *queue,
			    const char *undefined_node)
{
	if (cluster_queue(audit->cluster, queue->name) != queue) {
		audit_error(audit, "duplicate-partition",
			    "Partition %s is defined twice.", queue->name);
		audit_fix(audit, FIX_IN_WORDS, "Keep one of its lines.");
	}
	if (undefined_node) {
		audit_error(
			audit, "unknown-node",
			"Partition %s has %s, which no NodeName or NodeSet defines.",
			queue->name, undefined_node);
		audit_fix(audit, FIX_IN_WORDS, "Correct its Nodes.");
	}
	check_qos_names(audit, queue, "AllowQos", queue->partition->allow_qos);
	check_qos_names(audit, queue, "DenyQos", queue->partition->deny_qos);
	check_qos_names(audit, queue, "QOS", queue->partition->qos_char);
}

/* Of one that this host finds now, or that the cluster does not use yet. */
static void check_plugin(audit_t *audit, const char *file, bool is_in_use)
{
	char *now = audit_find_plugin(audit->present->conf->plugindir, file);
	char *then = audit_find_plugin(audit->cluster->conf->plugindir, file);

	if (!then && (now || !is_in_use)) {
		audit_error(audit, "missing-plugin",
			    "No folder of PluginDir holds %s on this host.",
			    file);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Keep Slurm's own folder in PluginDir, and check the names in JobSubmitPlugins.");
	}
	free(now);
	free(then);
}

static bool has_submit_plugin(const cluster_t *cluster, const char *name)
{
	for (const char *at = cluster->conf->job_submit_plugins; at;
	     at = text_list_next(at))
		if (sclass_submit_plugin_is(at, name))
			return true;
	return false;
}

/* The item's name without "job_submit/", or NULL if it is not the site's. */
static char *site_plugin(const char *item)
{
	size_t length = strcspn(item, ",");
	const char *slash = memchr(item, '/', length);

	if (!length || sclass_submit_plugin_is(item, SCLASS_SUBMIT_PLUGIN) ||
	    sclass_submit_plugin_is(item, SCLASS_PRE_SUBMIT_PLUGIN))
		return NULL;
	item = slash ? slash + 1 : item;
	return must(strndup(item, strcspn(item, ",")));
}

static void check_new_submit_plugins(audit_t *audit)
{
	for (const char *at = audit->cluster->conf->job_submit_plugins; at;
	     at = text_list_next(at)) {
		char *name = site_plugin(at);

		if (!name)
			continue;

		char *file = text_format("job_submit_%s.so", name);
		char *script = audit_lua_script(audit);
		bool is_in_use = has_submit_plugin(audit->present, name);

		check_plugin(audit, file, is_in_use);
		if (!strcmp(name, "lua") && !is_in_use && !script) {
			audit_error(
				audit, "missing-plugin",
				"JobSubmitPlugins has lua, and there is no job_submit.lua beside slurm.conf.");
			audit_fix(audit, FIX_IN_WORDS,
				  "Add the script, or take lua out.");
		}
		free(script);
		free(file);
		free(name);
	}
}

static void check_lost_submit_plugins(audit_t *audit)
{
	for (const char *at = audit->present->conf->job_submit_plugins; at;
	     at = text_list_next(at)) {
		char *name = site_plugin(at);

		if (name && !has_submit_plugin(audit->cluster, name)) {
			audit_advice(
				audit, "setting-dropped",
				"JobSubmitPlugins no longer has %s, so its rules stop applying.",
				name);
			audit_fix(audit, FIX_IN_WORDS,
				  "Keep it, between " SCLASS_PRE_SUBMIT_PLUGIN
				  " and " SCLASS_SUBMIT_PLUGIN ".");
		}
		free(name);
	}
}

static void check_lost_items(audit_t *audit, const char *key, const char *now,
			     const char *then)
{
	for (const char *at = now; at; at = text_list_next(at)) {
		int length = (int) strcspn(at, ",");

		if (!length || text_list_has(then, at))
			continue;
		audit_advice(audit, "setting-dropped", "%s no longer has %.*s.",
			     key, length, at);
		audit_fix(audit, FIX_IN_WORDS,
			  "Unless you mean that, keep it in the list.");
	}
}

void preflight_startup(audit_t *audit, const conf_file_t *file)
{
	const slurm_conf_t *now = audit->present->conf;
	const slurm_conf_t *then = audit->cluster->conf;

	check_state(audit);
	for (int i = 0; i < audit->cluster->queue_count; i++)
		check_partition(audit, &audit->cluster->queues[i],
				file->undefined_nodes[i]);
	check_plugin(audit, "select_cons_tres.so", true);
	check_new_submit_plugins(audit);
	check_lost_submit_plugins(audit);
	check_lost_items(audit, "SlurmctldParameters", now->slurmctld_params,
			 then->slurmctld_params);
	check_lost_items(audit, "PreemptParameters",
			 compat_preempt_parameters(now),
			 compat_preempt_parameters(then));
}
