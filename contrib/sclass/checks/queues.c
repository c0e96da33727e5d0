/* Findings in the partitions, in their QOS and in the quotas. */
#include <string.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/output/text.h"

static const slurmdb_qos_rec_t *find_qos(const audit_t *audit, const char *name)
{
	return audit->accounting ? accounting_qos(audit->accounting, name) :
				   NULL;
}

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

/* Slurm tests these limits before it looks for victims. */
static void check_group_limits(audit_t *audit, const queue_t *queue)
{
	const slurmdb_qos_rec_t *qos =
		find_qos(audit, queue->partition->qos_char);

	if (!qos || !(audit->cluster->conf->accounting_storage_enforce &
		      COMPAT_ENFORCE_LIMITS))
		return;

	char *limits = accounting_tres_text(audit->accounting, qos->grp_tres);
	int64_t gpus = gpus_in_tres(limits, NULL);

	if (gpus) {
		audit_error(
			audit, "partition-limit",
			"Queue %s has GrpTRES=%s through its QOS %s. Once that is full, no job preempts to get under it (A2).",
			queue->name, limits, qos->name);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Put 'Queue=%s GPUs=%lld' in sclass.conf, and clear the GPUs from that GrpTRES with a value of -1.",
			queue->name, (long long) gpus);
	} else if (*limits || qos->grp_jobs < NO_VAL) {
		audit_advice(
			audit, "partition-limit",
			"Queue %s has GrpTRES or GrpJobs through its QOS %s. Once that is full, no job preempts to get under it (P2).",
			queue->name, qos->name);
		audit_fix(audit, FIX_IN_WORDS,
			  "Limit the queue by a GPU quota in sclass.conf.");
	}
	free(limits);
}

static void check_allowed_qos(audit_t *audit, const queue_t *queue)
{
	for (const char *at = queue->partition->allow_qos; at;
	     at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));

		if (*name &&
		    !sclass_config_class(audit->cluster->config, name)) {
			audit_advice(
				audit, "qos-without-class",
				"Queue %s allows the QOS %s, which stands for no class (Q1).",
				queue->name, name);
			audit_fix(
				audit, FIX_IN_WORDS,
				"Take it out of AllowQos once its jobs are gone, or name it on a Class= line of sclass.conf.");
		}
		free(name);
	}
}

static void check_queue(audit_t *audit, const queue_t *queue)
{
	if (queue->policy.kind == SCLASS_KIND_MIXED) {
		audit_error(
			audit, "mixed-kinds",
			"Queue %s mixes kinds of classes (AllowQos=%s), so it refuses new jobs (Q3).",
			queue->name, queue->partition->allow_qos);
		audit_fix(
			audit, FIX_IN_WORDS,
			"List only high,medium,low, or shared-medium,shared-low, or shared-cluster.");
	}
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
	check_group_limits(audit, queue);
	check_allowed_qos(audit, queue);
}

static bool has_gpu_type(const queue_t *queue, const node_info_msg_t *nodes,
			 const char *type)
{
	const int32_t *ranges = queue->partition->node_inx;

	for (int node = -1; (node = node_ranges_next(&ranges, node)) >= 0;)
		if ((uint32_t) node < nodes->record_count &&
		    gpus_in_gres(nodes->node_array[node].gres, type))
			return true;
	return false;
}

static void check_quota(audit_t *audit, const char *name,
			const node_info_msg_t *nodes)
{
	const queue_t *queue = cluster_queue(audit->cluster, name);
	const sclass_quota_t *quota =
		sclass_config_quota(audit->cluster->config, name);

	if (!queue || queue->policy.kind == SCLASS_KIND_UNMANAGED) {
		audit_error(
			audit, "quota-unused",
			"sclass.conf has a quota for %s, which is no partition with classes (A1).",
			name);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Correct the name, or give the partition an AllowQos.");
		return;
	}
	for (int i = 0; nodes && quota && i < quota->count; i++) {
		const char *type = quota->limits[i].type;

		if (!type || has_gpu_type(queue, nodes, type))
			continue;
		audit_advice(
			audit, "quota-gpu-type",
			"The quota of %s limits %s GPUs, and its nodes have none (A1).",
			name, type);
		audit_fix(audit, FIX_IN_WORDS,
			  "Use a type that 'sinfo -p %s -o %%G' shows.", name);
	}
}

static void check_class_qos(audit_t *audit, sclass_class_t class,
			    const char *name)
{
	const slurmdb_qos_rec_t *qos = find_qos(audit, name);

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
	node_info_msg_t *nodes = api_nodes();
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
	for (int i = 0; (name = sclass_config_queue(cluster->config, i)); i++)
		check_quota(audit, name, nodes);
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		for (int i = 0;
		     (name = sclass_config_qos(cluster->config, class, i)); i++)
			check_class_qos(audit, class, name);
	audit_grace_signal(audit);
	slurm_free_node_info_msg(nodes);
}
