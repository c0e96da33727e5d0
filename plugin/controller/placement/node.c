/* A node's GPUs and cores, as its slurmd registered them. */
#include "plugin/controller/placement/node.h"

#define MEMO_BITS 10

/* Keyed by all that a choice depends on, so it never goes stale. */
static struct {
	uint64_t key;
	sclass_gpu_choice_t choice;
} memo[1 << MEMO_BITS];

bool node_has_topology(const node_record_t *node)
{
	const gres_node_state_t *state = node_gpu_state(node);

	/* Cores= on any line gives every line its cores. */
	return state && state->topo_cnt &&
	       (state->links_cnt ||
		(state->topo_core_bitmap && state->topo_core_bitmap[0]));
}

bitstr_t *node_gpu_cores(const node_gpus_t *gpus, int gpu)
{
	bitstr_t **cores = gpus->state->topo_core_bitmap;
	bitstr_t *near = cores ? cores[gpus->record[gpu]] : NULL;

	return near && bit_size(near) == gpus->node->tot_cores ? near : NULL;
}

/* A record is one line of gres.conf, and its GPUs are consecutive. */
static void read_records(node_gpus_t *gpus)
{
	const gres_node_state_t *state = gpus->state;

	for (int record = 0; record < state->topo_cnt; record++) {
		bitstr_t *members = state->topo_gres_bitmap[record];
		int gpu = members ? (int) bit_ffs(members) : -1;

		for (uint64_t left = state->topo_gres_cnt_avail[record];
		     left && gpu >= 0 && gpu < gpus->graph.count;
		     left--, gpu++) {
			gpus->record[gpu] = record;
			gpus->all |= SCLASS_GPU(gpu);
		}
	}
}

static uint8_t socket_of(const node_gpus_t *gpus, int gpu)
{
	bitstr_t *cores = node_gpu_cores(gpus, gpu);
	int64_t first = cores ? bit_ffs(cores) : -1;

	if (first < 0 || !gpus->node->cores)
		return 0;
	return first / gpus->node->cores % SCLASS_MAX_GPUS;
}

/* Slurm may reorder the lines by type, and leaves their columns as they are. */
static int column_of(const int *row, int count, int gpu)
{
	if (row[gpu] != -1)
		for (int column = 0; column < count; column++)
			if (row[column] == -1)
				return column;
	return gpu;
}

static void read_graph(node_gpus_t *gpus)
{
	const gres_node_state_t *state = gpus->state;
	sclass_gpu_graph_t *graph = &gpus->graph;
	int **links = state->link_len == graph->count ? state->links_cnt : NULL;
	int columns[SCLASS_MAX_GPUS];

	for (int a = 0; a < graph->count; a++) {
		columns[a] = links ? column_of(links[a], graph->count, a) : a;
		graph->socket[a] =
			gpus->all & SCLASS_GPU(a) ? socket_of(gpus, a) : 0;
		for (int b = 0; b < a; b++) {
			/* Lines written by hand may disagree. */
			int link = links ? MIN(links[a][columns[b]],
					       links[b][columns[a]]) :
					   0;

			graph->link[a][b] = graph->link[b][a] =
				MAX(0, MIN(link, SCLASS_MAX_LINK));
		}
	}
}

bool node_gpus_read(const node_record_t *node, node_gpus_t *gpus)
{
	gres_node_state_t *state = node_gpu_state(node);
	const gres_node_state_t *shards;

	if (!state || state->no_consume || !state->topo_cnt ||
	    !state->topo_gres_bitmap || !state->topo_gres_cnt_alloc ||
	    !state->gres_bit_alloc ||
	    bit_size(state->gres_bit_alloc) > SCLASS_MAX_GPUS)
		return false;
	gpus->node = node;
	gpus->state = state;
	gpus->all = 0;
	gpus->graph.count = (int) bit_size(state->gres_bit_alloc);
	read_records(gpus);
	read_graph(gpus);
	gpus->free = gpus->all & ~gpu_mask(state->gres_bit_alloc);
	shards = compat_shared_gres(state);
	if (shards)
		gpus->free &= ~gpu_mask(shards->gres_bit_alloc);
	return true;
}

typedef struct {
	int node;
	uint64_t gpus;
} reservation_scan_t;

static int add_reserved(void *item, void *arg)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *held = gres->gres_data;
	reservation_scan_t *reserved = arg;

	if (gres->plugin_id == gpu_gres_id() && held->gres_bit_alloc &&
	    (uint32_t) reserved->node < held->node_cnt)
		reserved->gpus |=
			gpu_mask(held->gres_bit_alloc[reserved->node]);
	return 0;
}

