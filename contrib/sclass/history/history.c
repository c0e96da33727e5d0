/* A site and its jobs, on their way into a model. */
#include "contrib/sclass/history/history.h"

#include <stdlib.h>
#include <sys/param.h>

/* More than jobs can use up, as each takes one for each GPU. */
#define CPUS_PER_PLAIN_NODE 1024

/* Of all jobs one after another. The scheduler counts in microseconds. */
#define MOST_YEARS 100000
#define YEAR INT64_C(31557600)

void history_destroy(history_t *history)
{
	model_destroy(&history->model);
	free(history->recorded.items);
}

void history_add_plain_nodes(history_t *history, int count)
{
	model_node_t node = {
		.capacity.of = { [SCLASS_CPUS] = CPUS_PER_PLAIN_NODE,
				 [SCLASS_GPUS] = GPUS_PER_PLAIN_NODE },
	};

	history->has_plain_nodes = true;
	history->default_queue = "main";
	while (count--)
		SCLASS_APPEND(history->model.nodes, node);
}

static int add_plain_queue(model_t *model, const char *name)
{
	int index = model_add_queue(model, name);

	model->queues.items[index].default_class = SCLASS_MEDIUM;
	for (int i = 0; i < model->nodes.count; i++)
		nodeset_put(model->queues.items[index].nodes, i, true);
	return index;
}

static int64_t most_gpus_on_a_node(const history_t *history, int queue)
{
	const model_t *model = &history->model;
	int64_t most = 1;

	if (history->has_plain_nodes)
		return GPUS_PER_PLAIN_NODE;
	NODESET_FOR_EACH (node, model->queues.items[queue].nodes)
		most = MAX(most,
			   model->nodes.items[node].capacity.of[SCLASS_GPUS]);
	return most;
}

/* A job that no one node can hold is spread freely, as with --gpus. */
static sclass_demand_t demand_of(const history_t *history, int queue,
				 const wanted_t *wanted)
{
	int64_t gpus = wanted->total.of[SCLASS_GPUS];
	sclass_amount_t total = wanted->total;
	int nodes = MAX(wanted->nodes, 1);

	if (history->has_plain_nodes || !wanted->nodes) {
		total = (sclass_amount_t){
			.of = { [SCLASS_CPUS] = gpus, [SCLASS_GPUS] = gpus }
		};
		if (gpus > nodes * most_gpus_on_a_node(history, queue))
			return model_demand(&total, 1, MODEL_MAX_NODES);
	}
	return model_demand(&total, nodes, nodes);
}

static nodeset_t *nodes_of_type(const model_t *model, uint32_t type)
{
	nodeset_t *nodes = nodeset_create(model->nodes.count);

	for (int i = 0; i < model->nodes.count; i++)
		nodeset_put(nodes, i, model->nodes.items[i].gpu_type == type);
	return nodes;
}

static int leave_out(history_t *history, gap_t gap)
{
	history->gaps[gap]++;
	return 0;
}

int history_add_job(history_t *history, model_job_t job, const wanted_t *wanted,
		    sclass_error_t *err)
{
	model_t *model = &history->model;
	int queue = wanted->queue ? model_find_queue(model, wanted->queue) : -1;

	if (history->has_plain_nodes && !wanted->total.of[SCLASS_GPUS])
		return leave_out(history, GAP_NO_GPUS);
	if (queue < 0 && (!history->has_plain_nodes || !wanted->queue))
		return leave_out(history, GAP_NO_QUEUE);
	if (queue < 0 && model->queues.count == MODEL_MAX_QUEUES)
		return sclass_fail(err, "more than the limit of %d queues",
				   MODEL_MAX_QUEUES);
	if (model->jobs.count == MODEL_MAX_JOBS)
		return sclass_fail(err, "more than the limit of %d jobs",
				   MODEL_MAX_JOBS);
	if ((history->seconds += job.seconds) > MOST_YEARS * YEAR)
		return sclass_fail(
			err,
			"the jobs together last over the limit of %d years",
			MOST_YEARS);
	if (queue < 0)
		queue = add_plain_queue(model, wanted->queue);

	model_request_t request = {
		.queues = &queue,
		.queue_count = 1,
		.class = wanted->class,
		.demand = demand_of(history, queue, wanted),
		.gpu_type = history->has_plain_nodes ? 0 : wanted->gpu_type,
	};

	if (!request.class) {
		request.class = model->queues.items[queue].default_class;
		history->gaps[request.class ? GAP_DEFAULT_CLASS :
					      GAP_NO_CLASS]++;
	}
	if (request.gpu_type)
		request.nodes = nodes_of_type(model, request.gpu_type);
	job.request = model_request(model, &request);
	free((void *) request.nodes);
	SCLASS_APPEND(model->jobs, job);
	return 1;
}

const char *history_gap_text(gap_t gap)
{
	static const char *const texts[GAP_COUNT] = {
		[GAP_NEVER_RAN] = "left out, for never having run",
		[GAP_NO_QUEUE] = "left out, for a queue that the cluster lacks",
		[GAP_NO_GPUS] = "left out, for having no GPUs",
		[GAP_UNFINISHED] = "cut short, at the end of the history",
		[GAP_OVER_LIMIT] = "cut short, at a time_limit (in seconds)",
		[GAP_COMPONENT] =
			"played apart from the rest of a heterogeneous job",
		[GAP_NO_CLASS] =
			"played without a class, in a partition that is no queue",
		[GAP_DEFAULT_CLASS] =
			"played in the queue's default class, for naming none",
	};

	return texts[gap];
}
