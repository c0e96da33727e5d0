/* Partitions as queues, and the class that a job has in one. */
#ifndef CONTROLLER_QUEUES_H
#define CONTROLLER_QUEUES_H

#include "plugin/controller/compat/compat.h"
#include "sclass/queue.h"

/* A managed partition. It lasts until queues_rebuild(). */
typedef struct {
	char *name;
	int index; /* its own until queues_renumber(), even if it goes away */
	sclass_queue_t policy;
	const sclass_quota_t *quotas[SCLASS_CLASS_COUNT]; /* or NULL */
} queue_t;

/* These three need the job write lock, once slurmctld serves requests. */
void queues_set_config(sclass_config_t *config);
void queues_rebuild(void);
void queues_renumber(void);

/* The rest need a read lock on jobs and partitions. */

/* The settings in force. Do not keep the pointer across a lock release. */
const sclass_config_t *queues_config(void);

sclass_queue_t queue_of(const part_record_t *part);

/* SCLASS_NO_CLASS if sclass does not manage the job in that partition. */
sclass_class_t class_in(const job_record_t *job, const part_record_t *part);

/* How many indexes have been given out. */
int queue_count(void);

/* NULL if that one is no longer managed, and for -1. */
const queue_t *queue_at(int index);

/* Also of one that is no longer managed. */
const char *queue_name_at(int index);

/* -1 unless the partition is managed. */
int queue_index(const part_record_t *part);

/* NULL unless the partition is managed. `part` may be NULL. */
const queue_t *queue_find(const part_record_t *part);

/* The next managed queue in a list with commas, which it advances, or NULL. */
const queue_t *queue_next_in(const char **names);

/* NULL for NULL. */
part_record_t *queue_part(const queue_t *queue);

/* As class_in(). `queue` may be NULL. */
sclass_class_t queue_job_class(const queue_t *queue, const job_record_t *job);

/* All limits on the job there, or NULL. `queue` may be NULL. */
const sclass_quota_t *queue_job_quota(const queue_t *queue,
				      const job_record_t *job);

#endif
