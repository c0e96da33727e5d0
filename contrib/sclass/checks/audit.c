/* The list of findings. */
#include "contrib/sclass/checks/audit.h"

#include <stdarg.h>
#include <stdlib.h>

#include "contrib/sclass/output/text.h"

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

void audit_destroy(audit_t *audit)
{
	for (int i = 0; i < audit->count; i++) {
		free(audit->findings[i].problem);
		free(audit->findings[i].fix);
	}
	free(audit->findings);
}
