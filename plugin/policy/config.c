/* Looking up the settings of sclass.conf; plugin/config reads them. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "plugin/policy/config_private.h"

void sclass_config_destroy(sclass_config_t *config)
{
	if (!config)
		return;
	for (int rank = 0; rank < SCLASS_CLASS_COUNT; rank++) {
		for (char **qos = config->qos[rank]; *qos; qos++)
			free(*qos);
	}
	for (int i = 0; i < config->queue_count; i++) {
		queue_quota_t *queue = &config->queues[i];

		for (int limit = 0; limit < queue->quota.count; limit++)
			free(queue->quota.limits[limit].type);
		free(queue->name);
	}
	free(config->queues);
	free(config);
}

const char *sclass_config_qos(const sclass_config_t *config,
			      sclass_class_t class, int index)
{
	if (class == SCLASS_NO_CLASS || index < 0 || index >= MAX_CLASS_QOS)
		return NULL;
	if (!index && !config->qos[class][0])
		return sclass_class_name(class);
	return config->qos[class][index];
}

sclass_class_t sclass_config_class(const sclass_config_t *config,
				   const char *qos)
{
	for (int rank = SCLASS_HIGH; qos && rank > SCLASS_NO_CLASS; rank--) {
		const char *name;

		for (int i = 0; (name = sclass_config_qos(config, rank, i));
		     i++) {
			if (!strcasecmp(name, qos))
				return rank;
		}
	}
	return SCLASS_NO_CLASS;
}

const sclass_quota_t *sclass_config_quota(const sclass_config_t *config,
					  const char *queue)
{
	for (int i = 0; queue && i < config->queue_count; i++) {
		if (!strcmp(config->queues[i].name, queue))
			return &config->queues[i].quota;
	}
	return NULL;
}

const char *sclass_config_queue(const sclass_config_t *config, int index)
{
	if (index < 0 || index >= config->queue_count)
		return NULL;
	return config->queues[index].name;
}

uint32_t sclass_config_restart_cost(const sclass_config_t *config)
{
	return config->restart_cost;
}
