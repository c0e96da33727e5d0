/* Partitions as queues, and the class that a job has in one. */
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/records/queues.h"
#include "sclass/memory.h"

static sclass_config_t *settings;
static queue_t *queues; /* by name */
static int count;

/* By index. */
static SCLASS_ARRAY(char *) known_names;
static const queue_t **by_index;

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

static int index_for(const char *name)
{
	for (int i = 0; i < known_names.count; i++)
		if (!strcmp(known_names.items[i], name))
			return i;
	SCLASS_APPEND(known_names, xstrdup(name));
	return known_names.count - 1;
}

static int add_queue(void *item, void *unused)
{
	const part_record_t *part = item;
	sclass_queue_t policy = queue_of(part);

	(void) unused;
	if (policy.default_class == SCLASS_NO_CLASS)
		return 0;
	queues[count] = (queue_t){
		.name = xstrdup(part->name),
		.index = index_for(part->name),
		.policy = policy,
	};
	for (sclass_class_t class = 0; class < SCLASS_CLASS_COUNT; class ++)
		queues[count].quotas[class] =
			sclass_config_job_quota(settings, part->name, class);
	count++;
	return 0;
}

void queues_rebuild(void)
{
	for (; count; count--)
		xfree(queues[count - 1].name);
	xfree(queues);
	xfree(by_index);
	if (part_list) {
		queues = xcalloc(list_count(part_list) + 1, sizeof(*queues));
		list_for_each(part_list, add_queue, NULL);
		qsort(queues, count, sizeof(*queues), by_name);
	}
	by_index = xcalloc(known_names.count + 1, sizeof(queue_t *));
	for (int i = 0; i < count; i++)
		by_index[queues[i].index] = &queues[i];
}

void queues_renumber(void)
{
	for (; known_names.count; known_names.count--)
		xfree(known_names.items[known_names.count - 1]);
	queues_rebuild();
}

int queue_count(void)
{
	return known_names.count;
}

const queue_t *queue_at(int index)
{
	return index >= 0 && index < known_names.count ? by_index[index] : NULL;
}

const char *queue_name_at(int index)
{
	return known_names.items[index];
}

int queue_index(const part_record_t *part)
{
	const queue_t *queue = queue_find(part);

	return queue ? queue->index : -1;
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
	return queue ? find_part_record(queue->name) : NULL;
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

const sclass_quota_t *queue_job_quota(const queue_t *queue,
				      const job_record_t *job)
{
	return queue ? queue->quotas[queue_job_class(queue, job)] : NULL;
}

sclass_class_t class_in(const job_record_t *job, const part_record_t *part)
{
	sclass_queue_t policy = queue_of(part);

	return class_by(&policy, job);
}
