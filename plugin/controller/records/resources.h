/* What nodes have and jobs hold, as the policy core's plain amounts. */
#ifndef CONTROLLER_RESOURCES_H
#define CONTROLLER_RESOURCES_H

#include "plugin/controller/compat/compat.h"
#include "sclass/victims.h"

/* Every amount begins with these. GPUs of one type count in both places. */
enum {
	RESOURCE_CPUS,
	RESOURCE_MEMORY,
	RESOURCE_GPUS
};

/* What the entries of an amount mean. */
typedef struct {
	int count;
	struct {
		uint32_t gres;
		uint32_t type; /* 0 for any */
	} of[SCLASS_MAX_RESOURCES];
} kinds_t;

/* Slurm's id for the GRES "gpu". */
uint32_t gpu_gres_id(void);

/* The GPUs of a bitmap, which may be NULL. */
uint64_t gpu_mask(bitstr_t *bitmap);

/* CPUs, memory and GPUs. */
kinds_t kinds_basic(void);

/* The entry for a GRES, or -1. */
int kinds_find(const kinds_t *kinds, uint32_t gres, uint32_t type);

/* The same, adding the entry while there is room. */
int kinds_add(kinds_t *kinds, uint32_t gres, uint32_t type);

/* Both for GPUs of a type, or of all types if it is NULL. */
int kinds_find_gpus(const kinds_t *kinds, const char *type);
int kinds_add_gpus(kinds_t *kinds, const char *type);

/* Adds `count` of a GRES to each entry that covers it. */
void amount_add_gres(sclass_amount_t *amount, const kinds_t *kinds,
		     uint32_t gres, uint32_t type, int64_t count);

/* amount += factor * other */
void amount_add(sclass_amount_t *amount, const sclass_amount_t *other,
		int64_t factor);

bool amount_covers(const sclass_amount_t *amount, const sclass_amount_t *other);

sclass_amount_t node_capacity(const node_record_t *node, const kinds_t *kinds);

/* NULL if it has no GPUs, or is NULL itself. */
gres_node_state_t *node_gpu_state(const node_record_t *node);

/* The number of GPUs that no job has, whatever is known about them. */
int node_free_gpu_count(const node_record_t *node);

/* The node's GPUs of a type, or of all types if it is NULL. */
int64_t node_gpu_count(const node_record_t *node, const char *type);

/* The shards or MPS that its GPUs are cut into, or NULL. */
const gres_node_state_t *node_shared_gres(const node_record_t *node);

/* Whether any of its GPUs can stand in for any other: no types, no shards. */
bool node_has_like_gpus(const node_record_t *node);

/* Whether it is on, and has yet to say which of its GPUs is of which type. */
bool node_owes_gpu_types(const node_record_t *node);

/* What an active job holds on the `nth` of its nodes. */
sclass_holding_t job_holding(const job_record_t *job, int nth,
			     const kinds_t *kinds);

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
