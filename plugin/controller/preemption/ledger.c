/* Some nodes, with what is free on them and who could be stopped there. */
#include "plugin/controller/preemption/ledger.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/preemption/eviction.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/quota/quota.h"

ledger_t *ledger_create(const kinds_t *kinds, bitstr_t *nodes)
{
	ledger_t *ledger = xmalloc(sizeof(*ledger));
	int count = bit_set_count(nodes);

	ledger->kinds = *kinds;
	ledger->bitmap = bit_copy(nodes);
	ledger->nodes = xcalloc(count + 1, sizeof(*ledger->nodes));
	ledger->node_index = xcalloc(count + 1, sizeof(int));
	ledger->slot = xcalloc(bit_size(nodes) + 1, sizeof(int));
	for (int i = 0; i < bit_size(nodes); i++)
		ledger->slot[i] = -1;
	FOR_EACH_NODE (index, nodes) {
		const node_record_t *node = node_record_table_ptr[index];
		sclass_node_t *entry = &ledger->nodes[ledger->node_count];

		entry->free = node_capacity(node, kinds);
		entry->free_gpus = UINT64_MAX;
		entry->weight = node->weight;
		ledger->node_index[ledger->node_count] = index;
		ledger->slot[index] = ledger->node_count++;
	}
	return ledger;
}

static void free_const(const void *pointer)
{
	void *owned = (void *) pointer;

	xfree(owned);
}

static void free_demands(ledger_t *ledger)
{
	for (int i = 0; i < ledger->demand_count; i++) {
		free_const(ledger->demands[i].usable);
		free_const(ledger->demands[i].required);
	}
	xfree(ledger->demands);
}

void ledger_destroy(ledger_t *ledger)
{
	for (int i = 0; i < ledger->candidate_count; i++)
		free_const(ledger->candidates[i].holdings);
	free_demands(ledger);
	xfree(ledger->candidates);
	xfree(ledger->leaders);
	xfree(ledger->slot);
	xfree(ledger->node_index);
	xfree(ledger->nodes);
	FREE_NULL_BITMAP(ledger->bitmap);
	xfree(ledger);
}

/* Components of one job may share a node, and a candidate has one entry. */
static void add_holding(sclass_holding_t *holdings, int *count, int earlier,
			const sclass_holding_t *holding)
{
	for (int i = 0; i < earlier; i++) {
		if (holdings[i].node == holding->node) {
			amount_add(&holdings[i].amount, &holding->amount, 1);
			holdings[i].gpus |= holding->gpus;
			return;
		}
	}
	holdings[(*count)++] = *holding;
}

/* Without `holdings` to note them in, the job stays. */
static void occupy(ledger_t *ledger, const job_record_t *job,
		   sclass_holding_t *holdings, int *count)
{
	int nth = -1, earlier = holdings ? *count : 0;

	if (!bit_overlap_any(job->node_bitmap, ledger->bitmap))
		return;
	FOR_EACH_NODE (index, job->job_resrcs->node_bitmap) {
		int slot = ledger->slot[index];
		sclass_holding_t holding;

		if (!job->job_resrcs->cpus[++nth] || slot < 0)
			continue;
		holding = job_holding(job, nth, &ledger->kinds);
		holding.node = slot;
		amount_add(&ledger->nodes[slot].free, &holding.amount, -1);
		ledger->nodes[slot].free_gpus &= ~holding.gpus;
		if (holdings)
			add_holding(holdings, count, earlier, &holding);
		else
			ledger->nodes[slot].pinned = true;
	}
}

static bool is_of_use(const ledger_t *ledger, job_record_t *leader,
		      const preemptor_t *preemptor, const queue_t *queue)
{
	if (queue == preemptor->queue && queue->quota)
		return true;
	FOR_EACH_COMPONENT (job, leader)
		if (job_is_active(job) &&
		    bit_overlap_any(job->node_bitmap, ledger->bitmap))
			return true;
	return false;
}

static void add_candidate(ledger_t *ledger, const runner_t *runner,
			  const preemptor_t *preemptor)
{
	sclass_candidate_t *candidate =
		&ledger->candidates[ledger->candidate_count];
	job_record_t *leader = runner->job;
	sclass_holding_t *holdings;
	size_t node_count = 1;

	FOR_EACH_COMPONENT (job, leader)
		node_count += job_is_active(job) ? job->job_resrcs->nhosts : 0;
	holdings = xcalloc(node_count, sizeof(*holdings));
	*candidate = (sclass_candidate_t){
		.job_id = leader->job_id,
		.class = runner->class,
		.start_time = leader->start_time,
		.lost_work = eviction_lost_work(leader),
		.holdings = holdings,
	};
	FOR_EACH_COMPONENT (job, leader) {
		tally_t held;

		if (!job_is_active(job))
			continue;
		occupy(ledger, job, holdings, &candidate->holding_count);
		if (runner->queue != preemptor->queue)
			continue;
		held = quota_held(runner->queue, job);
		for (int i = 0; i < SCLASS_MAX_QUOTA_LIMITS; i++)
			candidate->quota_relief[i] += held.by_limit[i];
	}
	ledger->leaders[ledger->candidate_count++] = leader;
}

