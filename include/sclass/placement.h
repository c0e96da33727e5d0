/*
 * The choice of GPUs, cores and nodes (T1-T3).
 *
 * A set of GPUs is a mask: bit N is the node's GPU N.
 */
#ifndef SCLASS_PLACEMENT_H
#define SCLASS_PLACEMENT_H

#include <stdbool.h>
#include <stdint.h>

#define SCLASS_MAX_GPUS 64
#define SCLASS_MAX_GPU_GROUPS 8
#define SCLASS_MAX_LINK 1023 /* the most that Slurm takes in Links= */

#define SCLASS_GPU(index) ((uint64_t) 1 << (index))

#define FOR_EACH_GPU(gpu, set)                                                 \
	for (int gpu = sclass_gpu_next(set, 0); (gpu) >= 0;                    \
	     (gpu) = sclass_gpu_next(set, (gpu) + 1))

static inline int sclass_gpu_count(uint64_t set)
{
	return __builtin_popcountll(set);
}

/* The first GPU of the set that is `from` or later, or -1. */
static inline int sclass_gpu_next(uint64_t set, int from)
{
	if (from >= SCLASS_MAX_GPUS || !(set >> from))
		return -1;
	return from + __builtin_ctzll(set >> from);
}

/* Only the first `count` rows and columns are read. */
typedef struct {
	int count;
	uint8_t socket[SCLASS_MAX_GPUS]; /* below 64 */
	/* Symmetric, up to SCLASS_MAX_LINK; more is closer. */
	uint16_t link[SCLASS_MAX_GPUS][SCLASS_MAX_GPUS];
} sclass_gpu_graph_t;

/* `wanted` GPUs out of `among`: those of one type, say. */
typedef struct {
	uint64_t among;
	int wanted;
} sclass_gpu_group_t;

typedef struct {
	uint64_t free; /* of any type: what is not chosen is left for others */
	uint64_t starved; /* too few free cores beside them; only breaks ties */
	int per_socket; /* exactly so many on each socket used; 0 for any */
	int group_count;
	sclass_gpu_group_t groups[SCLASS_MAX_GPU_GROUPS]; /* disjoint, free */
} sclass_gpu_request_t;

/* Fewer than two GPUs have no weak link: theirs is SCLASS_MAX_LINK. */
typedef struct {
	int weakest, sum;
} sclass_links_t;

/* A set of GPUs and, in the order of T1, what makes it good. */
typedef struct {
	uint64_t gpus;
	sclass_links_t links;
	int sockets;
	sclass_links_t left; /* among the GPUs that stay free */
	int left_socket_pairs; /* pairs of them that share a socket */
	int starved;
	int cut; /* the sum of links between the set and what stays free */
} sclass_gpu_choice_t;

/*
 * The steps that a search may take. It has seen every set, and so is exact,
 * with up to 8 free GPUs if quick and up to 16 if thorough; with many more if
 * they are alike, as behind a switch. When the steps run out, a set is also
 * grown greedily from each GPU, and the best of all is taken.
 */
typedef enum {
	SCLASS_SEARCH_QUICK = 256,
	SCLASS_SEARCH_THOROUGH = 32768,
} sclass_effort_t;

/* T1. Equal sets go to the lowest numbers. False if it found no set. */
bool sclass_gpus_choose(const sclass_gpu_graph_t *graph,
			const sclass_gpu_request_t *request,
			sclass_effort_t effort, sclass_gpu_choice_t *choice);

/* What the set gives the job itself, as one number above 0; more is better. */
int64_t sclass_gpus_quality(const sclass_gpu_choice_t *choice);

typedef struct {
	uint64_t beside; /* the GPUs that it is close to */
	bool free;
	bool chosen;
} sclass_core_t;

/*
 * T2. Marks `wanted` free cores as chosen: beside the GPUs and evenly shared
 * between them, then any others. False if too few are free.
 */
bool sclass_cores_choose(sclass_core_t *cores, int core_count, uint64_t gpus,
			 int wanted);

typedef enum {
	SCLASS_NODE_GPUS_IN_USE,
	SCLASS_NODE_GPUS_IDLE,
	SCLASS_NODE_IDLE,
} sclass_node_use_t;

/* What a node has for a job. */
typedef struct {
	int node;
	uint64_t weight;
	int64_t quality; /* from sclass_gpus_quality() */
	int starved;
	sclass_node_use_t use;
	int cut;
	int free_gpus;
} sclass_offer_t;

/* T3. Below 0 if `a` is the better node, 0 if they differ only in `node`. */
int sclass_offer_compare(const sclass_offer_t *a, const sclass_offer_t *b);

#endif
