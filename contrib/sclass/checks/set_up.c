/* All the checks of a set-up, in their order. */
#include "contrib/sclass/checks/audit.h"

bool audit_set_up(audit_t *audit)
{
	const sclass_error_t *error = &audit->cluster->config_error;

	audit_plugins(audit);
	audit_required_settings(audit);
	audit_scheduler(audit);
	if (*error->text) {
		audit_error(audit, "sclass-conf", "%s", error->text);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Correct it before slurmctld restarts, and check again; see sclass.conf(5).");
		return false;
	}
	if (audit->accounting) {
		audit_classes(audit);
		audit_limits(audit);
	}
	audit_queues(audit);
	audit_quotas(audit);
	return true;
}
