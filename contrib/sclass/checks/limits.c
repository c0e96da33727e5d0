/* Findings in limits: those that a user gets around by naming a class. */
#include <string.h>

#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/checks/qos_limits.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"

typedef struct {
	const audit_t *audit;
	const slurmdb_qos_rec_t *usual; /* the default of some users */
	const slurmdb_qos_rec_t *qos; /* of a class */
	const queue_t *queue;
} case_t;

static const slurmdb_qos_rec_t *qos_of(const audit_t *audit,
				       const queue_t *queue)
{
	return audit_qos(audit, queue->partition->qos_char);
}

/* Whether a user whose default is `usual` may use `qos`. */
static bool is_alternative(const audit_t *audit, const slurmdb_qos_rec_t *usual,
			   const slurmdb_qos_rec_t *qos)
{
	if (qos == usual ||
	    !sclass_config_class(audit->cluster->config, qos->name))
		return false;
	for (int i = 0; i < audit->associations.count; i++) {
		const association_t *one = &audit->associations.all[i];

		if (one->user && one->default_qos == usual &&
		    association_may_use(one, qos))
			return true;
	}
	return false;
}

/* Another value is the site's choice; none at all is likely an oversight. */
static bool is_lifted(const limit_t *limit, const void *arg)
{
	const case_t *it = arg;
	const cluster_t *cluster = it->audit->cluster;

	if (!limit_restricts(limit) || limit_is_set(limit, it->qos))
		return false;
	for (int i = 0; i < cluster->queue_count; i++)
		if (partition_admits(&cluster->queues[i], it->qos->name) &&
		    !limit_is_set(limit,
				  qos_of(it->audit, &cluster->queues[i])))
			return true;
	return false;
}

static void report_lifted(audit_t *audit, const slurmdb_qos_rec_t *usual,
			  names_t *names, char *limits)
{
	if (limits) {
		audit_advice(
			audit, "limit-lifted",
			"Users of the QOS %s may also use %s, where its limits do not apply: %s.",
			usual->name, names->text, limits);
		audit_fix_sacctmgr(audit, "modify qos where name=%s set %s",
				   names->text, limits);
	}
	free(limits);
	free(names->text);
	*names = (names_t){ 0 };
}

/* One finding for each run of QOS that lack the same limits. */
static void check_lifted(audit_t *audit, const slurmdb_qos_rec_t *usual,
			 const slurmdb_qos_rec_t **alternatives)
{
	names_t names = { 0 };
	char *last = NULL;

	for (; *alternatives; alternatives++) {
		case_t it = { audit, usual, *alternatives, NULL };
		char *limits =
			limits_text(usual, audit->accounting, is_lifted, &it);

		if (!limits)
			continue;
		if (last && strcmp(limits, last) != 0)
			report_lifted(audit, usual, &names, last);
		else
			free(last);
		last = limits;
		names_add(&names, it.qos->name);
	}
	report_lifted(audit, usual, &names, last);
}

static bool is_capped_for_all(const case_t *it, const limit_t *limit)
{
	for (int i = 0; i < it->audit->associations.count; i++) {
		const association_t *one = &it->audit->associations.all[i];

		if (one->user && one->default_qos == it->usual &&
		    association_may_use(one, it->qos) &&
		    !limit_is_kept_by_association(limit, one->record))
			return false;
	}
	return true;
}

static bool adds_up(const limit_t *limit, const void *arg)
{
	const case_t *it = arg;

	return limit_is_on_sum(limit) && limit_is_kept(limit, it->qos) &&
	       !limit_is_set(limit, qos_of(it->audit, it->queue)) &&
	       !is_capped_for_all(it, limit);
}

static void check_sums(audit_t *audit, const slurmdb_qos_rec_t *usual,
		       const slurmdb_qos_rec_t **alternatives)
{
	names_t partitions = { 0 };
	char *example = NULL;

	for (int i = 0; i < audit->cluster->queue_count; i++) {
		case_t it = { audit, usual, NULL, &audit->cluster->queues[i] };
		char *limits = NULL;

		for (int j = 0; !limits && (it.qos = alternatives[j]); j++)
			if (partition_admits(it.queue, it.qos->name))
				limits = limits_text(usual, audit->accounting,
						     adds_up, &it);
		if (!limits)
			continue;
		names_add(&partitions, it.queue->name);
		free(example);
		example = limits;
	}
	if (!example)
		return;
	audit_advice(
		audit, "limit-per-class",
		"Slurm counts %s in each QOS apart, so in %s jobs of several classes can add up to more than %s allows.",
		example, partitions.text, usual->name);
	audit_fix(
		audit, FIX_IN_WORDS,
		"Put QOS=%s on those partitions in slurm.conf: a partition's QOS counts all of its jobs together.",
		usual->name);
	free(example);
	free(partitions.text);
}

static void check_usual_qos(audit_t *audit, const slurmdb_qos_rec_t *usual)
{
	slurmdb_qos_rec_t **all = audit->accounting->qos;
	int count = 0;

	while (all[count])
		count++;

	const slurmdb_qos_rec_t **alternatives =
		must_allocate(count + 1, sizeof(slurmdb_qos_rec_t *));

	for (count = 0; *all; all++)
		if (is_alternative(audit, usual, *all))
			alternatives[count++] = *all;
	/* Classes may well differ in their limits. */
	if (!sclass_config_class(audit->cluster->config, usual->name))
		check_lifted(audit, usual, alternatives);
	check_sums(audit, usual, alternatives);
	free((void *) alternatives);
}

void audit_limits(audit_t *audit)
{
	if (!(audit->cluster->conf->accounting_storage_enforce &
	      COMPAT_ENFORCE_LIMITS))
		return;
	for (slurmdb_qos_rec_t **qos = audit->accounting->qos; *qos; qos++)
		check_usual_qos(audit, *qos);
}
