/* What other jobs may have of claimed nodes: all that no holder needs (P3). */
#include "plugin/sched/spare.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/snapshot.h"

/* With the firm claims, which bind everybody. */
static snapshot_t *claimed_nodes(sched_t *sched)
{
	sclass_kinds_t kinds = sclass_kinds_basic();
	nodeset_t *nodes;

	if (sched->spare && sched->spare_for == sched->generation.usage)
		return sched->spare;
	nodes = nodeset_create(sched->node_count);
	FOR_EACH (claim_t, claim, sched->claims)
		nodeset_add(nodes, claim->footprint.nodes);
	snapshot_destroy(sched->spare);
	sched->spare = snapshot_create(sched, &kinds, nodes);
	sched->spare_for = sched->generation.usage;
	snapshot_add_jobs(sched, sched->spare, NULL);
	FOR_EACH (claim_t, claim, sched->claims)
		if (claim_is_firm(claim))
			snapshot_add_claim(sched, sched->spare, claim, NULL);
	free(nodes);
	return sched->spare;
}

void spare_narrow(sched_t *sched, const record_t *record, nodeset_t *nodes)
{
	const sclass_amount_t one_cpu = { .of[SCLASS_CPUS] = 1 };
	snapshot_t own;

	if (nodeset_is_empty(nodes))
		return;
	own = *claimed_nodes(sched);
	free(sched->spare_nodes);
	sched->spare_nodes = own.nodes =
		sclass_copy(own.nodes, own.node_count, sizeof(*own.nodes));
	FOR_EACH (claim_t, claim, sched->claims) {
		if (!claim_binds(claim, record))
			continue;
		/* A claim is of amounts, and cannot keep particular cores. */
		if (claim->footprint.is_tied_to_sockets)
			nodeset_remove(nodes, claim->footprint.nodes);
		else if (!claim_is_firm(claim))
			snapshot_add_claim(sched, &own, claim, NULL);
	}
	NODESET_FOR_EACH (node, nodes)
		if (!sched->nodes[node].has_like_gpus ||
		    !sclass_sched_can_spare(sched, node, &one_cpu))
			nodeset_put(nodes, node, false);
}

bool sclass_sched_can_spare(const sclass_sched_t *sched, int node,
			    const sclass_amount_t *amount)
{
	return sclass_amount_covers(
		&sched->spare_nodes[sched->spare->slot[node]].free, amount);
}
