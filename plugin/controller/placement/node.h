/* A node's GPUs and cores, as its slurmd registered them. */
#ifndef CONTROLLER_PLACEMENT_NODE_H
#define CONTROLLER_PLACEMENT_NODE_H

#include "plugin/controller/compat/placement.h"
#include "plugin/controller/records/resources.h"
#include "sclass/placement.h"

/* Good until the node lock is released. */
typedef struct {
	const node_record_t *node;
	gres_node_state_t *state;
	uint64_t all;
	uint64_t free; /* neither allocated nor cut into shards that are */
	uint16_t record[SCLASS_MAX_GPUS]; /* each GPU's index in topo_* */
	sclass_gpu_graph_t graph;
} node_gpus_t;

/* Whether its GPUs have Cores= or Links=. */
bool node_has_topology(const node_record_t *node);

/* False unless it has up to SCLASS_MAX_GPUS GPUs that can be told apart. */
bool node_gpus_read(const node_record_t *node, node_gpus_t *gpus);

/* The free GPUs that serve `request`, by type and by reservation. */
uint64_t node_gpus_usable(const node_gpus_t *gpus, const job_test_t *test,
			  const gres_job_state_t *request);

/* The cores beside a GPU, or NULL for all. */
bitstr_t *node_gpu_cores(const node_gpus_t *gpus, int gpu);

/* The cores that nobody else has. Free them. NULL without `table`. */
bitstr_t *node_free_cores(const node_record_t *node, const job_test_t *test,
			  core_table_t table);

/* The GPUs whose free cores are too few for their part of such a job. */
uint64_t node_gpus_starved(const node_gpus_t *gpus, bitstr_t *free_cores,
			   int job_gpus, int job_cores);

/* sclass_gpus_choose(), which nodes in the same state have to do only once. */
bool node_gpus_choose(const node_gpus_t *gpus,
		      const sclass_gpu_request_t *request,
		      sclass_effort_t effort, sclass_gpu_choice_t *choice);

/* Mark free GPUs as allocated, and give them back before any lock is. */
void node_gpus_hide(const node_gpus_t *gpus, uint64_t set);
void node_gpus_unhide(const node_gpus_t *gpus, uint64_t set);

#endif
