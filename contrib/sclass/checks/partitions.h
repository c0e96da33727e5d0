/* Who may do what in a partition, of a cluster with sclass or without. */
#ifndef SCLASS_PARTITIONS_H
#define SCLASS_PARTITIONS_H

#include "contrib/sclass/checks/audit.h"

/* Whether it is so far only installed, or not even that. */
bool cluster_is_stock(const cluster_t *cluster);

/* Whether its AllowQos and DenyQos let a job with this QOS start. */
bool partition_admits(const queue_t *queue, const char *qos);

/* Whether a new job can have it there: in a queue, only that of a class. */
bool partition_offers(const cluster_t *cluster, const queue_t *queue,
		      const char *qos);

/* Whether the association is one for this partition, and has its account. */
bool partition_serves(const queue_t *queue, const association_t *association);

/* Whether the association may use the QOS, or the cluster does not care. */
bool cluster_grants(const cluster_t *cluster, const association_t *association,
		    const slurmdb_qos_rec_t *qos);

/* S3: whether a job that names no class or QOS is taken. */
bool partition_has_default(const audit_t *audit, const cluster_t *cluster,
			   const queue_t *queue,
			   const association_t *association);

bool partitions_overlap(const queue_t *a, const queue_t *b);

/* Whether the Preempt list of `preemptor` has `victim`, which may be NULL. */
bool qos_lists_victim(const slurmdb_qos_rec_t *preemptor,
		      const slurmdb_qos_rec_t *victim);

/* Whether its PreemptType is this one, such as "preempt/qos". */
bool cluster_preempts_by(const cluster_t *cluster, const char *type);

#endif
