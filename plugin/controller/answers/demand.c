/* A job's request as the victim search models it. */
#include "plugin/controller/answers/demand.h"

/* Bounds each factor, so that no product of two overflows. */
#define LARGEST INT64_C(2000000000)

/* What the job asks for each node, for each task and in all. */
typedef struct {
	const job_record_t *job;
	const sclass_kinds_t *kinds;
	sclass_amount_t node, task, total;
	int64_t cpus_per_gpu, memory_per_gpu;
} wants_t;

static int64_t given(uint64_t value, uint64_t unset)
{
	return value >= unset ? 0 : (int64_t) MIN(value, (uint64_t) LARGEST);
}

static int add_kind(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;

	(void) sclass_kinds_add(arg,
				gres_resource(gres->plugin_id, state->type_id));
	return 0;
}

void demand_add_kinds(sclass_kinds_t *kinds, const job_record_t *job)
{
	if (job->gres_list_req)
		list_for_each(job->gres_list_req, add_kind, kinds);
}

static int add_gres(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;
	wants_t *wants = arg;
	sclass_resource_t resource =
		gres_resource(gres->plugin_id, state->type_id);
	int64_t per_job = given(state->gres_per_job, NO_VAL64);
	/* cons_tres may give --gpus-per-socket on one socket only. */
	int64_t per_node = MAX(given(state->gres_per_node, NO_VAL64),
			       given(state->gres_per_socket, NO_VAL64));

	sclass_amount_put(&wants->node, wants->kinds, resource, per_node);
	sclass_amount_put(&wants->task, wants->kinds, resource,
			  given(state->gres_per_task, NO_VAL64));
	sclass_amount_put(&wants->total, wants->kinds, resource, per_job);
	if (gres->plugin_id != gpu_gres_id())
		return 0;
	wants->cpus_per_gpu = given(state->cpus_per_gres, NO_VAL16);
	wants->memory_per_gpu = given(state->mem_per_gres, NO_VAL64);
	if (!wants->memory_per_gpu && !(wants->job->bit_flags & JOB_MEM_SET))
		wants->memory_per_gpu =
			given(state->def_mem_per_gres, NO_VAL64);
	return 0;
}

static void raise_to(int64_t *value, int64_t least)
{
	*value = MAX(*value, least);
}

/* What GPUs bring along, and memory by the CPU. */
static void add_implied(sclass_amount_t *amount, const wants_t *wants)
{
	uint64_t memory = wants->job->details->pn_min_memory;
	int64_t gpus = MIN(amount->of[SCLASS_GPUS], LARGEST);

	raise_to(&amount->of[SCLASS_CPUS], gpus * wants->cpus_per_gpu);
	amount->of[SCLASS_CPUS] = MIN(amount->of[SCLASS_CPUS], LARGEST);
	if (wants->memory_per_gpu)
		amount->of[SCLASS_MEMORY] = gpus * wants->memory_per_gpu;
	else if (memory & MEM_PER_CPU)
		amount->of[SCLASS_MEMORY] =
			amount->of[SCLASS_CPUS] *
			given(memory & ~MEM_PER_CPU, NO_VAL64);
}

static void set_node_range(sclass_demand_t *demand, const job_record_t *job)
{
	const job_details_t *details = job->details;
	int64_t most = given(details->max_nodes, NO_VAL);

	demand->min_nodes = (int) MAX(given(details->min_nodes, NO_VAL), 1);
	if (details->req_node_bitmap)
		demand->min_nodes =
			MAX(demand->min_nodes,
			    bit_set_count(details->req_node_bitmap));
	demand->max_nodes =
		(int) MAX(most ? most : node_record_count, demand->min_nodes);
}

static int64_t task_count(const job_record_t *job, int nodes)
{
	int64_t tasks = given(job->details->num_tasks, NO_VAL);

	return tasks ? tasks : nodes;
}

/* All on one node, where each way to ask gives a lower bound. */
static void fold(sclass_demand_t *demand, const wants_t *wants, int64_t tasks)
{
	for (int i = 0; i < wants->kinds->count; i++) {
		raise_to(&demand->base.of[i], wants->total.of[i]);
		raise_to(&demand->base.of[i],
			 MIN(wants->task.of[i] * tasks, LARGEST));
	}
}