static bool is_candidate(const ledger_t *ledger, const runner_t *runner,
			 const preemptor_t *preemptor)
{
	return preemptor &&
	       sclass_may_preempt(preemptor->class, runner->class,
				  preemptor->queue == runner->queue) &&
	       is_of_use(ledger, runner->job, preemptor, runner->queue) &&
	       eviction_is_allowed(runner->job, preemptor->job);
}

/* Oversubscription and claims can take more than there is. */
static void clamp(sclass_node_t *node)
{
	for (int i = 0; i < SCLASS_MAX_RESOURCES; i++)
		node->free.of[i] = MAX(node->free.of[i], 0);
}

void ledger_add_jobs(ledger_t *ledger, const preemptor_t *preemptor)
{
	int count;
	const runner_t *runners = census_runners(&count);

	if (preemptor) {
		ledger->candidates =
			xcalloc(count + 1, sizeof(*ledger->candidates));
		ledger->leaders = xcalloc(count + 1, sizeof(job_record_t *));
	}
	for (int i = 0; i < count; i++) {
		if (is_candidate(ledger, &runners[i], preemptor)) {
			add_candidate(ledger, &runners[i], preemptor);
			continue;
		}
		FOR_EACH_COMPONENT (job, runners[i].job)
			if (job_is_active(job) && !job_is_leaving(job))
				occupy(ledger, job, NULL, NULL);
	}
	for (int i = 0; i < ledger->node_count; i++)
		clamp(&ledger->nodes[i]);
}

/* GPUs of no named type must be of this one once the others have run out. */
static int64_t amount_of_kind(const ledger_t *ledger, int kind, int index,
			      const kinds_t *kinds,
			      const sclass_amount_t *amount)
{
	uint32_t gres = ledger->kinds.of[kind].gres;
	int same = kinds_find(kinds, gres, ledger->kinds.of[kind].type);
	sclass_amount_t has;

	if (kind <= RESOURCE_GPUS || same >= 0)
		return amount->of[kind <= RESOURCE_GPUS ? kind : same];
	if (gres != kinds->of[RESOURCE_GPUS].gres)
		return 0;
	has = node_capacity(node_record_table_ptr[index], &ledger->kinds);
	return MAX(amount->of[RESOURCE_GPUS] -
			   (has.of[RESOURCE_GPUS] - has.of[kind]),
		   0);
}

void ledger_take(ledger_t *ledger, bitstr_t *nodes, const kinds_t *kinds,
		 const sclass_amount_t *amount)
{
	FOR_EACH_NODE (index, nodes) {
		sclass_node_t *node;

		if (index >= bit_size(ledger->bitmap) ||
		    ledger->slot[index] < 0)
			continue;
		node = &ledger->nodes[ledger->slot[index]];
		node->pinned = true;
		for (int kind = 0; kind < ledger->kinds.count; kind++)
			node->free.of[kind] -=
				amount ? amount_of_kind(ledger, kind, index,
							kinds, amount) :
					 node->free.of[kind];
		clamp(node);
	}
}

static const bool *by_slot(const ledger_t *ledger, bitstr_t *nodes)
{
	bool *flags;

	if (!nodes)
		return NULL;
	flags = xcalloc(ledger->node_count + 1, sizeof(*flags));
	for (int i = 0; i < ledger->node_count; i++)
		flags[i] = bit_test(nodes, ledger->node_index[i]);
	return flags;
}

sclass_problem_t ledger_problem(ledger_t *ledger, const component_t *components,
				int count)
{
	free_demands(ledger);
	ledger->demands = xcalloc(count, sizeof(*ledger->demands));
	ledger->demand_count = count;
	for (int i = 0; i < count; i++) {
		sclass_demand_t *demand = &ledger->demands[i];

		*demand = components[i].demand;
		demand->usable = by_slot(ledger, components[i].usable);
		demand->required = by_slot(ledger, components[i].required);
	}
	return (sclass_problem_t){
		.resource_count = ledger->kinds.count,
		.nodes = ledger->nodes,
		.node_count = ledger->node_count,
		.candidates = ledger->candidates,
		.candidate_count = ledger->candidate_count,
		.demands = ledger->demands,
		.demand_count = count,
	};
}
