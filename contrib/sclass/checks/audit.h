/* What is wrong with a set-up, for `sclass check` and `sclass setup`. */
#ifndef SCLASS_AUDIT_H
#define SCLASS_AUDIT_H

#include "contrib/sclass/checks/associations.h"
#include "contrib/sclass/slurm/cluster.h"

typedef enum {
	FINDING_ERROR,
	FINDING_ADVICE,
	FINDING_CHANGE, /* no fault: what a proposal will do */
	FINDING_SETTING, /* no fault: a line of sclass.conf, in words */
} severity_t;

typedef enum {
	FIX_IN_WORDS,
	FIX_SLURM_CONF, /* a line for that file */
	FIX_SACCTMGR, /* a command whose words hold no space or quote */
	FIX_UNSAFE_SACCTMGR, /* one with a name that needs quotes */
} fix_kind_t;

typedef struct {
	severity_t severity;
	const char *name; /* fixed, for scripts */
	char *problem;
	fix_kind_t fix_kind;
	char *fix;
	char *subject; /* of a change: a partition, a job or a step */
} finding_t;

typedef struct {
	const cluster_t *cluster;
	const cluster_t *present; /* if `cluster` is only proposed; else NULL */
	const node_info_msg_t *nodes; /* NULL if they are not known */
	accounting_t *accounting; /* NULL without slurmdbd */
	associations_t associations; /* empty without slurmdbd */
	finding_t *findings;
	int count;
} audit_t;

/* Add a finding. audit_fix() must follow. */
void audit_error(audit_t *audit, const char *name, const char *format, ...)
	SCLASS_PRINTF(3);
void audit_advice(audit_t *audit, const char *name, const char *format, ...)
	SCLASS_PRINTF(3);
void audit_fix(audit_t *audit, fix_kind_t kind, const char *format, ...)
	SCLASS_PRINTF(3);

/* These take no fix. */
void audit_change(audit_t *audit, const char *name, const char *subject,
		  const char *format, ...) SCLASS_PRINTF(4);
void audit_setting(audit_t *audit, const char *name, const char *format, ...)
	SCLASS_PRINTF(3);

/* Asks slurmdbd for all that the checks need. */
void audit_open_accounting(audit_t *audit, const char *cluster_name);

/* Leaves slurmdbd, and keeps its answers. */
void audit_disconnect(audit_t *audit);

void audit_destroy(audit_t *audit);

/* NULL if there is no such QOS, or no slurmdbd. `name` may be NULL. */
const slurmdb_qos_rec_t *audit_qos(const audit_t *audit, const char *name);

/* All that follow. False if it stopped short, at a bad sclass.conf. */
bool audit_set_up(audit_t *audit);

/* What sclass needs in slurm.conf. */
void audit_required_settings(audit_t *audit);

/* What it needs in slurmdbd. The fixes work in the order of the findings. */
void audit_classes(audit_t *audit);

/*
 * Part of audit_classes(): what keeps QOS from widening any user's rights once
 * the root account has them. Those of `missing` are yet to be made. Returns
 * those of `names` that may then be granted, or NULL. Free it.
 */
char *audit_before_grant(audit_t *audit, const char *names,
			 const char *missing);
void audit_after_grant(audit_t *audit, const char *names);

/* The fix is sacctmgr with these arguments. */
void audit_fix_sacctmgr(audit_t *audit, const char *format, ...)
	SCLASS_PRINTF(2);

/* Limits that a user gets around by naming a class. */
void audit_limits(audit_t *audit);

/* Whether the site's own submit plugins see classes, and are checked (S7). */
void audit_submit_plugins(audit_t *audit);

/* Each quota and patience of sclass.conf. */
void audit_quotas(audit_t *audit);

/* Part of audit_queues(): partitions that are, or are not, queues by mistake.
 */
void audit_layout(audit_t *audit);

/* Settings of the cluster, and of its queues and QOS, that defeat a rule. */
void audit_scheduler(audit_t *audit);
void audit_queues(audit_t *audit);

/* The GraceTime for a class's QOS that is yet to be made. */
uint32_t audit_new_qos_grace(const audit_t *audit);

/* Part of audit_queues(): whether victims get the signal of their choice. */
void audit_grace_signal(audit_t *audit);

/* The plugins' files on this host: only whether they are found, or all. */
void audit_plugin_folder(audit_t *audit);
void audit_plugins(audit_t *audit);

/* The file that Slurm would load from the folders, or NULL. Free it. */
char *audit_find_plugin(const char *folders, const char *file);

/* The job_submit.lua that slurmctld would load, or NULL. Free it. */
char *audit_lua_script(const audit_t *audit);

#endif
