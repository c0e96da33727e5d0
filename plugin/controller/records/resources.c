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

sclass_resource_t gres_resource(uint32_t gres, uint32_t type)
{
	return (sclass_resource_t){ gres == gpu_gres_id() ? SCLASS_GPUS : gres,
				    type };
}

nodeset_t *nodeset_from_bitmap(bitstr_t *bitmap)
{
	nodeset_t *nodes = nodeset_create(node_record_count);

	if (bitmap)
		FOR_EACH_NODE (index, bitmap)
			if (index < nodes->size)
				nodeset_put(nodes, index, true);
	return nodes;
}

bitstr_t *bitmap_from_nodeset(const nodeset_t *nodes)
{
	bitstr_t *bitmap = bit_alloc(node_record_count);

	NODESET_FOR_EACH (index, nodes)
		bit_set(bitmap, index);
	return bitmap;
}

void bitmap_keep(bitstr_t *bitmap, const nodeset_t *nodes)
{
	FOR_EACH_NODE (index, bitmap)
		if (index >= nodes->size || !nodeset_has(nodes, index))
			bit_clear(bitmap, index);
}

static void add_portion(portions_t *portions, int node,
			sclass_resource_t resource, int64_t count,
			uint64_t gpus)
{
	if (count > 0 || resource.name == SCLASS_CPUS)
		SCLASS_APPEND(*portions, (sclass_portion_t){ node, resource,
							     count, gpus });
}

/* One walk over a GRES list, which may be NULL. */
typedef struct {
	portions_t *portions;
	const node_record_t *node;
	const char *type;
	int index, nth;
	uint64_t gpus;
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

static const gres_state_t *node_gpu_gres(const node_record_t *node)
{
	return node && node->gres_list ?
		       list_find_first(node->gres_list, find_gpus, NULL) :
		       NULL;
}

gres_node_state_t *node_gpu_state(const node_record_t *node)
{
	const gres_state_t *gres = node_gpu_gres(node);

	return gres ? gres->gres_data : NULL;
}

static int add_capacity(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_node_state_t *state = gres->gres_data;
	walk_t *walk = arg;
	int64_t untyped = (int64_t) state->gres_cnt_avail;

	for (int i = 0; i < state->type_cnt; i++) {
		add_portion(walk->portions, walk->index,
			    gres_resource(gres->plugin_id, state->type_id[i]),
			    (int64_t) state->type_cnt_avail[i], 0);
		untyped -= (int64_t) state->type_cnt_avail[i];
	}
	add_portion(walk->portions, walk->index,
		    gres_resource(gres->plugin_id, 0), untyped, 0);
	return 0;
}

void node_add_portions(portions_t *portions, const node_record_t *node)
{
	walk_t walk = { .portions = portions, .index = (int) node->index };

	add_portion(portions, walk.index, (sclass_resource_t){ SCLASS_CPUS, 0 },
		    node->cpus_efctv, 0);
	add_portion(portions, walk.index,
		    (sclass_resource_t){ SCLASS_MEMORY, 0 },
		    (int64_t) (node->real_memory - node->mem_spec_limit), 0);
	walk_gres(node->gres_list, add_capacity, &walk);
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

int64_t node_implied_gpu_count(const node_record_t *node, const char *type)
{
	const gres_state_t *gres = node_gpu_gres(node);

	return gres && !compat_gres_is_explicit(gres) ?
		       node_gpu_count(node, type) :
		       0;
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

bool node_has_unregistered_gpus(const node_record_t *node)
{
	const gres_node_state_t *state =
		node->slurmd_start_time ? NULL : node_gpu_state(node);

	return state && compat_gpus_need_registration(state) &&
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

static int add_held(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;
	walk_t *walk = arg;
	uint64_t gpus =
		find_gpus(item, NULL) ? devices_held(state, walk->nth) : 0;

	walk->gpus |= gpus;
	if (walk->portions)
		add_portion(walk->portions, walk->index,
			    gres_resource(gres->plugin_id, state->type_id),
			    count_held(state, walk->nth), gpus);
	return 0;
}

void gres_add_portions(portions_t *portions, list_t *list, int node, int nth)
{
	walk_t walk = { .portions = portions, .index = node, .nth = nth };

	walk_gres(list, add_held, &walk);
}

void job_add_portions(portions_t *portions, const job_record_t *job)
{
	const job_resources_t *held = job->job_resrcs;
	int nth = -1;

	FOR_EACH_NODE (index, held->node_bitmap) {
		/* A job that has shrunk keeps an empty entry for the node. */
		if (!held->cpus[++nth] || index >= node_record_count)
			continue;
		add_portion(portions, index,
			    (sclass_resource_t){ SCLASS_CPUS, 0 },
			    IS_JOB_SUSPENDED(job) ? 0 : held->cpus[nth], 0);
		if (held->memory_allocated && compat_memory_is_consumed())
			add_portion(portions, index,
				    (sclass_resource_t){ SCLASS_MEMORY, 0 },
				    (int64_t) held->memory_allocated[nth], 0);
		gres_add_portions(portions, job->gres_list_alloc, index, nth);
	}
}

uint64_t job_gpus(const job_record_t *job, int nth)
{
	walk_t walk = { .nth = nth };

	walk_gres(job->gres_list_alloc, add_held, &walk);
	return walk.gpus;
}

static int add_shares(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *state = gres->gres_data;
	walk_t *walk = arg;

	if (gres_id_shared(gres->config_flags)) {
		walk->count += count_held(state, walk->nth);
		walk->gpus |= devices_held(state, walk->nth);
	}
	return 0;
}

int64_t job_shares(const job_record_t *job, int nth, uint64_t *gpus)
{
	walk_t walk = { .nth = nth };

	walk_gres(job->gres_list_alloc, add_shares, &walk);
	*gpus = walk.gpus;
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

	if (compat_wants_whole_nodes(job) && node_implied_gpu_count(node, NULL))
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
