/* Partitions as queues, and the class that a job has in one. */
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/records/queues.h"

static sclass_config_t *settings;
static queue_t *queues; /* by name */
static int count;

void queues_set_config(sclass_config_t *config)
{
	sclass_config_destroy(settings);
	settings = config;
}

const sclass_config_t *queues_config(void)
{
	return settings;
}

sclass_queue_t queue_of(const part_record_t *part)
{
	return sclass_queue_from_allow_qos(settings, part->allow_qos);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const queue_t *) a)->name, ((const queue_t *) b)->name);
}

static int add_queue(void *item, void *unused)
{
	const part_record_t *part = item;
	sclass_queue_t policy = queue_of(part);

	(void) unused;
	if (policy.default_class != SCLASS_NO_CLASS)
		queues[count++] = (queue_t){
			.name = xstrdup(part->name),
			.policy = policy,
			.quota = sclass_config_quota(settings, part->name),
		};
	return 0;
}

void queues_rebuild(void)
{
	for (; count; count--)
		xfree(queues[count - 1].name);
	xfree(queues);
	if (!part_list)
		return;
	queues = xcalloc(list_count(part_list) + 1, sizeof(*queues));
	list_for_each(part_list, add_queue, NULL);
	qsort(queues, count, sizeof(*queues), by_name);
	for (int i = 0; i < count; i++)
		queues[i].index = i;
}

int queue_count(void)
{
	return count;
}

const queue_t *queue_at(int index)
{
	return &queues[index];
}

static const queue_t *queue_named(const char *name, size_t length)
{
	int low = 0, high = count;

	while (low < high) {
		int middle = (low + high) / 2;
		int order = strncmp(queues[middle].name, name, length);

		if (!order && !queues[middle].name[length])
			return &queues[middle];
		if (order < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

const queue_t *queue_find(const part_record_t *part)
{
	return part ? queue_named(part->name, strlen(part->name)) : NULL;
}

const queue_t *queue_next_in(const char **names)
{
	while (*names && **names) {
		size_t length = strcspn(*names, ",");
		const queue_t *queue = queue_named(*names, length);

		*names += length + ((*names)[length] == ',');
		if (queue)
			return queue;
	}
	return NULL;
}

part_record_t *queue_part(const queue_t *queue)
{
	return find_part_record(queue->name);
}

static sclass_class_t class_by(const sclass_queue_t *policy,
			       const job_record_t *job)
{
	if (!job->qos_ptr)
		return SCLASS_NO_CLASS;
	return sclass_queue_job_class(
		policy, sclass_config_class(settings, job->qos_ptr->name));
}

sclass_class_t queue_job_class(const queue_t *queue, const job_record_t *job)
{
	return queue ? class_by(&queue->policy, job) : SCLASS_NO_CLASS;
}

sclass_class_t class_in(const job_record_t *job, const part_record_t *part)
{
	sclass_queue_t policy = queue_of(part);

	return class_by(&policy, job);
}
