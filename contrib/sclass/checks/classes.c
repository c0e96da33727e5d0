/* Findings in slurmdbd: the six QOS, and who may use them. */
#include <string.h>

#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"

/* A lone QOS is the default of its association only while it is alone. */
static const char *implied_default(const association_t *root)
{
	if (!root ||
	    (root->record->def_qos_id && root->record->def_qos_id < NO_VAL) ||
	    !root->qos[0] || root->qos[1] ||
	    !strcmp(root->qos[0]->name, "normal"))
		return NULL;
	return root->qos[0]->name;
}

static void report_missing(audit_t *audit, const char *names)
{
	uint32_t grace = audit_new_qos_grace(audit);

	audit_error(audit, "missing-qos", "slurmdbd has no QOS %s.", names);
	if (grace)
		audit_fix_sacctmgr(audit, "add qos %s gracetime=%u", names,
				   grace);
	else
		audit_fix_sacctmgr(audit, "add qos %s", names);
}

static void report_unused(audit_t *audit, const char *unused,
			  const char *missing)
{
	const char *kept = implied_default(audit->associations.root);
	char *names = audit_before_grant(audit, unused, missing);

	if (!names)
		return;
	audit_error(audit, "qos-not-granted", "Nobody may use the QOS %s.",
		    names);
	audit_fix_sacctmgr(
		audit,
		"modify account where name=root cluster=%s set qos+=%s%s%s",
		audit->accounting->cluster, names, kept ? " defaultqos=" : "",
		kept ? kept : "");
	audit_after_grant(audit, names);
	free(names);
}

/* Those with a QOS list of their own inherit nothing from the root account. */
static void check_defaults(audit_t *audit, const queue_t *queue)
{
	const char *name = sclass_config_qos(audit->cluster->config,
					     queue->policy.default_class, 0);
	const char *example = NULL;
	int count = 0;

	for (int i = 0; i < audit->associations.count; i++) {
		const association_t *one = &audit->associations.all[i];

		if (one->user &&
		    !partition_has_default(audit, audit->cluster, queue, one) &&
		    !count++)
			example = one->user;
	}
	if (!count)
		return;
	audit_advice(
		audit, "default-not-granted",
		"%d association%s, first that of %s, may not use %s, the default of the default queue (S3).",
		count, text_plural(count), example, name);
	audit_fix(audit, FIX_IN_WORDS, "sacctmgr modify user %s set qos+=%s",
		  example, name);
}

void audit_classes(audit_t *audit)
{
	const cluster_t *cluster = audit->cluster;
	names_t missing = { 0 }, unused = { 0 };

	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		const char *name = sclass_config_qos(cluster->config, class, 0);
		const slurmdb_qos_rec_t *qos = audit_qos(audit, name);

		if (!qos)
			names_add(&missing, name);

		/*
		 * A class that anyone has is left as the site granted it. Who
		 * cannot see the root account cannot tell.
		 */
		if (!qos || (audit->associations.root &&
			     !associations_grant(&audit->associations, qos)))
			names_add(&unused, name);
	}
	if (missing.text)
		report_missing(audit, missing.text);
	if (unused.text)
		report_unused(audit, unused.text, missing.text);
	for (int i = 0; !unused.text && !cluster_is_stock(cluster) &&
			i < cluster->queue_count;
	     i++)
		if (queue_is_managed(&cluster->queues[i]) &&
		    cluster->queues[i].partition->flags & PART_FLAG_DEFAULT)
			check_defaults(audit, &cluster->queues[i]);
	free(missing.text);
	free(unused.text);
}
