/* What nodes have, and what jobs hold or ask for, as plain amounts. */
#ifndef SCLASS_RESOURCES_H
#define SCLASS_RESOURCES_H

#include "sclass/size.h"
#include "sclass/victims.h"

/* Also the first three entries of each amount. A host may name further ones. */
enum {
	SCLASS_CPUS,
	SCLASS_MEMORY,
	SCLASS_GPUS,
	SCLASS_NODE_ACCESS, /* the scheduler's own; see snapshot.c */
};

typedef struct {
	uint32_t name;
	uint32_t type; /* 0 for any */
} sclass_resource_t;

/* So much of one resource on one node. */
typedef struct {
	int node;
	sclass_resource_t resource;
	int64_t count;
	uint64_t gpus; /* which ones, as far as that is known */
} sclass_portion_t;

/* What the entries of an amount mean. GPUs of a type count in two of them. */
typedef struct {
	int count;
	sclass_resource_t of[SCLASS_MAX_RESOURCES];
} sclass_kinds_t;

/* A number of GPUs for each limit of a quota. */
typedef struct {
	int64_t by_limit[SCLASS_MAX_QUOTA_LIMITS];
} sclass_tally_t;

/* CPUs, memory and GPUs. */
sclass_kinds_t sclass_kinds_basic(void);

/* The entry for a resource, or -1. */
int sclass_kinds_find(const sclass_kinds_t *kinds, sclass_resource_t resource);

/* The same, adding the entry while there is room. */
int sclass_kinds_add(sclass_kinds_t *kinds, sclass_resource_t resource);

/* Adds `count` to each entry that covers the resource. */
void sclass_amount_put(sclass_amount_t *amount, const sclass_kinds_t *kinds,
		       sclass_resource_t resource, int64_t count);

/* amount += factor * other */
void sclass_amount_add(sclass_amount_t *amount, const sclass_amount_t *other,
		       int64_t factor);

bool sclass_amount_covers(const sclass_amount_t *amount,
			  const sclass_amount_t *other);

/* The least that it takes on any one of its nodes. */
sclass_amount_t sclass_demand_least(const sclass_demand_t *demand);

/* The most that it takes on any one of `node_count` nodes. */
sclass_amount_t sclass_demand_most(const sclass_demand_t *demand,
				   int node_count);

/* Whether `need` fits into `room` with GPUs out of `stock`. NULL: no quota. */
bool sclass_quota_fits(const sclass_quota_t *quota, const sclass_tally_t *room,
		       const sclass_need_t *need, const sclass_stock_t *stock);

#endif
