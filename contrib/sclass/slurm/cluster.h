/* The cluster's settings and queues, as the controller has them now. */
#ifndef SCLASS_CLUSTER_H
#define SCLASS_CLUSTER_H

#include "contrib/sclass/slurm/compat.h"
#include "contrib/sclass/slurm/status.h"
#include "sclass/config.h"
#include "sclass/queue.h"

typedef struct {
	const char *name;
	const partition_info_t *partition;
	sclass_queue_t policy;
	const sclass_pause_t *pause; /* C1, or NULL */
} queue_t;

typedef struct {
	slurm_conf_t *conf;
	char *folder; /* of slurm.conf and sclass.conf on this host */
	sclass_config_t *config; /* the defaults, if `config_error` has text */
	sclass_error_t config_error;
	controller_status_t status;

	partition_info_msg_t *partitions; /* NULL under PrivateData */
	queue_t *queues;
	int queue_count;
} cluster_t;

/*
 * Three RPCs, or an exit. `config` has the settings in force, and a warning
 * says if sclass.conf differs. Where sclass does not run, it has the file.
 */
void cluster_load(cluster_t *cluster);

/*
 * `config` has this host's file, and there is no warning. If the controller is
 * down, only that is read.
 */
bool cluster_try_load(cluster_t *cluster);

/* After that: warns if the file is good, but is not what is in force. */
void cluster_warn_unless_in_force(const cluster_t *cluster);

/* Only sclass.conf. */
void cluster_load_offline(cluster_t *cluster);

/*
 * As the file at `slurm_conf`, which was read into the other two, would make
 * it. Set those to NULL before the cluster is destroyed.
 */
void cluster_load_proposed(cluster_t *cluster, const char *slurm_conf,
			   slurm_conf_t *conf,
			   partition_info_msg_t *partitions);

void cluster_destroy(cluster_t *cluster);

/* Whether any partition's AllowQos names a class. */
bool cluster_has_classes(const cluster_t *cluster);

/* Exits if PrivateData hides the queues. */
void cluster_need_queues(const cluster_t *cluster);

/* Exits unless each name of the list, which may be NULL, is a queue. */
void cluster_need_named_queues(const cluster_t *cluster, const char *list);

/* The first queue of a list with commas, or NULL. */
const queue_t *cluster_queue(const cluster_t *cluster, const char *list);

/* The class of a job. Where its queue is not known, its QOS alone decides. */
sclass_class_t cluster_job_class(const cluster_t *cluster, const char *queues,
				 const char *qos);

/* NULL if it has none. */
const sclass_quota_t *cluster_quota(const cluster_t *cluster,
				    const queue_t *queue);

/* Whether PrivateData may hide other users' jobs from this one. */
bool cluster_hides_jobs(const cluster_t *cluster);

bool queue_is_managed(const queue_t *queue);

/* Whether a listing shows it, given --all and the list after --partition. */
bool queue_is_shown(const queue_t *queue, bool all, const char *wanted);

/* P4: the QOS decides, else the queue, else the cluster. Either may be NULL. */
uint16_t cluster_preempt_mode(const cluster_t *cluster, const queue_t *queue,
			      const slurmdb_qos_rec_t *qos);
uint32_t queue_grace_time(const queue_t *queue, const slurmdb_qos_rec_t *qos);

/* Jobs of any other mode are never victims. */
bool preempt_mode_frees_gpus(uint16_t mode);

/* Slurm gives nodes as pairs of first and last index, ended by -1. */
bool node_ranges_overlap(const int32_t *a, const int32_t *b);

/* The index after `node` in the ranges at `*ranges`, or -1. Start from -1. */
int node_ranges_next(const int32_t **ranges, int node);

#endif
