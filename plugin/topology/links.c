/* How close each pair of GPUs is. */
#include "plugin/topology/discovery.h"

static const char *const bandwidth_matrices[SCLASS_VENDOR_COUNT] = {
	[SCLASS_NVIDIA] = "NVLinkBandwidth",
	[SCLASS_AMD] = "XGMIBandwidth",
};

typedef struct hwloc_distances_s matrix_t;

static bool is_below_host_bridge(hwloc_obj_t obj)
{
	return obj->type == HWLOC_OBJ_PCI_DEVICE ||
	       (obj->type == HWLOC_OBJ_BRIDGE &&
		obj->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI);
}

/* GPUs under one root port reach each other without the processor. */
static hwloc_obj_t root_port(hwloc_obj_t obj)
{
	while (is_below_host_bridge(obj->parent))
		obj = obj->parent;
	return obj;
}

static sclass_link_t tree_link(const sclass_gpu_t *a, const sclass_gpu_t *b)
{
	if (root_port(a->pci) == root_port(b->pci))
		return SCLASS_LINK_PCIE_SWITCH;
	if (a->numa && a->numa == b->numa && a->socket == b->socket)
		return SCLASS_LINK_NUMA;
	if (a->socket && a->socket == b->socket)
		return SCLASS_LINK_SOCKET;
	return SCLASS_LINK_MACHINE;
}

static matrix_t *get_matrix(hwloc_topology_t hwloc, const char *name)
{
	matrix_t *matrix = NULL;
	unsigned count = 1;

	if (hwloc_distances_get_by_name(hwloc, name, &count, &matrix, 0) ||
	    !count)
		return NULL;
	return matrix;
}

static uint64_t value_between(matrix_t *matrix, hwloc_obj_t a, hwloc_obj_t b)
{
	hwloc_uint64_t there, back;

	if (!matrix ||
	    hwloc_distances_obj_pair_values(matrix, a, b, &there, &back))
		return 0;
	return there > back ? there : back;
}

/* A matrix has GPUs as OS devices, switches as PCI devices, and processors. */
static uint64_t bandwidth_to_switches(matrix_t *matrix, hwloc_obj_t gpu)
{
	uint64_t sum = 0;

	for (unsigned i = 0; i < matrix->nbobjs; i++)
		if (matrix->objs[i] &&
		    matrix->objs[i]->type == HWLOC_OBJ_PCI_DEVICE)
			sum += value_between(matrix, gpu, matrix->objs[i]);
	return sum;
}

/* In MB/s. hwloc's transitive closure would lose the direct links. */
static uint64_t bandwidth(matrix_t *matrix, hwloc_obj_t a, hwloc_obj_t b)
{
	uint64_t direct = value_between(matrix, a, b);
	uint64_t from_a = bandwidth_to_switches(matrix, a);
	uint64_t from_b = bandwidth_to_switches(matrix, b);
	uint64_t switched = from_a < from_b ? from_a : from_b;

	return direct > switched ? direct : switched;
}

/* 0 if there is no fabric between them. */
static uint16_t fabric_link(matrix_t *bandwidths, matrix_t *hops,
			    const sclass_gpu_t *a, const sclass_gpu_t *b)
{
	uint64_t rate, hop_count;

	if (!bandwidths || !a->managed || !b->managed)
		return 0;
	rate = bandwidth(bandwidths, a->managed, b->managed);
	if (!rate)
		return 0;
	hop_count = value_between(hops, a->managed, b->managed);
	rate /= 1000;
	if (hop_count > 1)
		rate /= hop_count;
	if (rate < SCLASS_LINK_FABRIC)
		return SCLASS_LINK_FABRIC;
	return rate > SCLASS_MAX_LINK ? SCLASS_MAX_LINK : (uint16_t) rate;
}

void sclass_discover_links(sclass_machine_t *machine)
{
	matrix_t *hops = get_matrix(machine->hwloc, "XGMIHops");
	matrix_t *bandwidths[SCLASS_VENDOR_COUNT];
	sclass_gpu_graph_t *graph = &machine->graph;

	for (int vendor = 0; vendor < SCLASS_VENDOR_COUNT; vendor++) {
		bandwidths[vendor] =
			get_matrix(machine->hwloc, bandwidth_matrices[vendor]);
		machine->has_fabric_matrix[vendor] = bandwidths[vendor];
	}
	for (int i = 0; i < graph->count; i++) {
		const sclass_gpu_t *a = &machine->gpus[i];

		if (a->socket)
			graph->socket[i] =
				a->socket->logical_index % SCLASS_MAX_GPUS;
		for (int j = 0; j < i; j++) {
			const sclass_gpu_t *b = &machine->gpus[j];
			uint16_t link =
				fabric_link(bandwidths[a->vendor], hops, a, b);

			if (!link)
				link = tree_link(a, b);
			graph->link[i][j] = graph->link[j][i] = link;
		}
	}
	for (int vendor = 0; vendor < SCLASS_VENDOR_COUNT; vendor++)
		if (bandwidths[vendor])
			hwloc_distances_release(machine->hwloc,
						bandwidths[vendor]);
	if (hops)
		hwloc_distances_release(machine->hwloc, hops);
}
