/* What nodes have and jobs hold, as the policy core's plain amounts. */
#include "plugin/controller/records/resources.h"
#include "plugin/controller/compat/placement.h"
#include "sclass/placement.h"

uint32_t gpu_gres_id(void)
{
	static uint32_t id;

	if (!id)
		id = gres_build_id("gpu");
	return id;
}

uint64_t gpu_mask(bitstr_t *bitmap)
{
	int count = bitmap ? (int) MIN(bit_size(bitmap), SCLASS_MAX_GPUS) : 0;
	uint64_t mask = 0;

	for (int i = 0; i < count; i++)
		if (bit_test(bitmap, i))
			mask |= SCLASS_GPU(i);
	return mask;
}

kinds_t kinds_basic(void)
{
	kinds_t kinds = { .count = RESOURCE_GPUS + 1 };

	kinds.of[RESOURCE_GPUS].gres = gpu_gres_id();
	return kinds;
}

int kinds_find(const kinds_t *kinds, uint32_t gres, uint32_t type)
{
	for (int i = RESOURCE_GPUS; i < kinds->count; i++)
		if (kinds->of[i].gres == gres && kinds->of[i].type == type)
			return i;
	return -1;
}

int kinds_add(kinds_t *kinds, uint32_t gres, uint32_t type)
{
	int index = kinds_find(kinds, gres, type);

	if (index >= 0 || kinds->count == SCLASS_MAX_RESOURCES)
		return index;
	kinds->of[kinds->count].gres = gres;
	kinds->of[kinds->count].type = type;
	return kinds->count++;
}

static uint32_t type_id(const char *type)
{
	return type ? gres_build_id((char *) type) : 0;
}

int kinds_find_gpus(const kinds_t *kinds, const char *type)
{
	return kinds_find(kinds, gpu_gres_id(), type_id(type));
}

int kinds_add_gpus(kinds_t *kinds, const char *type)
{
	return kinds_add(kinds, gpu_gres_id(), type_id(type));
}

void amount_add_gres(sclass_amount_t *amount, const kinds_t *kinds,
		     uint32_t gres, uint32_t type, int64_t count)
{
	for (int i = RESOURCE_GPUS; i < kinds->count; i++)
		if (kinds->of[i].gres == gres &&
		    (!kinds->of[i].type || kinds->of[i].type == type))
			amount->of[i] += count;
}

void amount_add(sclass_amount_t *amount, const sclass_amount_t *other,
		int64_t factor)
{
	for (int i = 0; i < SCLASS_MAX_RESOURCES; i++)
		amount->of[i] += factor * other->of[i];
}

bool amount_covers(const sclass_amount_t *amount, const sclass_amount_t *other)
{
	for (int i = 0; i < SCLASS_MAX_RESOURCES; i++)
		if (amount->of[i] < other->of[i])
			return false;
	return true;
}

/* One walk over a GRES list, which may be NULL. */
typedef struct {
	const kinds_t *kinds;
	const node_record_t *node;
	const char *type;
	int nth;
	sclass_holding_t sum;
	int64_t count;
} walk_t;

static void walk_gres(list_t *list, ListForF step, walk_t *walk)
{
	if (list)
		list_for_each(list, step, walk);
}

static int find_gpus(void *item, void *unused)
{
	(void) unused;
	return ((gres_state_t *) item)->plugin_id == gpu_gres_id();
}

gres_node_state_t *node_gpu_state(const node_record_t *node)
{
	const gres_state_t *gres =
		node && node->gres_list ?
			list_find_first(node->gres_list, find_gpus, NULL) :
			NULL;

	return gres ? gres->gres_data : NULL;
}

static int add_capacity(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_node_state_t *state = gres->gres_data;
	walk_t *walk = arg;
	int64_t untyped = (int64_t) state->gres_cnt_avail;

	for (int i = 0; i < state->type_cnt; i++) {
		amount_add_gres(&walk->sum.amount, walk->kinds, gres->plugin_id,
				state->type_id[i],
				(int64_t) state->type_cnt_avail[i]);
		untyped -= (int64_t) state->type_cnt_avail[i];
	}
	amount_add_gres(&walk->sum.amount, walk->kinds, gres->plugin_id, 0,
			untyped);
	return 0;
}

sclass_amount_t node_capacity(const node_record_t *node, const kinds_t *kinds)
{
	walk_t walk = { .kinds = kinds };

	walk.sum.amount.of[RESOURCE_CPUS] = node->cpus_efctv;
	walk.sum.amount.of[RESOURCE_MEMORY] =
		(int64_t) (node->real_memory - node->mem_spec_limit);
	walk_gres(node->gres_list, add_capacity, &walk);
	return walk.sum.amount;
}

int64_t node_gpu_count(const node_record_t *node, const char *type)
{
	const gres_node_state_t *state = node_gpu_state(node);
	int64_t count = 0;

	if (state && !type)
		return (int64_t) state->gres_cnt_avail;
	for (int i = 0; state && i < state->type_cnt; i++)
		if (!xstrcmp(state->type_name[i], type))
			count += (int64_t) state->type_cnt_avail[i];
	return count;
}

int node_free_gpu_count(const node_record_t *node)
{
	const gres_node_state_t *state = node_gpu_state(node);

	if (!state || state->gres_cnt_alloc >= state->gres_cnt_avail)
		return 0;
	return (int) MIN(state->gres_cnt_avail - state->gres_cnt_alloc,
			 UINT16_MAX);
}

const gres_node_state_t *node_shared_gres(const node_record_t *node)
{
	const gres_node_state_t *state = node_gpu_state(node);

	return state ? compat_shared_gres(state) : NULL;
}

