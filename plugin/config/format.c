/* The settings as the text of an sclass.conf. */
#include <stdio.h>
#include <stdlib.h>

#include "plugin/policy/config_private.h"

static void print_queue(FILE *out, const queue_quota_t *queue)
{
	(void) fprintf(out, "Queue=%s GPUs=", queue->name);
	for (int i = 0; i < queue->quota.count; i++) {
		const sclass_quota_limit_t *limit = &queue->quota.limits[i];

		if (limit->type)
			(void) fprintf(out, "%s:", limit->type);
		(void) fprintf(out, "%u%c", limit->gpus,
			       i + 1 < queue->quota.count ? ',' : '\n');
	}
}

static void print_class(FILE *out, sclass_class_t class, char *const *qos)
{
	if (*qos)
		(void) fprintf(out, "Class=%s QOS=", sclass_class_name(class));
	for (; *qos; qos++)
		(void) fprintf(out, "%s%c", *qos, qos[1] ? ',' : '\n');
}

char *sclass_config_format(const sclass_config_t *config)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);
	int failed;

	if (!out)
		return NULL;
	for (int i = 0; i < config->queue_count; i++)
		print_queue(out, &config->queues[i]);
	for (int rank = SCLASS_HIGH; rank > SCLASS_NO_CLASS; rank--)
		print_class(out, rank, config->qos[rank]);
	(void) fprintf(out, "RestartCost=%u\n", config->restart_cost);
	failed = ferror(out);
	if (fclose(out) || failed) {
		free(text);
		return NULL;
	}
	return text;
}
