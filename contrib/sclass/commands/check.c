/* sclass check: each mistake in the set-up, with its fix. */
#include <errno.h>
#include <stdio.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/output/table.h"
#include "contrib/sclass/output/text.h"

#define INDENT "        "

enum {
	SEVERITY,
	NAME,
	PROBLEM,
	FIX,
};

static const column_t columns[] = {
	[SEVERITY] = { NULL, "severity", 0 },
	[NAME] = { NULL, "name", 0 },
	[PROBLEM] = { NULL, "problem", 0 },
	[FIX] = { NULL, "fix", 0 },
};

static void print_for_people(const finding_t *finding)
{
	bool is_error = finding->severity == FINDING_ERROR;

	output_paragraph(is_error ? "error:  " : "advice: ", INDENT,
			 finding->problem);
	if (finding->fix_kind == FIX_IN_WORDS)
		output_paragraph(INDENT "Fix: ", INDENT, finding->fix);
	else if (finding->fix_kind == FIX_SLURM_CONF)
		output_line(INDENT "Fix, in slurm.conf: ", finding->fix);
	else
		output_line(INDENT "Fix: ", finding->fix);
}

static void add_row(table_t *table, const finding_t *finding)
{
	table_add_row(table);
	table_text(table, SEVERITY,
		   finding->severity == FINDING_ERROR ? "error" : "advice");
	table_text(table, NAME, finding->name);
	table_text(table, PROBLEM, finding->problem);
	table_text(table, FIX, finding->fix);
}

static status_t report(const audit_t *audit, const output_t *output)
{
	table_t *table = NULL;
	int counts[FINDING_ADVICE + 1] = { 0 };

	if (output->format != FORMAT_PEOPLE)
		table = table_create("findings", columns, COUNT_OF(columns),
				     output);
	for (severity_t severity = 0; severity <= FINDING_ADVICE; severity++) {
		for (int i = 0; i < audit->count; i++) {
			if (audit->findings[i].severity != severity)
				continue;
			counts[severity]++;
			if (table)
				add_row(table, &audit->findings[i]);
			else
				print_for_people(&audit->findings[i]);
		}
	}

	int errors = counts[FINDING_ERROR];
	int advice = counts[FINDING_ADVICE];

	if (table)
		table_finish(table);
	else if (!audit->count)
		puts("The set-up has no mistakes.");
	else
		printf("%d error%s, %d piece%s of advice.\n", errors,
		       text_plural(errors), advice, text_plural(advice));
	return errors ? STATUS_FAILED : STATUS_OK;
}

static void examine(audit_t *audit)
{
	const cluster_t *cluster = audit->cluster;

	audit_plugins(audit);
	audit_required_settings(audit);
	audit_scheduler(audit);

	/* The rest depends on which QOS stands for which class. */
	if (*cluster->config_error.text) {
		audit_error(audit, "sclass-conf", "%s",
			    cluster->config_error.text);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Correct it before slurmctld restarts, and check again; see sclass.conf(5).");
		return;
	}

	accounting_t accounting;

	cluster_need_queues(cluster);
	if (accounting_is_set_up(cluster->conf)) {
		accounting_open(&accounting, cluster->conf->cluster_name);
		audit->accounting = &accounting;
		audit_classes(audit);
	}
	audit_queues(audit);
	if (audit->accounting)
		accounting_close(&accounting);
	audit->accounting = NULL;
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = { OUTPUT_OPTIONS, { 0 } };
	output_t output = { 0 };
	cluster_t cluster;
	audit_t audit = { .cluster = &cluster };
	int option;

	while ((option = command_next_option(&check_command, argc, argv,
					     options, 0)) != -1)
		output_option(&output, option);

	if (!cluster_try_load(&cluster)) {
		if (!*cluster.config_error.text)
			api_fail("slurmctld", errno);
		command_exit(
			STATUS_UNREACHABLE,
			"no answer from slurmctld, which cannot start with this: %s",
			cluster.config_error.text);
	}
	examine(&audit);

	status_t status = report(&audit, &output);

	audit_destroy(&audit);
	cluster_destroy(&cluster);
	return status;
}

const command_t check_command = {
	.name = "check",
	.summary = "each mistake in the set-up, with its fix",
	.help = "Usage: sclass check [OPTION]...\n"
		"Report each mistake in the set-up with its fix. Errors make the exit status 1;\n"
		"advice does not. Files are looked for on this host.\n"
		"\n" OUTPUT_HELP "\n"
		"Examples:\n"
		"  sclass check\n"
		"  sclass check --json | jq -r '.findings[].fix'\n",
	.run = run,
};
