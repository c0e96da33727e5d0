/* The settings as the text of an sclass.conf. */
#include <stdio.h>
#include <stdlib.h>

#include "plugin/policy/config_private.h"

static void print_quota(FILE *out, const sclass_quota_line_t *line)
{
	for (int i = 0; i < line->queue_count; i++)
		(void) fprintf(out, "%s%s",
			       i ? "," : "Queue=", line->queues[i]);
	if (line->class)
		(void) fprintf(out, " Class=%s",
			       sclass_class_name(line->class));
	for (int i = 0; i < line->quota.count; i++) {
		const sclass_quota_limit_t *limit = &line->quota.limits[i];

		(void) fprintf(out, "%s%s%s%u", i ? "," : " GPUs=",
			       limit->type ? limit->type : "",
			       limit->type ? ":" : "", limit->gpus);
	}
	(void) fputc('\n', out);
}

/* Of one queue, or of all if it is NULL. */
static void print_patience(FILE *out, const char *queue,
			   const patience_t *by_class)
{
	for (int rank = SCLASS_HIGH; rank > SCLASS_NO_CLASS; rank--) {
		if (!by_class[rank].is_set)
			continue;
		if (queue)
			(void) fprintf(out, "Queue=%s ", queue);
		(void) fprintf(out, "Class=%s Patience=%u\n",
			       sclass_class_name(rank), by_class[rank].seconds);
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
	for (int i = 0; i < config->line_count; i++)
		print_quota(out, config->lines[i]);
	for (int rank = SCLASS_HIGH; rank > SCLASS_NO_CLASS; rank--)
		print_class(out, rank, config->qos[rank]);
	print_patience(out, NULL, config->patience);
	for (int i = 0; i < config->queue_count; i++)
		print_patience(out, config->queues[i].name,
			       config->queues[i].patience);
	(void) fprintf(out, "RestartCost=%u\n", config->restart_cost);
	failed = ferror(out);
	if (fclose(out) || failed) {
		free(text);
		return NULL;
	}
	return text;
}
