/* Giving every user new QOS, without widening what any of them may do. */
#include <string.h>

#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/checks/qos_limits.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"

static bool is_unset_in(const limit_t *limit, const void *qos)
{
	return !limit_is_set(limit, qos);
}

static bool is_looser_in(const limit_t *limit, const void *qos)
{
	return limit_restricts(limit) && limit_is_set(limit, qos) &&
	       !limit_is_kept(limit, qos);
}

static bool is_lifted_by(const limit_t *limit, const void *qos)
{
	return limit_restricts(limit) && !limit_is_kept(limit, qos);
}

/* `qos` is that of `names`, or NULL if they are new. */
static void carry_limits(audit_t *audit, const slurmdb_qos_rec_t *usual,
			 const char *names, const slurmdb_qos_rec_t *qos)
{
	char *limits = limits_text(usual, audit->accounting, is_unset_in, qos);

	if (!limits)
		return;
	audit_error(
		audit, "limits-to-carry",
		"The limits of the QOS %s must be carried over to %s, or a class would lift them.",
		usual->name, names);
	audit_fix_sacctmgr(audit, "modify qos where name=%s set %s", names,
			   limits);
	free(limits);
}

/* What an admin has set is not changed, and so cannot be given to all. */
static bool is_held_back(audit_t *audit, const slurmdb_qos_rec_t *usual,
			 const slurmdb_qos_rec_t *qos)
{
	char *limits = limits_text(usual, audit->accounting, is_looser_in, qos);

	if (!limits)
		return false;
	audit_error(
		audit, "qos-not-granted",
		"Nobody may use the QOS %s, and it allows more than %s, which has %s.",
		qos->name, usual->name, limits);
	audit_fix(
		audit, FIX_IN_WORDS,
		"Grant it to those who should have that: sacctmgr modify account NAME set qos+=%s",
		qos->name);
	free(limits);
	return true;
}

static bool opens_partition(audit_t *audit, const slurmdb_qos_rec_t *usual,
			    const queue_t *queue, const char *names)
{
	bool opens = false;

	for (const char *at = names; at; at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));

		opens |= partition_admits(queue, name) &&
			 !sclass_allow_qos_has(queue->partition->allow_qos,
					       name);
		free(name);
	}
	if (!opens || partition_admits(queue, usual->name))
		return false;
	audit_error(
		audit, "partition-opened",
		"Partition %s denies the QOS %s, and would admit everyone with %s. So those are not granted yet.",
		queue->name, usual->name, names);
	audit_fix(
		audit, FIX_IN_WORDS,
		"Once they exist, add them to its DenyQos, reconfigure, and run 'sclass setup --apply' again.");
	return true;
}

/* Under preempt/qos, a job could otherwise escape by naming a class. */
static void keep_preemptible(audit_t *audit, const slurmdb_qos_rec_t *usual,
			     const slurmdb_qos_rec_t *preemptor,
			     const char *names)
{
	names_t immune = { 0 };

	for (const char *at = names; at; at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));

		if (!qos_lists_victim(preemptor, audit_qos(audit, name)))
			names_add(&immune, name);
		free(name);
	}
	if (immune.text) {
		audit_error(
			audit, "limits-to-carry",
			"The QOS %s preempts %s, and until the switch must also preempt %s.",
			preemptor->name, usual->name, immune.text);
		audit_fix_sacctmgr(audit,
				   "modify qos where name=%s set preempt+=%s",
				   preemptor->name, immune.text);
	}
	free(immune.text);
}

/* There the limit is counted for all classes together, or is another one. */
static bool is_set_by_a_partition(const audit_t *audit, const limit_t *limit)
{
	for (int i = 0; i < audit->cluster->queue_count; i++) {
		const queue_t *queue = &audit->cluster->queues[i];

		if (limit_is_set(limit,
				 audit_qos(audit, queue->partition->qos_char)))
			return true;
	}
	return false;
}

/*
 * Slurm counts a limit for each QOS apart. For a user who has had only this
 * one, the same limit on the association keeps the sum and takes nothing away.
 */
