/* Partitions as queues, and the class that a job has in one. */
#ifndef CONTROLLER_QUEUES_H
#define CONTROLLER_QUEUES_H

#include "plugin/controller/compat.h"
#include "sclass/queue.h"

/* All of these need a read lock on partitions, and take constant time. */

/* The settings in force. Do not keep the pointer across a lock release. */
const sclass_config_t *queues_config(void);

sclass_queue_t queue_of(const part_record_t *part);

/* SCLASS_NO_CLASS if sclass does not manage the job in that partition. */
sclass_class_t class_in(const job_record_t *job, const part_record_t *part);

#endif
