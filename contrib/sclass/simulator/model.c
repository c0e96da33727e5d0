/* What a simulation plays. */
#include "contrib/sclass/simulator/model.h"

#include <ctype.h>
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/output/text.h"

static void destroy_request(void *item)
{
	model_request_t *request = item;

	free((void *) request->queues);
	free((void *) request->nodes);
	free(request);
}

void model_destroy(model_t *model)
{
	for (int i = 0; i < model->jobs.count; i++) {
		model_past_t *past = model->jobs.items[i].past;

		if (!past)
			continue;
		free(past->awaited.items);
		free(past->holdings.items);
		free(past);
	}
	for (int i = 0; i < model->queues.count; i++)
		free(model->queues.items[i].nodes);
	for (int i = 0; i < model->reservations.count; i++)
		free(model->reservations.items[i].nodes);
	tdestroy(model->request_tree, destroy_request);
	tdestroy(model->text_tree, free);
	free(model->nodes.items);
	free(model->queues.items);
	free(model->reservations.items);
	free(model->requests.items);
	free(model->jobs.items);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *model_text(model_t *model, const char *text)
{
	const char **found =
		must(tsearch(text, &model->text_tree, compare_texts));

	if (*found == text)
		*found = must(strdup(text));
	return *found;
}

static uint64_t key_of(const model_request_t *request)
{
	const sclass_demand_t *demand = &request->demand;
	const int64_t numbers[] = {
		request->class,
		request->gpu_type,
		demand->min_nodes,
		demand->max_nodes,
		demand->whole_nodes,
		demand->units,
		demand->base.of[SCLASS_CPUS],
		demand->base.of[SCLASS_MEMORY],
		demand->base.of[SCLASS_GPUS],
		demand->unit.of[SCLASS_CPUS],
		demand->unit.of[SCLASS_MEMORY],
	};
	uint64_t key = request->nodes ? nodeset_hash(0, request->nodes) : 0;

	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		key = sclass_hash(key, numbers[i]);
	for (int i = 0; i < request->queue_count; i++)
		key = sclass_hash(key, request->queues[i]);
	return key;
}

static int compare_requests(const void *left, const void *right)
{
	const model_request_t *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

const model_request_t *model_request(model_t *model,
				     const model_request_t *request)
{
	model_request_t wanted = *request;

	wanted.key = key_of(request);

	model_request_t **found =
		must(tsearch(&wanted, &model->request_tree, compare_requests));

	if (*found == &wanted) {
		wanted.index = model->requests.count;
		wanted.queues = sclass_copy(wanted.queues, wanted.queue_count,
					    sizeof(int));
		wanted.nodes = wanted.nodes ? nodeset_copy(wanted.nodes) : NULL;
		*found = sclass_copy(&wanted, 1, sizeof(wanted));
		SCLASS_APPEND(model->requests, *found);
	}
	return *found;
}

int model_find_queue(const model_t *model, const char *name)
{
	for (int i = 0; i < model->queues.count; i++)
		if (!strcmp(model->queues.items[i].name, name))
			return i;
	return -1;
}

int model_add_queue(model_t *model, const char *name)
{
	model_queue_t queue = { .name = model_text(model, name),
				.nodes = nodeset_create(model->nodes.count) };

	SCLASS_APPEND(model->queues, queue);
	return model->queues.count - 1;
}

uint32_t model_gpu_type(const char *name, size_t length)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < length; i++)
		hash = sclass_hash(hash, tolower((unsigned char) name[i]));
	return length ? (uint32_t) hash | 1 : 0;
}

sclass_demand_t model_demand(const sclass_amount_t *total, int min_nodes,
			     int max_nodes)
{
	sclass_demand_t demand = { .min_nodes = min_nodes,
				   .max_nodes = min_nodes };
	int64_t gpus = total->of[SCLASS_GPUS];

	if (gpus <= min_nodes ||
	    (min_nodes == max_nodes && !(gpus % min_nodes))) {
		for (int i = 0; i < MODEL_KINDS; i++)
			demand.base.of[i] = total->of[i] / min_nodes;
		demand.base.of[SCLASS_GPUS] = howmany(gpus, min_nodes);
	} else {
		for (int i = 0; i < MODEL_KINDS; i++)
			demand.unit.of[i] = total->of[i] / gpus;
		demand.max_nodes = (int) MIN(max_nodes, gpus);
		demand.units = demand.max_node_units = gpus;
		demand.min_node_units = 1;
	}
	if (!demand.unit.of[SCLASS_CPUS] && !demand.base.of[SCLASS_CPUS])
		demand.base.of[SCLASS_CPUS] = 1;
	return demand;
}

int64_t model_gpus(const model_request_t *request)
{
	const sclass_demand_t *demand = &request->demand;

	return demand->units + demand->min_nodes * demand->base.of[SCLASS_GPUS];
}
