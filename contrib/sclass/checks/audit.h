/* What is wrong with a set-up, for `sclass check` and `sclass setup`. */
#ifndef SCLASS_AUDIT_H
#define SCLASS_AUDIT_H

#include "contrib/sclass/slurm/accounting.h"
#include "contrib/sclass/slurm/cluster.h"

typedef enum {
	FINDING_ERROR,
	FINDING_ADVICE,
} severity_t;

typedef enum {
	FIX_IN_WORDS,
	FIX_SLURM_CONF, /* a line for that file */
	FIX_SACCTMGR, /* a command whose words hold no space or quote */
} fix_kind_t;

typedef struct {
	severity_t severity;
	const char *name; /* fixed, for scripts */
	char *problem;
	fix_kind_t fix_kind;
	char *fix;
} finding_t;

typedef struct {
	const cluster_t *cluster;
	accounting_t *accounting; /* NULL without slurmdbd */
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

void audit_destroy(audit_t *audit);

/* What sclass needs in slurm.conf. */
void audit_required_settings(audit_t *audit);

/* What it needs in slurmdbd. The fixes work in the order of the findings. */
void audit_classes(audit_t *audit);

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

#endif