uint64_t node_gpus_usable(const node_gpus_t *gpus, const job_test_t *test,
			  const gres_job_state_t *request)
{
	reservation_scan_t reserved = { .node = (int) gpus->node->index };
	uint64_t usable = gpus->free;
	bool own;
	list_t *reservations = compat_reserved_gres(test, &own);

	if (request->type_name)
		FOR_EACH_GPU (gpu, gpus->free)
			if (gpus->state->topo_type_id[gpus->record[gpu]] !=
			    request->type_id)
				usable &= ~SCLASS_GPU(gpu);
	if (!reservations)
		return usable;
	list_for_each(reservations, add_reserved, &reserved);
	return usable & (own ? reserved.gpus : ~reserved.gpus);
}

bitstr_t *node_free_cores(const node_record_t *node, const job_test_t *test,
			  core_table_t table)
{
	bitstr_t *cores;

	if (!table)
		return NULL;
	cores = bit_alloc(node->tot_cores);
	/* Despite its name, it has the cores that are not set aside. */
	if (node->node_spec_bitmap &&
	    bit_size(node->node_spec_bitmap) == node->tot_cores)
		bit_copybits(cores, node->node_spec_bitmap);
	else
		bit_set_all(cores);
	compat_clear_taken_cores(table, test, node, cores);
	return cores;
}

uint64_t node_gpus_starved(const node_gpus_t *gpus, bitstr_t *free_cores,
			   int job_gpus, int job_cores)
{
	uint8_t on_socket[SCLASS_MAX_GPUS] = { 0 };
	uint64_t starved = 0;

	if (!free_cores)
		return 0;
	FOR_EACH_GPU (gpu, gpus->free)
		on_socket[gpus->graph.socket[gpu]]++;
	FOR_EACH_GPU (gpu, gpus->free) {
		bitstr_t *near = node_gpu_cores(gpus, gpu);
		int together =
			MIN(on_socket[gpus->graph.socket[gpu]], job_gpus);

		if (near && bit_overlap(near, free_cores) * job_gpus <
				    job_cores * together)
			starved |= SCLASS_GPU(gpu);
	}
	return starved;
}

static uint64_t mix(uint64_t key, uint64_t value)
{
	key = (key ^ value) * 0x9e3779b97f4a7c15;
	return key ^ key >> 32;
}

static uint64_t key_of(const sclass_gpu_graph_t *graph,
		       const sclass_gpu_request_t *request,
		       sclass_effort_t effort)
{
	uint64_t key =
		mix(mix(mix(mix(1, effort), request->free), request->starved),
		    request->per_socket);

	for (int i = 0; i < request->group_count; i++)
		key = mix(mix(key, request->groups[i].among),
			  request->groups[i].wanted);
	FOR_EACH_GPU (a, request->free) {
		key = mix(key, graph->socket[a]);
		FOR_EACH_GPU (b, request->free & (SCLASS_GPU(a) - 1))
			key = mix(key, graph->link[a][b]);
	}
	return key;
}

bool node_gpus_choose(const node_gpus_t *gpus,
		      const sclass_gpu_request_t *request,
		      sclass_effort_t effort, sclass_gpu_choice_t *choice)
{
	uint64_t key = key_of(&gpus->graph, request, effort);
	uint64_t slot = key >> (64 - MEMO_BITS);

	if (memo[slot].key != key) {
		memo[slot].key = key;
		if (!sclass_gpus_choose(&gpus->graph, request, effort,
					&memo[slot].choice))
			memo[slot].choice.gpus = 0;
	}
	*choice = memo[slot].choice;
	return choice->gpus != 0;
}

void node_gpus_hide(const node_gpus_t *gpus, uint64_t set)
{
	FOR_EACH_GPU (gpu, set) {
		bit_set(gpus->state->gres_bit_alloc, gpu);
		gpus->state->topo_gres_cnt_alloc[gpus->record[gpu]]++;
		gpus->state->gres_cnt_alloc++;
	}
}

void node_gpus_unhide(const node_gpus_t *gpus, uint64_t set)
{
	FOR_EACH_GPU (gpu, set) {
		bit_clear(gpus->state->gres_bit_alloc, gpu);
		gpus->state->topo_gres_cnt_alloc[gpus->record[gpu]]--;
		gpus->state->gres_cnt_alloc--;
	}
}
