/* What a partition's AllowQos makes of it (Q1-Q3). */
#include <string.h>

#include "sclass/queue.h"

static unsigned listed_classes(const sclass_config_t *config, const char *list)
{
	unsigned classes = 0;

	while (list && *list) {
		char qos[SCLASS_MAX_NAME + 1] = "";
		size_t length = strcspn(list, ", \t");

		if (length < sizeof(qos))
			memcpy(qos, list, length);
		classes |= 1U << sclass_config_class(config, qos);
		list += length + strspn(list + length, ", \t");
	}
	return classes & ~(1U << SCLASS_NO_CLASS);
}

static bool is_default_of_its_kind(sclass_class_t class)
{
	return class == SCLASS_MEDIUM || class == SCLASS_SHARED_LOW ||
	       class == SCLASS_SHARED_CLUSTER;
}

bool sclass_queue_lists(const sclass_queue_t *queue, sclass_class_t class)
{
	return queue->classes & (1U << class);
}

sclass_queue_t sclass_queue_from_allow_qos(const sclass_config_t *config,
					   const char *allow_qos)
{
	sclass_queue_t queue = { .classes = listed_classes(config, allow_qos) };

	for (int rank = SCLASS_SHARED_CLUSTER; rank <= SCLASS_HIGH; rank++) {
		if (!sclass_queue_lists(&queue, rank))
			continue;
		if (queue.kind == SCLASS_KIND_UNMANAGED) {
			queue.kind = sclass_class_kind(rank);
			queue.default_class = rank;
		} else if (queue.kind != sclass_class_kind(rank)) {
			queue.kind = SCLASS_KIND_MIXED;
			queue.default_class = SCLASS_NO_CLASS;
		} else if (is_default_of_its_kind(rank)) {
			queue.default_class = rank;
		}
	}
	return queue;
}

sclass_class_t sclass_queue_job_class(const sclass_queue_t *queue,
				      sclass_class_t of_qos)
{
	return sclass_class_kind(of_qos) == queue->kind ? of_qos :
							  SCLASS_NO_CLASS;
}
