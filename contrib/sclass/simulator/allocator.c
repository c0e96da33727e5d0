/* Room on nodes. It knows amounts, and no cores or links between GPUs. */
#include <string.h>

#include "contrib/sclass/simulator/state.h"
#include "sclass/placement.h"

/* How many of the demand's units the node could give. -1 without its base. */
static int64_t units_on(const sim_node_t *node, const sclass_demand_t *demand)
{
	int64_t units = demand->max_node_units;

	if (demand->whole_nodes && node->tenants.count)
		return -1;
	for (int i = 0; i < MODEL_KINDS; i++) {
		int64_t left = node->free[i] - demand->base.of[i];

		if (left < 0)
			return -1;
		if (demand->unit.of[i])
			units = MIN(units, left / demand->unit.of[i]);
	}
	return units;
}

void allocator_narrow(sim_t *sim, const sim_node_t *nodes,
		      const sclass_demand_t *demand, nodeset_t *offered)
{
	NODESET_FOR_EACH (node, offered) {
		sim->steps++;
		if (units_on(&nodes[node], demand) < demand->min_node_units)
			nodeset_put(offered, node, false);
	}
}

static sclass_offer_t offer_of(const sim_t *sim, const sim_node_t *nodes,
			       int index)
{
	const model_node_t *spec = &sim->model->nodes.items[index];
	sclass_offer_t offer = {
		.node = index,
		.weight = spec->weight,
		.free_gpus = (int) nodes[index].free[SCLASS_GPUS],
	};

	if (offer.free_gpus == spec->capacity.of[SCLASS_GPUS])
		offer.use = nodes[index].tenants.count ? SCLASS_NODE_GPUS_IDLE :
							 SCLASS_NODE_IDLE;
	return offer;
}

/* T3, among the nodes that give the most of `*units`, which it lowers to that.
 */
static int best_node(sim_t *sim, const sim_node_t *nodes,
		     const sclass_demand_t *demand, int64_t *units)
{
	sclass_offer_t best = { .node = -1 };
	int64_t most = -1;

	NODESET_FOR_EACH (node, sim->left) {
		sclass_offer_t offer = offer_of(sim, nodes, node);
		int64_t given = *units ? units_on(&nodes[node], demand) : 0;

		sim->steps++;
		given = MIN(given, *units);
		if (given > most || (given == most &&
				     sclass_offer_compare(&offer, &best) < 0)) {
			best = offer;
			most = given;
		}
	}
	*units = most;
	return best.node;
}

bool allocator_place(sim_t *sim, const sim_node_t *nodes,
		     const sclass_demand_t *demand, const nodeset_t *offered)
{
	holdings_t *placed = &sim->placed;
	int64_t lacking = demand->units, there = 0;

	if (nodeset_count(offered) < demand->min_nodes)
		return false;
	if (lacking)
		NODESET_FOR_EACH (node, offered)
			there += units_on(&nodes[node], demand);
	if (there < lacking)
		return false;
	nodeset_assign(sim->left, offered);
	for (placed->count = 0; lacking || placed->count < demand->min_nodes;) {
		int later = MAX(demand->min_nodes - placed->count - 1, 0);
		int64_t units = lacking - later * demand->min_node_units;
		holding_t holding = { .node = best_node(sim, nodes, demand,
							&units) };

		if (holding.node < 0 || placed->count == demand->max_nodes)
			return false;
		for (int i = 0; i < MODEL_KINDS; i++)
			holding.of[i] =
				demand->whole_nodes ?
					nodes[holding.node].free[i] :
					demand->base.of[i] +
						units * demand->unit.of[i];
		SCLASS_APPEND(*placed, holding);
		nodeset_put(sim->left, holding.node, false);
		lacking -= units;
	}
	return true;
}

static void count_holding(sim_t *sim, const holding_t *holding, int sign)
{
	sim_node_t *node = &sim->nodes[holding->node];

	for (int i = 0; i < MODEL_KINDS; i++)
		node->free[i] -= sign * holding->of[i];
	nodeset_put(sim->with_free_gpus, holding->node,
		    node->free[SCLASS_GPUS] > 0);
}

void allocator_take(sim_t *sim, const sim_job_t *job)
{
	for (int i = 0; i < job->holding_count; i++) {
		tenant_t tenant = { job, &job->holdings[i], job->limit_at };
		sim_node_t *node = &sim->nodes[tenant.holding->node];
		int at = node->tenants.count;

		SCLASS_APPEND(node->tenants, tenant);
		for (; at && node->tenants.items[at - 1].until > tenant.until;
		     at--)
			node->tenants.items[at] = node->tenants.items[at - 1];
		node->tenants.items[at] = tenant;
		count_holding(sim, tenant.holding, 1);
	}
}

void allocator_release(sim_t *sim, const sim_job_t *job)
{
	for (int i = 0; i < job->holding_count; i++) {
		sim_node_t *node = &sim->nodes[job->holdings[i].node];
		tenant_t *tenants = node->tenants.items;
		int at = 0;

		while (tenants[at].job != job)
			at++;
		memmove(&tenants[at], &tenants[at + 1],
			(--node->tenants.count - at) * sizeof(tenant_t));
		count_holding(sim, &job->holdings[i], -1);
	}
	sim->releases++;
}