bool node_has_like_gpus(const node_record_t *node)
{
	const gres_node_state_t *state = node_gpu_state(node);

	return !state || (state->type_cnt <= 1 && !compat_shared_gres(state));
}

bool node_owes_gpu_types(const node_record_t *node)
{
	const gres_node_state_t *state =
		node->slurmd_start_time ? NULL : node_gpu_state(node);

	return state && state->type_cnt && !state->topo_cnt &&
	       !IS_NODE_POWERED_DOWN(node) && !IS_NODE_POWERING_UP(node);
}

uint64_t node_gpus_of_type(const node_record_t *node, const char *type)
{
	const gres_node_state_t *state = node_gpu_state(node);
	uint64_t gpus = 0;

	if (!state || !state->topo_type_name || !state->topo_gres_bitmap)
		return 0;
	for (int i = 0; i < state->topo_cnt; i++)
		if (!xstrcmp(state->topo_type_name[i], type))
			gpus |= gpu_mask(state->topo_gres_bitmap[i]);
	return gpus;
}

static uint64_t devices_held(const gres_job_state_t *state, int nth)
{
	return state->gres_bit_alloc && (uint32_t) nth < state->node_cnt ?
		       gpu_mask(state->gres_bit_alloc[nth]) :
		       0;
}

static int64_t count_held(const gres_job_state_t *state, int nth)
{
	if ((uint32_t) nth >= state->node_cnt || !state->gres_cnt_node_alloc ||
	    state->gres_cnt_node_alloc[nth] >= NO_CONSUME_VAL64)
		return 0;
	return (int64_t) state->gres_cnt_node_alloc[nth];
}

static int add_holding(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;
	walk_t *walk = arg;

	amount_add_gres(&walk->sum.amount, walk->kinds, gres->plugin_id,
			state->type_id, count_held(state, walk->nth));
	if (gres->plugin_id == gpu_gres_id())
		walk->sum.gpus |= devices_held(state, walk->nth);
	return 0;
}

sclass_holding_t job_holding(const job_record_t *job, int nth,
			     const kinds_t *kinds)
{
	const job_resources_t *held = job->job_resrcs;
	walk_t walk = { .kinds = kinds, .nth = nth };

	if (!IS_JOB_SUSPENDED(job))
		walk.sum.amount.of[RESOURCE_CPUS] = held->cpus[nth];
	if (held->memory_allocated && compat_memory_is_consumed())
		walk.sum.amount.of[RESOURCE_MEMORY] =
			(int64_t) held->memory_allocated[nth];
	walk_gres(job->gres_list_alloc, add_holding, &walk);
	return walk.sum;
}

static int add_shares(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;
	walk_t *walk = arg;

	if (gres_id_shared(gres->config_flags)) {
		walk->count += count_held(state, walk->nth);
		walk->sum.gpus |= devices_held(state, walk->nth);
	}
	return 0;
}

int64_t job_shares(const job_record_t *job, int nth, uint64_t *gpus)
{
	walk_t walk = { .nth = nth };

	walk_gres(job->gres_list_alloc, add_shares, &walk);
	*gpus = walk.sum.gpus;
	return walk.count;
}

static int add_gpus(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;
	walk_t *walk = arg;

	if (gres->plugin_id == gpu_gres_id() &&
	    state->total_gres < NO_CONSUME_VAL64 &&
	    (!walk->type || !xstrcmp(state->type_name, walk->type)))
		walk->count += (int64_t) state->total_gres;
	return 0;
}

int64_t job_gpu_count(const job_record_t *job, const char *type)
{
	walk_t walk = { .type = type };

	walk_gres(job->gres_list_alloc, add_gpus, &walk);
	return walk.count;
}

/* Where the devices cannot be told apart, the most that it could be. */
static int64_t picked_of_type(const gres_job_state_t *state, int64_t picked,
			      const walk_t *walk)
{
	uint64_t of_type = node_gpus_of_type(walk->node, walk->type);
	bitstr_t *devices = state->gres_bit_select ?
				    state->gres_bit_select[walk->node->index] :
				    NULL;

	if (state->type_name)
		return xstrcmp(state->type_name, walk->type) ? 0 : picked;
	if (devices && of_type && bit_size(devices) <= SCLASS_MAX_GPUS)
		return __builtin_popcountll(gpu_mask(devices) & of_type);
	return MIN(picked, node_gpu_count(walk->node, walk->type));
}

static int add_picked(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;
	walk_t *walk = arg;
	uint32_t index = walk->node->index;
	int64_t picked;

	if (gres->plugin_id != gpu_gres_id())
		return 0;
	if (index >= state->total_node_cnt || !state->gres_cnt_node_select) {
		walk->count += (int64_t) state->gres_per_node;
		return 0;
	}
	picked = (int64_t) state->gres_cnt_node_select[index];
	walk->count +=
		walk->type ? picked_of_type(state, picked, walk) : picked;
	return 0;
}

int64_t job_picked_gpus(const job_record_t *job, const node_record_t *node,
			const char *type)
{
	walk_t walk = { .node = node, .type = type };

	if (compat_wants_whole_nodes(job))
		return node_gpu_count(node, type);
	walk_gres(job->gres_list_req, add_picked, &walk);
	return walk.count;
}

static int find_other(void *item, void *unused)
{
	return !find_gpus(item, unused);
}

bool job_wants_other_gres(const job_record_t *job)
{
	return job->gres_list_req &&
	       list_find_first(job->gres_list_req, find_other, NULL);
}
