/* What nodes have and jobs hold, as the policy core's plain amounts. */
#ifndef CONTROLLER_RESOURCES_H
#define CONTROLLER_RESOURCES_H

#include "plugin/controller/compat/compat.h"
#include "sclass/host.h"

typedef SCLASS_ARRAY(sclass_portion_t) portions_t;

/* Slurm's id for the GRES "gpu". */
uint32_t gpu_gres_id(void);

/* The GPUs of a bitmap, which may be NULL. */
uint64_t gpu_mask(bitstr_t *bitmap);

/* A GRES by Slurm's ids, as the scheduler names it. */
sclass_resource_t gres_resource(uint32_t gres, uint32_t type);

/* Both are for as many nodes as Slurm has now. Free the result. */
nodeset_t *nodeset_from_bitmap(bitstr_t *bitmap);
bitstr_t *bitmap_from_nodeset(const nodeset_t *nodes);

void bitmap_keep(bitstr_t *bitmap, const nodeset_t *nodes);

/* Appends what the node has. */
void node_add_portions(portions_t *portions, const node_record_t *node);

/* Appends what an active job holds, node by node. */
void job_add_portions(portions_t *portions, const job_record_t *job);

/* Appends the GRES of a list in the form of a job's, as of its `nth` node. */
void gres_add_portions(portions_t *portions, list_t *list, int node, int nth);

/* NULL if it has no GPUs, or is NULL itself. */
gres_node_state_t *node_gpu_state(const node_record_t *node);

/* The number of GPUs that no job has, whatever is known about them. */
int node_free_gpu_count(const node_record_t *node);

/* The node's GPUs of a type, or of all types if it is NULL. */
int64_t node_gpu_count(const node_record_t *node, const char *type);

/* Those of them that a job gets by asking for the whole node. */
int64_t node_implied_gpu_count(const node_record_t *node, const char *type);

/* The shards or MPS that its GPUs are cut into, or NULL. */
const gres_node_state_t *node_shared_gres(const node_record_t *node);

/* Whether any of its GPUs can stand in for any other: no types, no shards. */
bool node_has_like_gpus(const node_record_t *node);

/* Whether it is on, and must register before its GPUs can be given out. */
bool node_has_unregistered_gpus(const node_record_t *node);

/* The GPUs that an active job has on the `nth` of its nodes. */
uint64_t job_gpus(const job_record_t *job, int nth);

/* The shards or MPS that it has there, and of which GPUs. */
int64_t job_shares(const job_record_t *job, int nth, uint64_t *gpus);

/* The GPUs of an active job, by type as in node_gpu_count(). */
int64_t job_gpu_count(const job_record_t *job, const char *type);

/* The GPUs that the allocator has just picked for a job on that node. */
int64_t job_picked_gpus(const job_record_t *job, const node_record_t *node,
			const char *type);

/* Whether a job asks for GRES other than whole GPUs. */
bool job_wants_other_gres(const job_record_t *job);

/* The GPUs of a type, among the first SCLASS_MAX_GPUS of the node. */
uint64_t node_gpus_of_type(const node_record_t *node, const char *type);

#endif
