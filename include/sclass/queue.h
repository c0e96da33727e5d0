/* What a partition's AllowQos makes of it (Q1-Q3). */
#ifndef SCLASS_QUEUE_H
#define SCLASS_QUEUE_H

#include "sclass/class.h"
#include "sclass/config.h"

typedef struct {
	sclass_kind_t kind;
	unsigned classes; /* bit N: the class of rank N is listed */
	sclass_class_t default_class; /* none if unmanaged or mixed */
} sclass_queue_t;

/* `allow_qos` is a list with commas, "ALL" or NULL. */
sclass_queue_t sclass_queue_from_allow_qos(const sclass_config_t *config,
					   const char *allow_qos);

/* Whether the list names this QOS; "ALL" names none. */
bool sclass_allow_qos_has(const char *allow_qos, const char *qos);

/* `classes` is as in sclass_queue_t. */
sclass_queue_t sclass_queue_from_classes(unsigned classes);

bool sclass_queue_lists(const sclass_queue_t *queue, sclass_class_t class);

/*
 * The class of a job whose QOS stands for `of_qos`: none in an unmanaged or
 * mixed queue, and none if the QOS is no class of the queue's kind, as with
 * a job from before the queue was managed.
 */
sclass_class_t sclass_queue_job_class(const sclass_queue_t *queue,
				      sclass_class_t of_qos);

#endif
