/* The last word on a set of victims: cons_tres's, and the quota's (P2). */
#include "plugin/controller/preemption/confirm.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/preemption/sharing.h"
#include "plugin/controller/preemption/trial.h"

bitstr_t *confirm_nodes(const case_t *at, const sclass_plan_t *plan,
			int component)
{
	bitstr_t *nodes = bit_alloc(node_record_count);

	for (int i = 0; i < at->ledger->node_count; i++)
		if (plan->component[i] == component)
			bit_set(nodes, at->ledger->node_index[i]);
	return nodes;
}

static void add_if_on(list_t *jobs, job_record_t *leader, bitstr_t *nodes,
		      bool only_leaving)
{
	FOR_EACH_COMPONENT (job, leader)
		if ((only_leaving ? job_is_leaving(job) : job_is_active(job)) &&
		    bit_overlap_any(job->node_bitmap, nodes))
			list_append(jobs, job);
}

static bool fits(const case_t *at, const sclass_plan_t *plan, int component,
		 bitstr_t *nodes)
{
	list_t *gone = list_create(NULL);
	bool does_fit;
	int count;
	const runner_t *runners = census_runners(&count);

	for (int i = 0; i < count; i++)
		add_if_on(gone, runners[i].job, nodes, true);
	for (int i = 0; i < at->ledger->candidate_count; i++)
		if (plan->stops[i])
			add_if_on(gone, at->ledger->leaders[i], nodes, false);
	does_fit = sharing_narrow(&at->components[component].demand,
				  &at->ledger->kinds, gone, nodes) &&
		   trial_fits(job_component(at->leader, component),
			      queue_part(at->queue), nodes, gone);
	FREE_NULL_LIST(gone);
	return does_fit;
}

/* What is free on each node after the stops. Free it. */
static sclass_amount_t *count_free(const ledger_t *ledger,
				   const sclass_plan_t *plan)
{
	sclass_amount_t *free = xcalloc(ledger->node_count + 1, sizeof(*free));

	for (int i = 0; i < ledger->node_count; i++)
		free[i] = ledger->nodes[i].free;
	for (int i = 0; i < ledger->candidate_count; i++) {
		const sclass_candidate_t *candidate = &ledger->candidates[i];

		for (int j = 0; plan->stops[i] && j < candidate->holding_count;
		     j++)
			amount_add(&free[candidate->holdings[j].node],
				   &candidate->holdings[j].amount, 1);
	}
	return free;
}

/* cons_tres knows nothing of claims, so it gets only nodes with room left. */
static bitstr_t *roomy_nodes(const case_t *at, const sclass_plan_t *plan,
			     int index, const sclass_amount_t *free)
{
	const component_t *component = &at->components[index];
	sclass_amount_t least = demand_least(&component->demand);
	bitstr_t *nodes = bit_alloc(node_record_count);

	for (int i = 0; i < at->ledger->node_count; i++)
		if (plan->component[i] < 0 &&
		    at->ledger->demands[index].usable[i] &&
		    amount_covers(&free[i], &least) &&
		    !(component->demand.whole_nodes &&
		      at->ledger->nodes[i].pinned))
			bit_set(nodes, at->ledger->node_index[i]);
	return nodes;
}

static bool fits_anywhere(const case_t *at, sclass_plan_t *plan,
			  const sclass_amount_t *free)
{
	bool all_fit = true;

	for (int i = 0; i < at->ledger->node_count; i++)
		plan->component[i] = -1;
	for (int i = 0; all_fit && i < at->count; i++) {
		bitstr_t *nodes = roomy_nodes(at, plan, i, free);

		if ((all_fit = fits(at, plan, i, nodes)))
			FOR_EACH_NODE (index, nodes)
				plan->component[at->ledger->slot[index]] = i;
		FREE_NULL_BITMAP(nodes);
	}
	return all_fit;
}

static bool fits_as_planned(const case_t *at, const sclass_plan_t *plan)
{
	bool all_fit = true;

	for (int i = 0; all_fit && i < at->count; i++) {
		bitstr_t *nodes = confirm_nodes(at, plan, i);

		all_fit = fits(at, plan, i, nodes);
		FREE_NULL_BITMAP(nodes);
	}
	return all_fit;
}

sclass_need_t confirm_need(const case_t *at, const sclass_plan_t *plan)
{
	sclass_need_t need = { 0 };

	for (int i = 0; at->queue->quota && i < at->count; i++) {
		bitstr_t *nodes = confirm_nodes(at, plan, i);
		sclass_stock_t stock = quota_stock(at->queue->quota, nodes);
		job_record_t *job = job_component(at->leader, i);
		/* With a range of nodes, the gate takes it down to the least.
		 */
		int count = at->components[i].demand.units ?
				    bit_set_count(nodes) :
				    at->components[i].demand.min_nodes;
		job_visit_t visit;

		(void) job_visit(&visit, job, queue_part(at->queue));
		quota_add_need(&need, at->queue, job, count, &stock);
		job_visit_end(&visit);
		FREE_NULL_BITMAP(nodes);
	}
	return need;
}

/* The model counts the least that a job needs, and of no type unless named. */
static bool fits_the_quota(const case_t *at, const sclass_plan_t *plan,
			   const sclass_amount_t *free)
{
	const sclass_quota_t *quota = at->queue->quota;
	const ledger_t *ledger = at->ledger;
	sclass_need_t need = confirm_need(at, plan);
	sclass_stock_t stock = { 0 };
	tally_t room = at->room;

	for (int limit = 0; limit < quota->count; limit++) {
		int kind = kinds_find_gpus(&ledger->kinds,
					   quota->limits[limit].type);

		for (int i = 0; i < ledger->candidate_count; i++)
			if (plan->stops[i])
				room.by_limit[limit] +=
					ledger->candidates[i]
						.quota_relief[limit];
		for (int i = 0; kind >= 0 && i < ledger->node_count; i++)
			if (plan->component[i] >= 0)
				stock.by_limit[limit] += free[i].of[kind];
	}
	for (int i = 0; i < ledger->node_count; i++)
		if (plan->component[i] >= 0)
			stock.total += free[i].of[RESOURCE_GPUS];
	return quota_fits(at->queue, &room, &need, &stock);
}

bool confirm_plan(void *arg, sclass_plan_t *plan, bool anywhere)
{
	const case_t *at = arg;
	sclass_amount_t *free = count_free(at->ledger, plan);
	bool is_confirmed =
		(anywhere ? fits_anywhere(at, plan, free) :
			    fits_as_planned(at, plan)) &&
		(!at->queue->quota || fits_the_quota(at, plan, free));

	xfree(free);
	return is_confirmed;
}
