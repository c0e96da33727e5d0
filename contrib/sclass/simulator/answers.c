/* What the scheduler asks. There are no limits, licenses or owners of nodes. */
#include <string.h>

#include "contrib/sclass/simulator/state.h"

uint64_t reservations_met(const sim_t *sim, const sim_job_t *job, int64_t start)
{
	uint64_t met = 0;

	for (int i = 0; i < sim->model->reservations.count; i++) {
		const model_reservation_t *reservation =
			&sim->model->reservations.items[i];

		if (start < reservation->end &&
		    start + job->spec->time_limit > reservation->start)
			met |= UINT64_C(1) << i;
	}
	return met;
}

void reservations_remove(const sim_t *sim, uint64_t met, nodeset_t *nodes)
{
	for (int i = 0; met; i++, met >>= 1)
		if (met & 1)
			nodeset_remove(nodes,
				       sim->model->reservations.items[i].nodes);
}

static sclass_why_t own_reason(void *arg, uint32_t job_id)
{
	sim_state_t state = sim_job(arg, job_id)->state;

	if (state == SIM_DELAYED)
		return SCLASS_WHY_BEGIN_TIME;
	return state == SIM_PENDING ? SCLASS_WHY_UNKNOWN : SCLASS_WHY_HELD;
}

/* A way is the reservations that it meets, and another is without them. */
static sclass_why_t list_ways(void *arg, uint32_t job_id, int queue,
			      sclass_ways_t *ways)
{
	sim_t *sim = arg;

	(void) queue;
	ways->key = reservations_met(sim, sim_job(sim, job_id), sim->now);
	ways->of[0] = (sclass_way_t){ .id = ways->key };
	ways->of[1] = (sclass_way_t){ .without = SCLASS_WHY_RESERVATION };
	ways->count = ways->key ? 2 : 1;
	return SCLASS_WHY_UNKNOWN;
}

static void describe(void *arg, const sclass_attempt_t *attempt,
		     const nodeset_t *nodes, sclass_request_model_t *model)
{
	sim_t *sim = arg;
	const sim_job_t *job = sim_job(sim, attempt->job_id);

	sim->steps += nodes->size;
	model->kinds = sclass_kinds_basic();
	SCLASS_NEW(model->components, model->count = 1);
	model->components->demand = job->spec->request->demand;
	model->components->usable = nodeset_copy(nodes);
	nodeset_keep(model->components->usable, sim_request(sim, job)->usable);
	reservations_remove(sim, attempt->way, model->components->usable);
}

static sclass_answer_t dry_run(void *arg, sclass_dry_run_t *run)
{
	sim_t *sim = arg;
	const sclass_demand_t *demand =
		&sim_job(sim, run->attempt.job_id)->spec->request->demand;
	sim_node_t *nodes = sim->trial_nodes;

	NODESET_FOR_EACH (node, run->nodes) {
		memcpy(nodes[node].free,
		       sim->model->nodes.items[node].capacity.of,
		       sizeof(nodes[node].free));
		nodes[node].tenants.count = 0;
	}
	for (int i = 0; i < run->staying_count; i++) {
		const sim_job_t *job = sim_job(sim, run->staying[i]);

		for (const holding_t *holding = job->holdings;
		     holding < job->holdings + job->holding_count; holding++) {
			for (int kind = 0; kind < MODEL_KINDS; kind++)
				nodes[holding->node].free[kind] -=
					holding->of[kind];
			nodes[holding->node].tenants.count = 1;
		}
	}
	allocator_narrow(sim, nodes, demand, run->nodes);
	if (!allocator_place(sim, nodes, demand, run->nodes))
		return SCLASS_NO_ROOM;
	nodeset_clear(run->nodes);
	for (int i = 0; i < sim->placed.count; i++)
		nodeset_put(run->nodes, sim->placed.items[i].node, true);
	return SCLASS_STARTS;
}

static void narrow_to_time(void *arg, const sclass_attempt_t *attempt,
			   int component, int64_t when, nodeset_t *nodes)
{
	(void) component;
	reservations_remove(
		arg, reservations_met(arg, sim_job(arg, attempt->job_id), when),
		nodes);
}

static bool is_within_limits(void *arg, const sclass_booking_t *job,
			     const sclass_booking_t *claims, int count)
{
	(void) arg;
	(void) job;
	(void) claims;
	(void) count;
	return true;
}

static void add_quota_need(void *arg, const sclass_attempt_t *attempt,
			   int component, const nodeset_t *nodes, int count,
			   sclass_need_t *need)
{
	(void) component;
	(void) count;
	quota_add_need(arg, sim_job(arg, attempt->job_id), attempt->queue,
		       nodes, need);
}

static uint32_t gpu_type(void *arg, const char *name)
{
	(void) arg;
	return model_gpu_type(name, strlen(name));
}

static int64_t link_score(void *arg, int node, uint64_t gpus, int count)
{
	(void) arg;
	(void) node;
	(void) gpus;
	return count;
}

static int64_t work_clock(void *arg)
{
	(void) arg;
	return 0;
}

/* The rest is for limits, exclusive jobs, borrowers and traced cycles. */
sclass_host_t sim_host(sim_t *sim)
{
	return (sclass_host_t){
		.arg = sim,
		.own_reason = own_reason,
		.list_ways = list_ways,
		.describe = describe,
		.dry_run = dry_run,
		.narrow_to_time = narrow_to_time,
		.is_within_limits = is_within_limits,
		.gpu_type = gpu_type,
		.add_quota_need = add_quota_need,
		.link_score = link_score,
		.work_clock = work_clock,
	};
}
