/* sclass setup: what the cluster still lacks, and the accounting changes. */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/output/table.h"
#include "contrib/sclass/output/text.h"

enum {
	OPTION_APPLY = 256,
	OPTION_OFFLINE,
};

/* What runs is what was shown, word for word and without a shell. */
static status_t execute(const char *command)
{
	char *copy = must(strdup(command));
	char **words = must_allocate(strlen(command) + 2, sizeof(*words));
	char *rest = copy;
	int outcome = 0;
	pid_t child;

	for (int i = 0; rest; i++)
		words[i] = strsep(&rest, " ");
	fflush(stdout);

	int error =
		posix_spawnp(&child, "sacctmgr", NULL, NULL, words, environ);

	free((void *) words);
	free(copy);
	if (!error && waitpid(child, &outcome, 0) < 0)
		error = errno;
	if (error)
		return command_fail(STATUS_FAILED, "cannot run sacctmgr: %s",
				    strerror(error));
	if (outcome)
		return command_fail(
			STATUS_FAILED,
			"sacctmgr failed; --apply needs a Slurm administrator");
	return STATUS_OK;
}

static void print_comment(const char *text)
{
	output_paragraph("# ", "# ", text);
}

static status_t show_accounting(const audit_t *audit, bool apply)
{
	int shown = 0;

	for (int i = 0; i < audit->count; i++) {
		const finding_t *finding = &audit->findings[i];

		if (finding->severity != FINDING_ERROR)
			continue;
		if (!shown++)
			puts(apply ? "# Changing the accounting:" :
				     "# Run these, or 'sclass setup --apply':");
		print_comment(finding->problem);
		if (finding->fix_kind == FIX_UNSAFE_SACCTMGR)
			return command_fail(
				STATUS_FAILED,
				"a name needs quotes; do this by hand: %s",
				finding->fix);
		if (finding->fix_kind != FIX_SACCTMGR) {
			print_comment(finding->fix);
			continue;
		}
		output_line("", finding->fix);
		if (apply && execute(finding->fix) != STATUS_OK)
			return STATUS_FAILED;
	}
	if (!shown)
		puts("# The accounting needs no change.");
	else if (COMPAT_GRANTS_NEED_RECONFIGURE)
		print_comment(
			"Then run 'scontrol reconfigure': until that, this release of slurmctld does not know what users inherit.");
	return STATUS_OK;
}

static bool needs_admin(const audit_t *audit)
{
	for (int i = 0; i < audit->count; i++)
		if (audit->findings[i].severity == FINDING_ERROR &&
		    audit->findings[i].fix_kind == FIX_IN_WORDS)
			return true;
	return false;
}

/* As slurmdbd has them now, after any change. */
static void show_limits(const cluster_t *cluster, const char *name)
{
	audit_t audit = { .cluster = cluster };

	audit_open_accounting(&audit, name);
	audit_limits(&audit);
	for (int i = 0; i < audit.count; i++) {
		putchar('\n');
		print_comment(audit.findings[i].problem);
		print_comment(audit.findings[i].fix);
	}
	audit_destroy(&audit);
}

static void suggest_queues(const cluster_t *cluster)
{
	const sclass_config_t *config = cluster->config;

	puts("\n# No partition has classes yet. Add AllowQos to those that should:");
	for (int i = 0; i < cluster->queue_count; i++) {
		char *line =
			text_format("# PartitionName=%s ... AllowQos=%s,%s,%s",
				    cluster->queues[i].name,
				    sclass_config_qos(config, SCLASS_HIGH, 0),
				    sclass_config_qos(config, SCLASS_MEDIUM, 0),
				    sclass_config_qos(config, SCLASS_LOW, 0));

		output_line("", line);
		free(line);
	}
}

static void show_slurm_conf(const audit_t *audit)
{
	int shown = 0;

	for (int i = 0; i < audit->count; i++) {
		if (audit->findings[i].fix_kind != FIX_SLURM_CONF)
			continue;
		if (!shown++)
			puts("\n# Set these in slurm.conf on every host, then restart the daemons:");
		output_line("", audit->findings[i].fix);
	}
	if (audit->cluster->partitions && !cluster_has_classes(audit->cluster))
		suggest_queues(audit->cluster);
	else if (!shown)
		puts("# slurm.conf needs no change.");
}

static status_t set_up(const cluster_t *cluster, const char *name, bool apply)
{
	audit_t audit = { .cluster = cluster };
	status_t status = STATUS_OK;
	bool is_unfinished = false;

	/* The QOS to make may be named in it. */
	if (*cluster->config_error.text)
		return command_fail(STATUS_FAILED, "%s",
				    cluster->config_error.text);

	if (!cluster->conf || accounting_is_set_up(cluster->conf)) {
		audit_open_accounting(&audit, name);
		audit_classes(&audit);
		if (cluster->conf)
			audit_grace_signal(&audit);
		audit_disconnect(&audit);
		status = show_accounting(&audit, apply);
		is_unfinished = apply && needs_admin(&audit);
		if (cluster->conf && status == STATUS_OK)
			show_limits(cluster, name);
	} else if (apply) {
		status = command_fail(
			STATUS_FAILED,
			"this cluster has no slurmdbd to hold the classes");
	} else {
		puts("# Set up slurmdbd, then run this again for the classes.");
	}

	if (cluster->conf && status == STATUS_OK) {
		audit_plugin_folder(&audit);
		audit_required_settings(&audit);
		show_slurm_conf(&audit);
	}
	audit_destroy(&audit);
	if (is_unfinished && status == STATUS_OK)
		return command_fail(
			STATUS_FAILED,
			"a class was not granted, since that would widen what users may do; see above");
	return status;
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "apply", no_argument, NULL, OPTION_APPLY },
		{ "offline", required_argument, NULL, OPTION_OFFLINE },
		{ 0 },
	};
	const char *offline = NULL;
	bool apply = false;
	cluster_t cluster;
	int option;

	while ((option = command_next_option(&setup_command, argc, argv,
					     options, 0)) != -1) {
		if (option == OPTION_APPLY)
			apply = true;
		else
			offline = optarg;
	}

	if (offline)
		cluster_load_offline(&cluster);
	else if (!cluster_try_load(&cluster))
		api_fail("slurmctld", errno);

	status_t status =
		set_up(&cluster, offline ? offline : cluster.conf->cluster_name,
		       apply);

	cluster_destroy(&cluster);
	return status;
}

const command_t setup_command = {
	.name = "setup",
	.summary =
		"the sacctmgr commands and slurm.conf lines that are missing",
	.help = "Usage: sclass setup [--apply] [--offline CLUSTER]\n"
		"Print the sacctmgr commands and the slurm.conf lines that the cluster lacks.\n"
		"\n"
		"      --apply             run the sacctmgr commands; slurm.conf is never edited\n"
		"      --offline CLUSTER   only the accounting, without asking the controller\n"
		"  -h, --help              show this text\n"
		"\n"
		"Examples:\n"
		"  sclass setup\n"
		"  sudo sclass setup --apply\n",
	.run = run,
};
