/* The settings of sclass.conf (Q4). */
#ifndef SCLASS_CONFIG_H
#define SCLASS_CONFIG_H

#include <stdint.h>

#include "sclass/class.h"
#include "sclass/error.h"

#define SCLASS_MAX_QUOTA_LIMITS 8
#define SCLASS_MAX_NAME                                                        \
	255 /* bytes in the name of a queue, QOS or GPU type                   \
	     */

/* A queue holds at most `gpus` GPUs of `type`; of all types if it is NULL. */
typedef struct {
	char *type;
	uint32_t gpus;
} sclass_quota_limit_t;

/* Every limit applies. A type that no limit covers is not limited. */
typedef struct {
	int count;
	sclass_quota_limit_t limits[SCLASS_MAX_QUOTA_LIMITS];
} sclass_quota_t;

typedef struct sclass_config sclass_config_t;

/*
 * Read the file and those that it includes. A missing `path`, or NULL, gives
 * the defaults. Returns NULL on an error, which names file, line, key and
 * value.
 */
sclass_config_t *sclass_config_read(const char *path, sclass_error_t *err);
void sclass_config_destroy(sclass_config_t *config);

/* The settings as the text of one file that reads back the same. Free it. */
char *sclass_config_format(const sclass_config_t *config);

/* The class that a QOS stands for, in any letter case, or SCLASS_NO_CLASS. */
sclass_class_t sclass_config_class(const sclass_config_t *config,
				   const char *qos);

/* The QOS names of a class, from 0, the one assigned; NULL past the last. */
const char *sclass_config_qos(const sclass_config_t *config,
			      sclass_class_t class, int index);

/* NULL if the queue has no quota. */
const sclass_quota_t *sclass_config_quota(const sclass_config_t *config,
					  const char *queue);

/* The queues that have a quota, from 0; NULL past the last. */
const char *sclass_config_queue(const sclass_config_t *config, int index);

/* Seconds (V2). */
uint32_t sclass_config_restart_cost(const sclass_config_t *config);

#endif
