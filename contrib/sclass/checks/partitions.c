/* Who may do what in a partition, of a cluster with sclass or without. */
#include "contrib/sclass/checks/partitions.h"

#include <string.h>

static bool names_some(const char *list)
{
	return list && *list && strcasecmp(list, "ALL") != 0;
}

bool cluster_is_stock(const cluster_t *cluster)
{
	return !cluster->conf || !cluster->conf->select_type ||
	       !strstr(cluster->conf->select_type, "sclass");
}

bool partition_admits(const queue_t *queue, const char *qos)
{
	const partition_info_t *partition = queue->partition;

	if (names_some(partition->allow_qos))
		return sclass_allow_qos_has(partition->allow_qos, qos);
	return !sclass_allow_qos_has(partition->deny_qos, qos);
}

static bool has_classes(const cluster_t *cluster, const queue_t *queue)
{
	return !cluster_is_stock(cluster) &&
	       queue->policy.kind != SCLASS_KIND_UNMANAGED;
}

bool partition_offers(const cluster_t *cluster, const queue_t *queue,
		      const char *qos)
{
	return partition_admits(queue, qos) &&
	       (!has_classes(cluster, queue) ||
		sclass_queue_job_class(
			&queue->policy,
			sclass_config_class(cluster->config, qos)));
}

static bool lists_account(const char *list, const association_t *association)
{
	for (; association; association = association->parent) {
		if (sclass_allow_qos_has(list, association->record->acct))
			return true;
		if (!COMPAT_PARTITIONS_TAKE_SUBACCOUNTS)
			break;
	}
	return false;
}

bool partition_serves(const queue_t *queue, const association_t *association)
{
	const partition_info_t *partition = queue->partition;
	const char *only = association->record->partition;

	if (only && *only && strcasecmp(only, queue->name) != 0)
		return false;
	if (names_some(partition->allow_accounts))
		return lists_account(partition->allow_accounts, association);
	return !lists_account(partition->deny_accounts, association);
}

bool cluster_grants(const cluster_t *cluster, const association_t *association,
		    const slurmdb_qos_rec_t *qos)
{
	return !(cluster->conf->accounting_storage_enforce &
		 COMPAT_ENFORCE_QOS) ||
	       association_may_use(association, qos);
}

bool partition_has_default(const audit_t *audit, const cluster_t *cluster,
			   const queue_t *queue,
			   const association_t *association)
{
	const slurmdb_qos_rec_t *qos = association->default_qos;
	sclass_class_t class = queue->policy.default_class;
	const char *name;

	if (qos && partition_offers(cluster, queue, qos->name) &&
	    cluster_grants(cluster, association, qos))
		return true;
	for (int i = 0; has_classes(cluster, queue) &&
			(name = sclass_config_qos(cluster->config, class, i));
	     i++)
		if ((qos = audit_qos(audit, name)) &&
		    partition_admits(queue, name) &&
		    cluster_grants(cluster, association, qos))
			return true;
	return false;
}

bool partitions_overlap(const queue_t *a, const queue_t *b)
{
	return node_ranges_overlap(a->partition->node_inx,
				   b->partition->node_inx);
}

bool qos_lists_victim(const slurmdb_qos_rec_t *preemptor,
		      const slurmdb_qos_rec_t *victim)
{
	return victim && preemptor->preempt_bitstr &&
	       victim->id < slurm_bit_size(preemptor->preempt_bitstr) &&
	       slurm_bit_test(preemptor->preempt_bitstr, victim->id);
}

bool cluster_preempts_by(const cluster_t *cluster, const char *type)
{
	return cluster->conf && cluster->conf->preempt_type &&
	       !strcmp(cluster->conf->preempt_type, type);
}
