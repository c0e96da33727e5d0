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
		for (int rank = 0; rank < SCLASS_CLASS_COUNT; rank++)
			free(config->queues[i].quotas[rank]);
		free(config->queues[i].name);
	}
	for (int i = 0; i < config->line_count; i++) {
		sclass_quota_line_t *line = config->lines[i];

		for (int limit = 0; limit < line->quota.count; limit++)
			free(line->quota.limits[limit].type);
		free(line->queues);
		free(line);
	}
	free(config->lines);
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

queue_settings_t *sclass_config_find_queue(const sclass_config_t *config,
					   const char *name)
{
	for (int i = 0; name && i < config->queue_count; i++) {
		if (!strcmp(config->queues[i].name, name))
			return &config->queues[i];
	}
	return NULL;
}

const sclass_quota_line_t *
sclass_config_quota_line(const sclass_config_t *config, int index)
{
	return index >= 0 && index < config->line_count ? config->lines[index] :
							  NULL;
}

bool sclass_quota_line_covers(const sclass_quota_line_t *line,
			      const char *queue, sclass_class_t class)
{
	for (int i = 0; i < line->queue_count; i++) {
		if (!strcmp(line->queues[i], queue))
			return !line->class || line->class == class;
	}
	return false;
}

bool sclass_quota_line_is_plain(const sclass_quota_line_t *line)
{
	return line->queue_count == 1 && !line->class;
}

const sclass_quota_t *sclass_config_job_quota(const sclass_config_t *config,
					      const char *queue,
					      sclass_class_t class)
{
	const queue_settings_t *settings =
		sclass_config_find_queue(config, queue);

	return settings ? settings->quotas[class] : NULL;
}

const sclass_quota_t *sclass_config_quota(const sclass_config_t *config,
					  const char *queue)
{
	const sclass_quota_t *all =
		sclass_config_job_quota(config, queue, SCLASS_NO_CLASS);

	for (int i = 0; all && i < all->count; i++) {
		if (sclass_quota_line_is_plain(all->limits[i].line))
			return &all->limits[i].line->quota;
	}
	return NULL;
}

int sclass_config_limit_count(const sclass_config_t *config)
{
	return config->limit_count;
}

uint32_t sclass_config_patience(const sclass_config_t *config,
				const char *queue, sclass_class_t class)
{
	const queue_settings_t *settings =
		sclass_config_find_queue(config, queue);

	return settings && settings->patience[class].is_set ?
		       settings->patience[class].seconds :
		       config->patience[class].seconds;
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
