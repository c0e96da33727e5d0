/* The settings of sclass.conf (Q4). */
#ifndef SCLASS_CONFIG_H
#define SCLASS_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "sclass/class.h"
#include "sclass/error.h"

/* The most that apply to one job, from all lines together. */
#define SCLASS_MAX_QUOTA_LIMITS 16

/* Bytes in the name of a queue, QOS or GPU type. */
#define SCLASS_MAX_NAME 255

/* At most `gpus` GPUs of `type`; of all types if it is NULL. */
typedef struct {
	char *type;
	uint32_t gpus;
	int id; /* from 0, among all limits of the settings */
	const struct sclass_quota_line *line; /* that it stands on */
} sclass_quota_limit_t;

/* Every limit applies. A type that no limit covers is not limited. */
typedef struct {
	int count;
	sclass_quota_limit_t limits[SCLASS_MAX_QUOTA_LIMITS];
} sclass_quota_t;

/* "Queue=a,b Class=high GPUs=8": one quota for those jobs together (A4). */
typedef struct sclass_quota_line {
	int index;
	char **queues;
	int queue_count;
	sclass_class_t class; /* SCLASS_NO_CLASS for all jobs */
	sclass_quota_t quota;
} sclass_quota_line_t;

typedef struct sclass_config sclass_config_t;

/*
 * Read the file and those that it includes. A missing `path`, or NULL, gives
 * the defaults. Returns NULL on an error, which names file, line, key and
 * value.
 */
sclass_config_t *sclass_config_read(const char *path, sclass_error_t *err);

/* The same for the text of sclass_config_format(). */
sclass_config_t *sclass_config_parse(const char *text, sclass_error_t *err);

void sclass_config_destroy(sclass_config_t *config);

/* The settings as the text of one file that reads back the same. Free it. */
char *sclass_config_format(const sclass_config_t *config);

/* The class that a QOS stands for, in any letter case, or SCLASS_NO_CLASS. */
sclass_class_t sclass_config_class(const sclass_config_t *config,
				   const char *qos);

/* The QOS names of a class, from 0, the one assigned; NULL past the last. */
const char *sclass_config_qos(const sclass_config_t *config,
			      sclass_class_t class, int index);

/* The quotas in the order of the file, from 0; NULL past the last. */
const sclass_quota_line_t *
sclass_config_quota_line(const sclass_config_t *config, int index);

/* Whether it counts the jobs of that class, or of none, in that queue. */
bool sclass_quota_line_covers(const sclass_quota_line_t *line,
			      const char *queue, sclass_class_t class);

/* Whether it is for all jobs of one queue. */
bool sclass_quota_line_is_plain(const sclass_quota_line_t *line);

/* The limits of all lines that cover such a job, or NULL. */
const sclass_quota_t *sclass_config_job_quota(const sclass_config_t *config,
					      const char *queue,
					      sclass_class_t class);

/* The queue's plain quota, or NULL. */
const sclass_quota_t *sclass_config_quota(const sclass_config_t *config,
					  const char *queue);

/* One more than the highest id of a limit. */
int sclass_config_limit_count(const sclass_config_t *config);

/* The queues that any line names, from 0; NULL past the last. */
const char *sclass_config_queue(const sclass_config_t *config, int index);

/* Seconds (P6). With `queue` NULL, what holds where no queue has its own. */
uint32_t sclass_config_patience(const sclass_config_t *config,
				const char *queue, sclass_class_t class);

/* Seconds (V2). */
uint32_t sclass_config_restart_cost(const sclass_config_t *config);

#endif
