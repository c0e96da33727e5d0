/* Which partitions become which kind of queue. */
#include "contrib/sclass/checks/partitions.h"

#include <string.h>

#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/preflight/preflight.h"

static char *classes_of(const cluster_t *cluster, const queue_t *queue)
{
	names_t classes = { .separator = ", " };

	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		names_t renamed = { 0 };
		const char *qos;

		if (!sclass_queue_lists(&queue->policy, class))
			continue;

		char *text = must(strdup(sclass_class_name(class)));

		for (int i = 0;
		     (qos = sclass_config_qos(cluster->config, class, i)); i++)
			if (partition_admits(queue, qos))
				names_add(&renamed, qos);
		if (renamed.text && strcmp(renamed.text, text) != 0)
			text_append(&text, " (QOS %s)", renamed.text);
		names_take(&classes, text);
		free(renamed.text);
	}
	return classes.text;
}

static const char *verb(const audit_t *audit, const queue_t *queue)
{
	const queue_t *now = cluster_queue(audit->present, queue->name);

	if (!now)
		return "is new, and will be";
	if (queue->policy.kind == (cluster_is_stock(audit->present) ?
					   SCLASS_KIND_UNMANAGED :
					   now->policy.kind))
		return "stays";
	return "becomes";
}

static void describe(audit_t *audit, const queue_t *queue)
{
	char *classes = classes_of(audit->cluster, queue);

	if (queue_is_managed(queue))
		audit_change(audit, "partition", queue->name,
			     "%s a %s queue with %s; its default class is %s.",
			     verb(audit, queue),
			     sclass_kind_name(queue->policy.kind), classes,
			     sclass_class_name(queue->policy.default_class));
	else if (classes)
		audit_change(audit, "partition", queue->name,
			     "%s mixed, with %s, and takes no job.",
			     verb(audit, queue), classes);
	else
		audit_change(
			audit, "partition", queue->name,
			"%s unmanaged: its jobs have no class, and neither preempt nor are preempted.",
			verb(audit, queue));
	free(classes);
}

void preflight_partitions(audit_t *audit)
{
	for (int i = 0; i < audit->cluster->queue_count; i++)
		describe(audit, &audit->cluster->queues[i]);
	for (int i = 0; i < audit->present->queue_count; i++) {
		const char *name = audit->present->queues[i].name;

		if (!cluster_queue(audit->cluster, name))
			audit_change(audit, "partition", name, "goes away.");
	}
}
