/* A simulation's memory, and what its scheduler is told before any job. */
#include <search.h>
#include <string.h>

#include "contrib/sclass/simulator/state.h"

static nodeset_t *no_nodes(const sim_t *sim)
{
	return nodeset_create(sim->model->nodes.count);
}

static void set_up_node(sim_t *sim, int index)
{
	const model_node_t *node = &sim->model->nodes.items[index];
	sclass_portion_t capacity[MODEL_KINDS];

	for (uint32_t kind = 0; kind < MODEL_KINDS; kind++) {
		capacity[kind] = (sclass_portion_t){
			index, { kind, 0 }, node->capacity.of[kind], 0
		};
		sim->nodes[index].free[kind] = node->capacity.of[kind];
	}
	capacity[SCLASS_GPUS].resource.type = node->gpu_type;
	sim->nodes[index].planned_from = NEVER;
	nodeset_put(sim->with_free_gpus, index, node->capacity.of[SCLASS_GPUS]);
	sclass_sched_set_node(sim->sched, 0, index,
			      &(sclass_node_setup_t){ capacity, MODEL_KINDS,
						      node->weight, true });
}

static void set_up_request(sim_t *sim, const model_request_t *request,
			   const nodeset_t *up)
{
	nodeset_t *usable = no_nodes(sim);
	sim_request_t *known = &sim->requests[request->index];

	for (int i = 0; i < request->queue_count; i++)
		nodeset_add(usable,
			    sim->model->queues.items[request->queues[i]].nodes);
	nodeset_keep(usable, up);
	if (request->nodes)
		nodeset_keep(usable, request->nodes);
	allocator_narrow(sim, sim->nodes, &request->demand, usable);
	known->usable = usable;
	known->is_impossible =
		!allocator_place(sim, sim->nodes, &request->demand, usable);
}

static void link_dependants(sim_t *sim)
{
	const model_t *model = sim->model;

	for (int i = 0; i < model->jobs.count; i++) {
		const model_past_t *past = model->jobs.items[i].past;

		for (int j = 0; past && j < past->awaited.count; j++) {
			if (!sim->dependants)
				SCLASS_NEW(sim->dependants, model->jobs.count);
			SCLASS_APPEND(sim->dependants[past->awaited.items[j]],
				      &sim->jobs[i]);
			sim->jobs[i].awaited++;
		}
	}
}

void sim_set_up(sim_t *sim)
{
	const model_t *model = sim->model;
	nodeset_t *up = no_nodes(sim), *none = no_nodes(sim);

	SCLASS_NEW(sim->jobs, model->jobs.count);
	SCLASS_NEW(sim->requests, model->requests.count);
	SCLASS_NEW(sim->nodes, model->nodes.count);
	SCLASS_NEW(sim->trial_nodes, model->nodes.count);
	SCLASS_NEW(sim->times, model->nodes.count);
	sim->with_free_gpus = no_nodes(sim);
	sim->offered = no_nodes(sim);
	sim->spare = no_nodes(sim);
	sim->roomy = no_nodes(sim);
	sim->left = no_nodes(sim);
	sim->sched = sclass_sched_create(&(sclass_setup_t){
		.host = sim_host(sim),
		.node_count = model->nodes.count,
		.queue_count = model->queues.count,
		.config = sim->options->config,
	});
	for (int i = 0; i < model->nodes.count; i++) {
		set_up_node(sim, i);
		nodeset_put(up, i, !model->nodes.items[i].is_down);
	}
	sclass_sched_set_node_states(
		sim->sched, 0, &(sclass_node_states_t){ up, none, none, none });
	for (int i = 0; i < model->queues.count; i++) {
		const model_queue_t *queue = &model->queues.items[i];

		sclass_sched_set_queue(sim->sched, 0, i,
				       &(sclass_queue_setup_t){
					       queue->name, queue->is_paused },
				       queue->nodes);
	}
	for (int i = 0; i < model->requests.count; i++)
		set_up_request(sim, model->requests.items[i], up);
	link_dependants(sim);
	free(up);
	free(none);
}

void sim_tear_down(sim_t *sim)
{
	const model_t *model = sim->model;

	sclass_sched_destroy(sim->sched);
	for (int i = 0; i < model->jobs.count; i++) {
		free(sim->jobs[i].holdings);
		if (sim->dependants)
			free(sim->dependants[i].items);
	}
	for (int i = 0; i < model->requests.count; i++)
		free(sim->requests[i].usable);
	for (int i = 0; i < model->nodes.count; i++)
		free(sim->nodes[i].tenants.items);
	tdestroy(sim->lanes, free);

	void *rest[] = {
		sim->jobs,	    sim->requests,	 sim->nodes,
		sim->trial_nodes,   sim->times,		 sim->with_free_gpus,
		sim->offered,	    sim->spare,		 sim->roomy,
		sim->left,	    sim->dependants,	 sim->shown.items,
		sim->timers.items,  sim->saves.items,	 sim->placed.items,
		sim->blocked.items, sim->too_long.items, sim->portions.items,
	};

	for (size_t i = 0; i < sizeof(rest) / sizeof(*rest); i++)
		free(rest[i]);
}
