/* Findings in slurmdbd: the six QOS, and who may use them. */
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/output/text.h"

static bool may_use(const slurmdb_assoc_rec_t *association,
		    const slurmdb_qos_rec_t *qos)
{
	char **ids = (char **) api_list_items(association->qos_list);
	bool found = false;

	for (char **id = ids; *id && qos; id++)
		found |= strtol(*id, NULL, 10) == (long) qos->id;
	free((void *) ids);
	return found;
}

static bool anyone_may_use(slurmdb_assoc_rec_t **associations,
			   const slurmdb_qos_rec_t *qos)
{
	for (; *associations; associations++)
		if (may_use(*associations, qos))
			return true;
	return false;
}

static const slurmdb_assoc_rec_t *find_root(slurmdb_assoc_rec_t **associations)
{
	for (; *associations; associations++) {
		const slurmdb_assoc_rec_t *one = *associations;

		if (!(one->user && *one->user) && one->acct &&
		    !strcmp(one->acct, "root"))
			return one;
	}
	return NULL;
}

/* A lone QOS is the default of its association only while it is alone. */
static const char *implied_default(const audit_t *audit,
				   const slurmdb_assoc_rec_t *root)
{
	if (!root || (root->def_qos_id && root->def_qos_id < NO_VAL) ||
	    !root->qos_list || slurm_list_count(root->qos_list) != 1)
		return NULL;
	for (slurmdb_qos_rec_t **qos = audit->accounting->qos; *qos; qos++)
		if (may_use(root, *qos) && strcmp((*qos)->name, "normal") != 0)
			return (*qos)->name;
	return NULL;
}

static void add_name(char **list, const char *name)
{
	text_append(list, "%s%s", *list ? "," : "", name);
}

/* Slurm allows more in a name than is safe in a pasted command. */
static fix_kind_t fix_kind_for(const char *names, const char *more_names)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,";

	if (names[strspn(names, plain)] ||
	    more_names[strspn(more_names, plain)])
		return FIX_IN_WORDS;
	return FIX_SACCTMGR;
}

static void report_missing(audit_t *audit, const char *names)
{
	char *command = text_format("sacctmgr -i add qos %s", names);
	uint32_t grace = audit_new_qos_grace(audit);

	if (grace)
		text_append(&command, " gracetime=%u", grace);
	audit_error(audit, "missing-qos", "slurmdbd has no QOS %s.", names);
	audit_fix(audit, fix_kind_for(names, ""), "%s", command);
	free(command);
}

static void report_unused(audit_t *audit, const slurmdb_assoc_rec_t *root,
			  const char *names)
{
	const char *kept = implied_default(audit, root);
	char *command = text_format(
		"sacctmgr -i modify account where name=root cluster=%s set qos+=%s",
		audit->accounting->cluster, names);

	if (kept && fix_kind_for(kept, "") == FIX_SACCTMGR)
		text_append(&command, " defaultqos=%s", kept);
	audit_error(audit, "qos-not-granted", "Nobody may use the QOS %s.",
		    names);
	audit_fix(audit, fix_kind_for(names, audit->accounting->cluster), "%s",
		  command);
	free(command);
}

/* Those with a QOS list of their own inherit nothing from the root account. */
static void check_defaults(audit_t *audit, slurmdb_assoc_rec_t **associations)
{
	const cluster_t *cluster = audit->cluster;

	for (int i = 0; i < cluster->queue_count; i++) {
		const queue_t *queue = &cluster->queues[i];

		if (!queue_is_managed(queue) ||
		    !(queue->partition->flags & PART_FLAG_DEFAULT))
			continue;

		const char *name = sclass_config_qos(
			cluster->config, queue->policy.default_class, 0);
		const slurmdb_qos_rec_t *qos =
			accounting_qos(audit->accounting, name);
		const char *example = NULL;
		int count = 0;

		for (slurmdb_assoc_rec_t **one = associations; *one; one++)
			if ((*one)->user && !may_use(*one, qos) && !count++)
				example = (*one)->user;
		if (!count)
			continue;
		audit_advice(
			audit, "default-not-granted",
			"%d association%s, first that of %s, may not use %s, the default of the default queue (S3).",
			count, text_plural(count), example, name);
		audit_fix(audit, FIX_IN_WORDS,
			  "sacctmgr modify user %s set qos+=%s", example, name);
	}
}

void audit_classes(audit_t *audit)
{
	slurmdb_assoc_rec_t **associations =
		accounting_associations(audit->accounting);
	const slurmdb_assoc_rec_t *root = find_root(associations);
	char *missing = NULL;
	char *unused = NULL;

	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		const char *name =
			sclass_config_qos(audit->cluster->config, class, 0);
		const slurmdb_qos_rec_t *qos =
			accounting_qos(audit->accounting, name);

		if (!qos)
			add_name(&missing, name);

		/*
		 * A class that anyone has is left as the site granted it. Who
		 * cannot see the root account cannot tell.
		 */
		if (!qos || (root && !anyone_may_use(associations, qos)))
			add_name(&unused, name);
	}
	if (missing)
		report_missing(audit, missing);
	if (unused)
		report_unused(audit, root, unused);
	else
		check_defaults(audit, associations);
	free(missing);
	free(unused);
}
