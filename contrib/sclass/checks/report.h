/* Prints an audit, for people or for programs. */
#ifndef SCLASS_REPORT_H
#define SCLASS_REPORT_H

#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/command.h"
#include "contrib/sclass/output/table.h"

/* Fails if there is an error. */
status_t report_audit(const audit_t *audit, const output_t *output,
		      bool is_of_proposal);

#endif
