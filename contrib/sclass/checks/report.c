/* Prints an audit, for people or for programs. */
#include "contrib/sclass/checks/report.h"

#include <stdio.h>
#include <string.h>

#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"

#define INDENT "        "

enum {
	SEVERITY,
	NAME,
	PROBLEM,
	FIX,
	SUBJECT,
};

static const column_t columns[] = {
	[SEVERITY] = { NULL, "severity", 0 }, [NAME] = { NULL, "name", 0 },
	[PROBLEM] = { NULL, "problem", 0 },   [FIX] = { NULL, "fix", 0 },
	[SUBJECT] = { NULL, "subject", 0 },
};

static const char *const severities[] = {
	[FINDING_ERROR] = "error",
	[FINDING_ADVICE] = "advice",
	[FINDING_CHANGE] = "change",
	[FINDING_SETTING] = "setting",
};

static const struct {
	const char *name, *title;
} sections[] = {
	{ "partition", "Partitions" },
	{ "job", "Jobs" },
	{ "limit", "Limits that stop applying" },
	{ "submit", "Who loses the right to submit" },
	{ "preempt", "Who loses the right to preempt" },
	{ "restart", "Order of restarts" },
};

static int count_of(const audit_t *audit, severity_t severity)
{
	int count = 0;

	for (int i = 0; i < audit->count; i++)
		count += audit->findings[i].severity == severity;
	return count;
}

static void print_rows(const audit_t *audit, const output_t *output,
		       severity_t last)
{
	table_t *table =
		table_create("findings", columns, COUNT_OF(columns), output);

	for (severity_t severity = 0; severity <= last; severity++) {
		for (int i = 0; i < audit->count; i++) {
			const finding_t *finding = &audit->findings[i];

			if (finding->severity != severity)
				continue;
			table_add_row(table);
			table_text(table, SEVERITY, severities[severity]);
			table_text(table, NAME, finding->name);
			table_text(table, PROBLEM, finding->problem);
			table_text(table, FIX, finding->fix);
			table_text(table, SUBJECT, finding->subject);
		}
	}
	table_finish(table);
}

static void print_fault(const finding_t *finding)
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

static void print_settings(const audit_t *audit)
{
	if (!count_of(audit, FINDING_SETTING))
		return;
	puts("In sclass.conf");
	for (int i = 0; i < audit->count; i++)
		if (audit->findings[i].severity == FINDING_SETTING)
			output_paragraph("  ", "    ",
					 audit->findings[i].problem);
	putchar('\n');
}

static int by_outcome(const void *a, const void *b)
{
	const finding_t *first = *(const finding_t *const *) a;
	const finding_t *second = *(const finding_t *const *) b;
	int order = strcmp(second->problem, first->problem);

	return order ? order : (first > second) - (first < second);
}

/* Those in a row with the same text share a paragraph. */
static void print_changes(const finding_t **changes, int count)
{
	for (int i = 0; i < count;) {
		const char *text = changes[i]->problem;
		names_t subjects = { .separator = ", " };

		for (; i < count && !strcmp(changes[i]->problem, text); i++)
			names_add(&subjects, changes[i]->subject);

		char *paragraph = text_format("%s: %s", subjects.text, text);

		output_paragraph("  ", "    ", paragraph);
		free(paragraph);
		free(subjects.text);
	}
	puts(count ? "" : "  None.\n");
}

static void print_section(const audit_t *audit, const char *name)
{
	const finding_t **changes =
		must_allocate(audit->count, sizeof(finding_t *));
	int count = 0;

	for (int i = 0; i < audit->count; i++)
		if (audit->findings[i].severity == FINDING_CHANGE &&
		    !strcmp(audit->findings[i].name, name))
			changes[count++] = &audit->findings[i];
	if (!strcmp(name, "job"))
		qsort((void *) changes, count, sizeof(finding_t *), by_outcome);
	print_changes(changes, count);
	free((void *) changes);
}

/* With a bad sclass.conf, all but the restarts is unknown. */
static bool has_section(const audit_t *audit, const char *name)
{
	for (int i = 0; i < audit->count; i++)
		if (audit->findings[i].severity == FINDING_CHANGE &&
		    (!strcmp(audit->findings[i].name, name) ||
		     !strcmp(audit->findings[i].name, "partition")))
			return true;
	return false;
}

static void print_for_people(const audit_t *audit, bool is_of_proposal)
{
	int errors = count_of(audit, FINDING_ERROR);
	int advice = count_of(audit, FINDING_ADVICE);

	print_settings(audit);
	for (size_t i = 0; i < COUNT_OF(sections); i++) {
		if (!has_section(audit, sections[i].name))
			continue;
		puts(sections[i].title);
		print_section(audit, sections[i].name);
	}
	for (severity_t severity = 0; severity <= FINDING_ADVICE; severity++)
		for (int i = 0; i < audit->count; i++)
			if (audit->findings[i].severity == severity)
				print_fault(&audit->findings[i]);
	if (errors || advice)
		printf("%d error%s, %d piece%s of advice.\n", errors,
		       text_plural(errors), advice, text_plural(advice));
	else
		printf("The %s has no mistakes.\n",
		       is_of_proposal ? "proposal" : "set-up");
}

status_t report_audit(const audit_t *audit, const output_t *output,
		      bool is_of_proposal)
{
	/* To a script, a sound set-up is one without rows. */
	if (output->format != FORMAT_PEOPLE)
		print_rows(audit, output,
			   is_of_proposal ? FINDING_SETTING : FINDING_ADVICE);
	else
		print_for_people(audit, is_of_proposal);
	return count_of(audit, FINDING_ERROR) ? STATUS_FAILED : STATUS_OK;
}