/* --gpus: the unit is one GPU, of the type if there is just one. */
static void spread_gpus(sclass_demand_t *demand, const wants_t *wants)
{
	demand->units = wants->total.of[SCLASS_GPUS];
	for (int i = SCLASS_GPUS; i < wants->kinds->count; i++) {
		if (wants->kinds->of[i].name == SCLASS_GPUS &&
		    wants->total.of[i] == demand->units)
			demand->unit.of[i] = 1;
	}
	demand->base.of[SCLASS_CPUS] =
		wants->cpus_per_gpu ? 0 : wants->task.of[SCLASS_CPUS];
}

static void spread_tasks(sclass_demand_t *demand, const wants_t *wants,
			 int64_t tasks)
{
	demand->units = tasks;
	demand->unit = wants->task;
	/* A node's share is the larger of the two, and the model adds them. */
	for (int i = 0; i < wants->kinds->count; i++)
		if (demand->unit.of[i] && demand->base.of[i])
			demand->base.of[i] = 0;
	if (wants->cpus_per_gpu && demand->base.of[SCLASS_GPUS])
		demand->unit.of[SCLASS_CPUS] = 0;
}

static void distribute(sclass_demand_t *demand, const wants_t *wants)
{
	int64_t tasks = task_count(wants->job, demand->min_nodes);
	int64_t per_node =
		given(wants->job->details->ntasks_per_node, NO_VAL16);

	demand->base = wants->node;
	if (demand->max_nodes == 1) {
		fold(demand, wants, tasks);
		return;
	}
	if (wants->total.of[SCLASS_GPUS] && !wants->task.of[SCLASS_GPUS] &&
	    !wants->node.of[SCLASS_GPUS]) {
		spread_gpus(demand, wants);
		per_node = 0;
	} else if (tasks > demand->min_nodes) {
		spread_tasks(demand, wants, tasks);
	} else {
		for (int i = 0; i < wants->kinds->count; i++)
			raise_to(&demand->base.of[i], wants->task.of[i]);
		return;
	}
	demand->min_node_units = demand->units >= demand->min_nodes;
	demand->max_node_units = per_node ? per_node : demand->units;
}

/* Oversubscribed cores are not used up. */
static bool shares_cores(const job_record_t *job)
{
	return job->details->overcommit ||
	       (job->part_ptr->max_share & ~SHARED_FORCE) > 1;
}

sclass_demand_t demand_of(const job_record_t *job, const sclass_kinds_t *kinds)
{
	const job_details_t *details = job->details;
	sclass_demand_t demand = { .whole_nodes =
					   compat_wants_whole_nodes(job) };
	wants_t wants = { .job = job, .kinds = kinds };
	uint64_t memory = details->pn_min_memory;

	if (job->gres_list_req)
		list_for_each(job->gres_list_req, add_gres, &wants);
	wants.task.of[SCLASS_CPUS] =
		MAX(given(details->cpus_per_task, NO_VAL16), 1);
	wants.node.of[SCLASS_CPUS] = given(details->pn_min_cpus, NO_VAL16);
	set_node_range(&demand, job);
	distribute(&demand, &wants);
	if (shares_cores(job)) {
		demand.base.of[SCLASS_CPUS] = 0;
		demand.unit.of[SCLASS_CPUS] = 0;
		wants.cpus_per_gpu = 0;
	}
	add_implied(&demand.base, &wants);
	add_implied(&demand.unit, &wants);
	if (!wants.memory_per_gpu && !(memory & MEM_PER_CPU)) {
		demand.base.of[SCLASS_MEMORY] = given(memory, NO_VAL64);
		/* --mem=0: all of it, so no other job can stay. */
		demand.whole_nodes |= !memory && compat_memory_is_consumed() &&
				      (job->bit_flags & JOB_MEM_SET);
	}
	if (!compat_memory_is_consumed()) {
		demand.base.of[SCLASS_MEMORY] = 0;
		demand.unit.of[SCLASS_MEMORY] = 0;
	}
	return demand;
}

bool demand_is_tied_to_sockets(const job_record_t *job)
{
	const multi_core_data_t *layout = job->details->mc_ptr;

	return (job->gres_list_req && (job->bit_flags & GRES_ENFORCE_BIND)) ||
	       job->tres_per_socket ||
	       (layout && (given(layout->sockets_per_node, NO_VAL16) ||
			   given(layout->cores_per_socket, NO_VAL16) ||
			   given(layout->ntasks_per_socket, NO_VAL16)));
}
