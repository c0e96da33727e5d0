/* The list of findings. */
#include "contrib/sclass/checks/audit.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/api.h"

static void add(audit_t *audit, finding_t finding)
{
	audit->findings = must(reallocarray(audit->findings, audit->count + 1,
					    sizeof(finding)));
	audit->findings[audit->count++] = finding;
}

void audit_error(audit_t *audit, const char *name, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(audit, (finding_t){ .severity = FINDING_ERROR,
				.name = name,
				.problem = text_format_list(format, args) });
	va_end(args);
}

void audit_advice(audit_t *audit, const char *name, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(audit, (finding_t){ .severity = FINDING_ADVICE,
				.name = name,
				.problem = text_format_list(format, args) });
	va_end(args);
}

void audit_fix(audit_t *audit, fix_kind_t kind, const char *format, ...)
{
	finding_t *finding = &audit->findings[audit->count - 1];
	va_list args;

	va_start(args, format);
	finding->fix_kind = kind;
	finding->fix = text_format_list(format, args);
	va_end(args);
}

void audit_fix_sacctmgr(audit_t *audit, const char *format, ...)
{
	/* Slurm allows more in a name than is safe in a pasted command. */
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,=:/ ";
	va_list args;

	va_start(args, format);
	char *arguments = text_format_list(format, args);
	va_end(args);

	audit_fix(audit,
		  arguments[strspn(arguments, plain)] ? FIX_UNSAFE_SACCTMGR :
							FIX_SACCTMGR,
		  "sacctmgr -i %s", arguments);
	free(arguments);
}

void audit_change(audit_t *audit, const char *name, const char *subject,
		  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(audit, (finding_t){ .severity = FINDING_CHANGE,
				.name = name,
				.problem = text_format_list(format, args),
				.subject = must(strdup(subject)) });
	va_end(args);
}

void audit_setting(audit_t *audit, const char *name, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	add(audit, (finding_t){ .severity = FINDING_SETTING,
				.name = name,
				.problem = text_format_list(format, args) });
	va_end(args);
}

void audit_open_accounting(audit_t *audit, const char *cluster_name)
{
	audit->accounting = must_allocate(1, sizeof(accounting_t));
	accounting_open(audit->accounting, cluster_name);
	associations_load(&audit->associations, audit->accounting);
}

void audit_disconnect(audit_t *audit)
{
	api_enter();
	slurmdb_connection_close(&audit->accounting->connection);
	api_leave();
	audit->accounting->connection = NULL;
}

void audit_destroy(audit_t *audit)
{
	for (int i = 0; i < audit->count; i++) {
		free(audit->findings[i].problem);
		free(audit->findings[i].fix);
		free(audit->findings[i].subject);
	}
	free(audit->findings);
	associations_destroy(&audit->associations);
	if (audit->accounting && audit->accounting->connection) {
		accounting_close(audit->accounting);
	} else if (audit->accounting) {
		slurm_list_destroy(audit->accounting->arrays);
		slurm_list_destroy(audit->accounting->lists);
	}
	free(audit->accounting);
}

const slurmdb_qos_rec_t *audit_qos(const audit_t *audit, const char *name)
{
	return audit->accounting ? accounting_qos(audit->accounting, name) :
				   NULL;
}