static void cap_sum(audit_t *audit, const slurmdb_qos_rec_t *usual,
		    const limit_t *limit)
{
	names_t ids = { 0 };

	for (int i = 0; i < audit->associations.count; i++) {
		const association_t *one = &audit->associations.all[i];

		if (one->user && one->qos[0] == usual && !one->qos[1] &&
		    !limit_is_kept_by_association(limit, one->record))
			names_take(&ids, text_format("%u", one->record->id));
	}
	if (!ids.text)
		return;

	char *setting = limit_association_text(limit, audit->accounting);

	audit_error(
		audit, "limits-to-carry",
		"Slurm counts a user's limit in each QOS apart. So that classes do not add up to more than %s allows, the associations of its users need %s.",
		usual->name, setting);
	audit_fix_sacctmgr(audit, "modify user where cluster=%s id=%s set %s",
			   audit->accounting->cluster, ids.text, setting);
	free(setting);
	free(ids.text);
}

static void cap_sums(audit_t *audit, const slurmdb_qos_rec_t *usual)
{
	limit_t *limits = limits_of(usual);

	/* Those are percentages, which an association cannot have. */
	for (const limit_t *limit = limits;
	     limit->key && !(usual->flags & COMPAT_QOS_FLAG_RELATIVE); limit++)
		if (limit_suits_association(limit) &&
		    !is_set_by_a_partition(audit, limit))
			cap_sum(audit, usual, limit);
	free(limits);
}

char *audit_before_grant(audit_t *audit, const char *names, const char *missing)
{
	const slurmdb_qos_rec_t *usual =
		associations_usual_qos(&audit->associations);
	names_t granted = { 0 };
	bool opens = false;

	if (!usual)
		return must(strdup(names));
	if (missing)
		carry_limits(audit, usual, missing, NULL);
	for (const char *at = names; at; at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));
		const slurmdb_qos_rec_t *qos = audit_qos(audit, name);

		if (qos)
			carry_limits(audit, usual, name, qos);
		if (!qos || !is_held_back(audit, usual, qos))
			names_add(&granted, name);
		free(name);
	}
	for (int i = 0; i < audit->cluster->queue_count; i++)
		opens |= opens_partition(
			audit, usual, &audit->cluster->queues[i], granted.text);
	if (opens || !granted.text) {
		free(granted.text);
		return NULL;
	}
	for (slurmdb_qos_rec_t **qos = audit->accounting->qos;
	     *qos && cluster_preempts_by(audit->cluster, "preempt/qos"); qos++)
		if (qos_lists_victim(*qos, usual) &&
		    !sclass_allow_qos_has(granted.text, (*qos)->name))
			keep_preemptible(audit, usual, *qos, granted.text);
	cap_sums(audit, usual);
	return granted.text;
}

/* Whether each QOS that it has is stricter than `usual` in some way. */
static bool would_gain(const audit_t *audit, const association_t *association,
		       const slurmdb_qos_rec_t *usual)
{
	bool gains = true;

	for (const slurmdb_qos_rec_t **qos = association->qos; *qos && gains;
	     qos++) {
		char *lifted = limits_text(*qos, audit->accounting,
					   is_lifted_by, usual);

		gains = lifted;
		free(lifted);
	}
	return gains;
}

void audit_after_grant(audit_t *audit, const char *names)
{
	const slurmdb_qos_rec_t *usual =
		associations_usual_qos(&audit->associations);

	for (int i = 0; usual && i < audit->associations.count; i++) {
		const association_t *one = &audit->associations.all[i];

		if (!one->drops_inherited_qos || !would_gain(audit, one, usual))
			continue;

		char *name = association_name(one);

		audit_error(
			audit, "limits-to-carry",
			"With stricter limits than those of %s, %s must not inherit the classes.",
			usual->name, name);
		audit_fix_sacctmgr(
			audit, "modify %s where cluster=%s id=%u set qos-=%s",
			one->user ? "user" : "account",
			audit->accounting->cluster, one->record->id, names);
		free(name);
	}
}
