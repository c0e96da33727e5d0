/* Findings in the queues and in their QOS. */
#include "contrib/sclass/checks/audit.h"

static const char *mode_name(uint16_t mode)
{
	return mode == PREEMPT_MODE_OFF ? "OFF" : "SUSPEND";
}

static void check_preempt_mode(audit_t *audit, const queue_t *queue)
{
	uint16_t mode = cluster_preempt_mode(audit->cluster, queue, NULL);
	bool only_high = queue->policy.classes == 1U << SCLASS_HIGH;

	/* A mode that it merely inherits is reported for the cluster. */
	if (preempt_mode_frees_gpus(mode) || only_high ||
	    mode == cluster_preempt_mode(audit->cluster, NULL, NULL))
		return;
	audit_error(
		audit, "queue-preempt-mode",
		"Queue %s has PreemptMode=%s, so its jobs never give up their GPUs (P1).",
		queue->name, mode_name(mode));
	audit_fix(audit, FIX_IN_WORDS,
		  "Take PreemptMode out of PartitionName=%s.", queue->name);
}

static void check_sharing(audit_t *audit, const queue_t *queue)
{
	uint16_t sharing = queue->partition->max_share;
	bool forced = sharing & SHARED_FORCE;

	if (sharing == NO_VAL16 || (sharing & ~SHARED_FORCE) <= 1)
		return;
	(forced ? audit_error : audit_advice)(
		audit, "oversubscribe",
		"Queue %s has OverSubscribe=%s, so a job can share cores with lower classes instead of preempting them (P1, T2).",
		queue->name, forced ? "FORCE" : "YES");
	audit_fix(audit, FIX_IN_WORDS,
		  "Set OverSubscribe=NO on PartitionName=%s.", queue->name);
}

static void check_tier(audit_t *audit, const queue_t *queue)
{
	const partition_info_t *ours = queue->partition;

	for (int i = 0; i < audit->cluster->queue_count; i++) {
		const queue_t *other = &audit->cluster->queues[i];
		const partition_info_t *theirs = other->partition;

		if (!queue_is_managed(other) ||
		    other->policy.kind < queue->policy.kind ||
		    theirs->priority_tier >= ours->priority_tier ||
		    !node_ranges_overlap(ours->node_inx, theirs->node_inx))
			continue;
		audit_advice(
			audit, "priority-tier",
			"Queue %s has a higher PriorityTier than %s on the same nodes. Classes come first; a tier only overrides Slurm's priority within a class (O6).",
			queue->name, other->name);
		audit_fix(audit, FIX_IN_WORDS,
			  "Give both partitions the same PriorityTier.");
		return;
	}
}

static void check_queue(audit_t *audit, const queue_t *queue)
{
	if (!queue_is_managed(queue))
		return;
	if (queue->policy.kind != SCLASS_KIND_BASE &&
	    queue->partition->flags & PART_FLAG_DEFAULT) {
		audit_advice(
			audit, "shared-default",
			"The default partition, %s, is not a base queue, so a plain sbatch only borrows GPUs (S3).",
			queue->name);
		audit_fix(audit, FIX_IN_WORDS,
			  "Move Default=YES to a base queue.");
	}
	check_preempt_mode(audit, queue);
	check_sharing(audit, queue);
	check_tier(audit, queue);
}

static void check_class_qos(audit_t *audit, sclass_class_t class,
			    const char *name)
{
	const slurmdb_qos_rec_t *qos = audit_qos(audit, name);

	if (!qos) {
		/* audit_classes() reports the one that is assigned. */
		if (!audit->accounting ||
		    name == sclass_config_qos(audit->cluster->config, class, 0))
			return;
		audit_advice(
			audit, "missing-qos",
			"sclass.conf names the QOS %s, and slurmdbd has none.",
			name);
		audit_fix(audit, FIX_IN_WORDS,
			  "Correct the name, or add that QOS.");
		return;
	}

	uint16_t mode = cluster_preempt_mode(audit->cluster, NULL, qos);

	if (class != SCLASS_HIGH && !preempt_mode_frees_gpus(mode) &&
	    mode != cluster_preempt_mode(audit->cluster, NULL, NULL)) {
		audit_error(
			audit, "qos-preempt-mode",
			"The QOS %s has PreemptMode=%s, so its jobs never give up their GPUs (P1).",
			name, mode_name(mode));
		audit_fix(audit, FIX_IN_WORDS,
			  "sacctmgr modify qos %s set preemptmode=cluster",
			  name);
	}
}

void audit_queues(audit_t *audit)
{
	const cluster_t *cluster = audit->cluster;
	const char *name;

	if (!cluster_has_classes(cluster)) {
		audit_advice(
			audit, "no-queue",
			"No partition's AllowQos names a class, so sclass manages nothing (Q2).");
		audit_fix(audit, FIX_IN_WORDS,
			  "Add AllowQos=high,medium,low to a partition.");
	}
	for (int i = 0; i < cluster->queue_count; i++)
		check_queue(audit, &cluster->queues[i]);
	audit_layout(audit);
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		for (int i = 0;
		     (name = sclass_config_qos(cluster->config, class, i)); i++)
			check_class_qos(audit, class, name);
	audit_grace_signal(audit);
}
