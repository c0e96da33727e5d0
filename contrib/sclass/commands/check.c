/* sclass check: each mistake in the set-up, or in a proposed one, with its fix.
 */
#include <errno.h>

#include "contrib/sclass/checks/report.h"
#include "contrib/sclass/preflight/preflight.h"
#include "contrib/sclass/slurm/api.h"

enum {
	OPTION_SLURM_CONF = OPTION_JSON + 1,
};

static void examine_running(audit_t *audit)
{
	node_info_msg_t *nodes = NULL;
	cluster_t cluster;

	if (!cluster_try_load(&cluster)) {
		if (!*cluster.config_error.text)
			api_fail("slurmctld", errno);
		command_exit(
			STATUS_UNREACHABLE,
			"no answer from slurmctld, which cannot start with this: %s",
			cluster.config_error.text);
	}
	if (!*cluster.config_error.text) {
		cluster_need_queues(&cluster);
		nodes = api_nodes();
		if (accounting_is_set_up(cluster.conf))
			audit_open_accounting(audit,
					      cluster.conf->cluster_name);
	}
	audit->cluster = &cluster;
	audit->nodes = nodes;
	(void) audit_set_up(audit);
	cluster_warn_unless_in_force(&cluster);
	audit->cluster = NULL;
	audit->nodes = NULL;
	slurm_free_node_info_msg(nodes);
	cluster_destroy(&cluster);
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "slurm-conf", required_argument, NULL, OPTION_SLURM_CONF },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	const char *proposal = NULL;
	output_t output = { 0 };
	audit_t audit = { 0 };
	int option;

	while ((option = command_next_option(&check_command, argc, argv,
					     options, 0)) != -1) {
		if (option == OPTION_SLURM_CONF)
			proposal = optarg;
		output_option(&output, option);
	}
	if (proposal)
		preflight(&audit, proposal);
	else
		examine_running(&audit);

	status_t status = report_audit(&audit, &output, proposal);

	audit_destroy(&audit);
	return status;
}

const command_t check_command = {
	.name = "check",
	.summary = "each mistake in the set-up, with its fix",
	.help = "Usage: sclass check [OPTION]...\n"
		"Report each mistake in the set-up with its fix. Errors make the exit status 1;\n"
		"advice does not. Files are looked for on this host.\n"
		"\n"
		"      --slurm-conf FILE   check this proposal, with the sclass.conf and\n"
		"                          plugstack.conf beside it, and say what it changes\n" OUTPUT_HELP
		"\n"
		"Examples:\n"
		"  sclass check\n"
		"  sclass check --slurm-conf=/etc/slurm.new/slurm.conf\n"
		"  sclass check --json | jq -r '.findings[].fix'\n",
	.run = run,
};
