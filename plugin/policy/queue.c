/* What a partition's AllowQos makes of it (Q1-Q3). */
#include <string.h>
#include <strings.h>

#include "sclass/queue.h"

typedef struct {
	char text[SCLASS_MAX_NAME + 1];
} qos_name_t;

/* Take the next name off the list. One that is too long reads as "". */
static bool next_qos(const char **list, qos_name_t *name)
{
	size_t length, kept;

	if (!*list || !**list)
		return false;
	length = strcspn(*list, ", \t");
	kept = length < sizeof(name->text) ? length : 0;
	memcpy(name->text, *list, kept);
	name->text[kept] = '\0';
	*list += length + strspn(*list + length, ", \t");
	return true;
}

bool sclass_allow_qos_has(const char *allow_qos, const char *qos)
{
	for (qos_name_t name; next_qos(&allow_qos, &name);) {
		if (!strcasecmp(name.text, qos))
			return true;
	}
	return false;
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

sclass_queue_t sclass_queue_from_classes(unsigned classes)
{
	sclass_queue_t queue = { .classes = classes };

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

sclass_queue_t sclass_queue_from_allow_qos(const sclass_config_t *config,
					   const char *allow_qos)
{
	unsigned classes = 0;

	for (qos_name_t name; next_qos(&allow_qos, &name);)
		classes |= 1U << sclass_config_class(config, name.text);
	return sclass_queue_from_classes(classes & ~(1U << SCLASS_NO_CLASS));
}

sclass_class_t sclass_queue_job_class(const sclass_queue_t *queue,
				      sclass_class_t of_qos)
{
	return sclass_class_kind(of_qos) == queue->kind ? of_qos :
							  SCLASS_NO_CLASS;
}
