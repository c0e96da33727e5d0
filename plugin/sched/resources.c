/* What nodes have, and what jobs hold or ask for, as plain amounts. */
#include "sclass/resources.h"

#include <sys/param.h>

sclass_kinds_t sclass_kinds_basic(void)
{
	return (sclass_kinds_t){
		SCLASS_GPUS + 1,
		{ { SCLASS_CPUS, 0 },
		  { SCLASS_MEMORY, 0 },
		  { SCLASS_GPUS, 0 } },
	};
}

int sclass_kinds_find(const sclass_kinds_t *kinds, sclass_resource_t resource)
{
	for (int i = 0; i < kinds->count; i++)
		if (kinds->of[i].name == resource.name &&
		    kinds->of[i].type == resource.type)
			return i;
	return -1;
}

int sclass_kinds_add(sclass_kinds_t *kinds, sclass_resource_t resource)
{
	int index = sclass_kinds_find(kinds, resource);

	if (index >= 0 || kinds->count == SCLASS_MAX_RESOURCES)
		return index;
	kinds->of[kinds->count] = resource;
	return kinds->count++;
}

void sclass_amount_put(sclass_amount_t *amount, const sclass_kinds_t *kinds,
		       sclass_resource_t resource, int64_t count)
{
	for (int i = 0; i < kinds->count; i++)
		if (kinds->of[i].name == resource.name &&
		    (!kinds->of[i].type || kinds->of[i].type == resource.type))
			amount->of[i] += count;
}

void sclass_amount_add(sclass_amount_t *amount, const sclass_amount_t *other,
		       int64_t factor)
{
	for (int i = 0; i < SCLASS_MAX_RESOURCES; i++)
		amount->of[i] += factor * other->of[i];
}

bool sclass_amount_covers(const sclass_amount_t *amount,
			  const sclass_amount_t *other)
{
	for (int i = 0; i < SCLASS_MAX_RESOURCES; i++)
		if (amount->of[i] < other->of[i])
			return false;
	return true;
}

sclass_amount_t sclass_demand_least(const sclass_demand_t *demand)
{
	sclass_amount_t least = demand->base;

	sclass_amount_add(&least, &demand->unit, demand->min_node_units);
	return least;
}

sclass_amount_t sclass_demand_most(const sclass_demand_t *demand,
				   int node_count)
{
	sclass_amount_t most = demand->base;
	int64_t left =
		demand->units - (node_count - 1) * demand->min_node_units;

	sclass_amount_add(&most, &demand->unit,
			  MAX(MIN(left, demand->max_node_units), 0));
	return most;
}

bool sclass_quota_fits(const sclass_quota_t *quota, const sclass_tally_t *room,
		       const sclass_need_t *need, const sclass_stock_t *stock)
{
	sclass_quota_t left;
	sclass_error_t err;

	if (!quota)
		return true;
	left = *quota;
	for (int i = 0; i < left.count; i++)
		left.limits[i].gpus = (uint32_t) MAX(room->by_limit[i], 0);
	return !sclass_size_check(need, &left, stock, &err);
}
