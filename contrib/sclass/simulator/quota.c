/* A job's GPUs against its quotas (A1, A4). */
#include <string.h>

#include "contrib/sclass/simulator/state.h"

static const sclass_quota_t *quota_of(const sim_t *sim, const sim_job_t *job,
				      int queue)
{
	return sclass_config_job_quota(sim->options->config,
				       sim->model->queues.items[queue].name,
				       job->place.class);
}

static uint32_t type_of(const sclass_quota_limit_t *limit)
{
	return limit->type ? model_gpu_type(limit->type, strlen(limit->type)) :
			     0;
}

/* With whole nodes it gets all their GPUs. */
static int64_t gpus_on(const sim_t *sim, const model_request_t *request,
		       int node)
{
	if (!request->demand.whole_nodes)
		return model_gpus(request);
	return request->demand.min_nodes *
	       sim->model->nodes.items[node].capacity.of[SCLASS_GPUS];
}

void quota_add_need(const sim_t *sim, const sim_job_t *job, int queue,
		    const nodeset_t *nodes, sclass_need_t *need)
{
	const sclass_quota_t *quota = quota_of(sim, job, queue);
	const model_request_t *request = job->spec->request;
	int64_t gpus = NEVER;

	NODESET_FOR_EACH (node, nodes)
		gpus = MIN(gpus, gpus_on(sim, request, node));
	gpus = gpus == NEVER ? model_gpus(request) : gpus;
	need->total += gpus;
	for (int i = 0; quota && i < quota->count; i++)
		if (!quota->limits[i].type ||
		    type_of(&quota->limits[i]) == request->gpu_type)
			need->by_limit[i] += gpus;
}

void quota_narrow(const sim_t *sim, const sim_job_t *job, int queue,
		  const sclass_tally_t *room, nodeset_t *nodes)
{
	const sclass_quota_t *quota =
		job->place.class ? quota_of(sim, job, queue) : NULL;

	for (int i = 0; quota && i < quota->count; i++) {
		uint32_t type = type_of(&quota->limits[i]);

		NODESET_FOR_EACH (node, nodes)
			if ((!type ||
			     type == sim->model->nodes.items[node].gpu_type) &&
			    gpus_on(sim, job->spec->request, node) >
				    MAX(room->by_limit[i], 0))
				nodeset_put(nodes, node, false);
	}
}
