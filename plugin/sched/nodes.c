/* What the host tells of nodes, queues and reservations. */
#include "plugin/sched/nodes.h"
#include "plugin/sched/quota.h"

sclass_amount_t node_amount(const node_t *node, const sclass_kinds_t *kinds)
{
	sclass_amount_t amount = { 0 };

	for (int i = 0; i < node->count; i++)
		sclass_amount_put(&amount, kinds, node->capacity[i].resource,
				  node->capacity[i].count);
	return amount;
}

int64_t portions_gpus(const sclass_portion_t *portions, int count,
		      uint32_t type)
{
	int64_t gpus = 0;

	for (int i = 0; i < count; i++)
		if (portions[i].resource.name == SCLASS_GPUS &&
		    (!type || portions[i].resource.type == type))
			gpus += portions[i].count;
	return gpus;
}

nodeset_t *portions_nodes(const sched_t *sched,
			  const sclass_portion_t *portions, int count)
{
	nodeset_t *nodes = nodeset_create(sched->node_count);

	for (int i = 0; i < count; i++)
		nodeset_put(nodes, portions[i].node, true);
	return nodes;
}

void sclass_sched_rules_changed(sclass_sched_t *sched, int64_t now)
{
	sched->now = now;
	trace(sched, "nodes, queues or reservations have changed");
	note_change(sched, CHANGE_LAYOUT);
	sched->widened_in = sched->generation.layout;
}

void sclass_sched_set_node(sclass_sched_t *sched, int64_t now, int index,
			   const sclass_node_setup_t *setup)
{
	node_t *node = &sched->nodes[index];

	node->idle_gpus += portions_gpus(setup->capacity, setup->count, 0) -
			   portions_gpus(node->capacity, node->count, 0);
	free(node->capacity);
	node->capacity = sclass_copy(setup->capacity, setup->count,
				     sizeof(*setup->capacity));
	node->count = setup->count;
	node->weight = setup->weight;
	node->has_like_gpus = setup->has_like_gpus;
	sclass_sched_rules_changed(sched, now);
}

void sclass_sched_set_queue(sclass_sched_t *sched, int64_t now, int queue,
			    const sclass_queue_setup_t *setup,
			    const nodeset_t *nodes)
{
	queue_t *known = &sched->queues[queue];

	for (sclass_class_t class = 0; class < SCLASS_CLASS_COUNT; class ++) {
		known->quotas[class] = quota_make(sched, setup->name, class);
		known->patience[class] = sclass_config_patience(
			sched->config, setup->name, class);
	}
	known->is_paused = setup->is_paused;
	nodeset_assign(known->nodes, nodes);
	sclass_sched_rules_changed(sched, now);
}

void sclass_sched_set_node_states(sclass_sched_t *sched, int64_t now,
				  const sclass_node_states_t *states)
{
	sclass_node_states_t *known = &sched->states;
	nodeset_t *available = nodeset_copy(states->up);

	sched->now = now;
	nodeset_add(available, states->returning);
	nodeset_add(available, states->unregistered);
	if (!nodeset_covers(sched->available, available))
		sclass_sched_rules_changed(sched, now);
	else if (!nodeset_equals(sched->available, available) ||
		 !nodeset_equals(known->unregistered, states->unregistered))
		note_change(sched, CHANGE_LAYOUT);
	else if (!nodeset_equals(known->up, states->up))
		note_change(sched, CHANGE_RELEASE);
	else if (!nodeset_equals(known->completing, states->completing))
		note_change(sched, CHANGE_USAGE);
	free(sched->available);
	sched->available = available;
	nodeset_assign(known->up, states->up);
	nodeset_assign(known->returning, states->returning);
	nodeset_assign(known->unregistered, states->unregistered);
	nodeset_assign(known->completing, states->completing);
}
