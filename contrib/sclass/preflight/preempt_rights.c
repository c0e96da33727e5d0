/* Who loses the right to preempt. */
#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/preflight/preflight.h"

static bool is_in_lower_tier(const queue_t *victim, const queue_t *preemptor)
{
	return victim->partition->priority_tier <
		       preemptor->partition->priority_tier &&
	       partitions_overlap(victim, preemptor);
}

bool preflight_is_preemptible_now(const audit_t *audit, const queue_t *now,
				  const char *qos)
{
	const cluster_t *cluster = audit->present;
	const slurmdb_qos_rec_t *victim = audit_qos(audit, qos);

	if (!now)
		return false;
	if (cluster_preempts_by(cluster, "preempt/qos") && victim &&
	    cluster_preempt_mode(cluster, NULL, victim))
		for (slurmdb_qos_rec_t **one = audit->accounting->qos; *one;
		     one++)
			if (qos_lists_victim(*one, victim))
				return true;
	if (cluster_preempts_by(cluster, "preempt/partition_prio") &&
	    cluster_preempt_mode(cluster, now, NULL))
		for (int i = 0; i < cluster->queue_count; i++)
			if (is_in_lower_tier(now, &cluster->queues[i]))
				return true;
	return cluster_preempts_by(cluster, "preempt/sclass") &&
	       sclass_may_preempt(SCLASS_HIGH,
				  cluster_job_class(cluster, now->name, qos),
				  true);
}

/* P1, for jobs with these QOS in these partitions of the proposal. */
static bool will_preempt(const cluster_t *cluster, const queue_t *queue,
			 const char *qos, const queue_t *of_victim,
			 const char *victim)
{
	return sclass_may_preempt(
		cluster_job_class(cluster, queue->name, qos),
		cluster_job_class(cluster, of_victim->name, victim),
		queue == of_victim);
}

/* The partitions where such victims are out of reach; NULL if there is none. */
static char *havens(const cluster_t *cluster, const char *qos,
		    const char *victim, bool *preempts_somewhere)
{
	names_t names = { 0 };

	for (int i = 0; i < cluster->queue_count; i++) {
		const queue_t *of_victim = &cluster->queues[i];
		bool is_haven = false;

		if (!partition_admits(of_victim, victim))
			continue;
		for (int j = 0; j < cluster->queue_count; j++) {
			const queue_t *queue = &cluster->queues[j];

			if (!partitions_overlap(queue, of_victim) ||
			    !partition_admits(queue, qos))
				continue;
			if (will_preempt(cluster, queue, qos, of_victim,
					 victim))
				*preempts_somewhere = true;
			else
				is_haven = true;
		}
		if (is_haven)
			names_add(&names, of_victim->name);
	}
	return names.text;
}

static char *users_of(const audit_t *audit, const slurmdb_qos_rec_t *qos)
{
	names_t users = { .separator = ", " };

	for (int i = 0; i < audit->associations.count; i++) {
		const association_t *one = &audit->associations.all[i];

		if (one->user && cluster_grants(audit->present, one, qos))
			names_take(&users, association_name(one));
	}
	return users.text;
}

static void check_qos(audit_t *audit, const slurmdb_qos_rec_t *qos)
{
	names_t lost = { .separator = "; " };

	for (slurmdb_qos_rec_t **one = audit->accounting->qos; *one; one++) {
		const char *victim = (*one)->name;
		bool preempts = false;

		if (!qos_lists_victim(qos, *one))
			continue;

		char *where =
			havens(audit->cluster, qos->name, victim, &preempts);

		/* A class that no partition offers has no jobs to preempt. */
		if (preempts && where)
			names_take(&lost,
				   text_format("%s in %s", victim, where));
		else if (!preempts &&
			 (where ||
			  !sclass_config_class(audit->cluster->config,
					       victim) ||
			  !sclass_config_class(audit->cluster->config,
					       qos->name)))
			names_add(&lost, victim);
		free(where);
	}

	char *users = lost.text ? users_of(audit, qos) : NULL;

	if (users)
		audit_change(
			audit, "preempt", qos->name,
			"this QOS no longer preempts %s. These users have it: %s.",
			lost.text, users);
	free(users);
	free(lost.text);
}

/* For jobs that name no class, as those of today name none. */
static void check_tier(audit_t *audit, const queue_t *now)
{
	const queue_t *queue = cluster_queue(audit->cluster, now->name);
	names_t lost = { 0 };

	for (int i = 0; queue && i < audit->present->queue_count; i++) {
		const queue_t *lower = &audit->present->queues[i];
		const queue_t *then =
			cluster_queue(audit->cluster, lower->name);

		if (then && is_in_lower_tier(lower, now) &&
		    cluster_preempt_mode(audit->present, lower, NULL) &&
		    !sclass_may_preempt(queue->policy.default_class,
					then->policy.default_class, false))
			names_add(&lost, lower->name);
	}
	if (lost.text)
		audit_change(
			audit, "preempt", now->name,
			"the jobs of this partition no longer preempt those of %s.",
			lost.text);
	free(lost.text);
}

void preflight_preempt_rights(audit_t *audit)
{
	if (cluster_preempts_by(audit->present, "preempt/qos"))
		for (slurmdb_qos_rec_t **qos = audit->accounting->qos; *qos;
		     qos++)
			check_qos(audit, *qos);
	if (cluster_preempts_by(audit->present, "preempt/partition_prio"))
		for (int i = 0; i < audit->present->queue_count; i++)
			check_tier(audit, &audit->present->queues[i]);
}
