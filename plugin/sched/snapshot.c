/* Some nodes, with what is free on them and who could be stopped there. */
#include "plugin/sched/snapshot.h"
#include "plugin/sched/job.h"
#include "plugin/sched/nodes.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/victim.h"

/*
 * Jobs that cannot be neighbours are a matter of one more resource: the subject
 * needs all of a node's access, and each job that excludes it holds a little.
 */
#define FULL_ACCESS (1 << 20)

typedef SCLASS_ARRAY(sclass_holding_t) holdings_t;

snapshot_t *snapshot_create(const sched_t *sched, const sclass_kinds_t *kinds,
			    const nodeset_t *nodes)
{
	snapshot_t *snapshot = sclass_alloc(1, sizeof(*snapshot));

	snapshot->kinds = *kinds;
	snapshot->access = -1;
	snapshot->claimed = nodeset_create(sched->node_count);
	SCLASS_NEW(snapshot->nodes, nodeset_count(nodes));
	SCLASS_NEW(snapshot->node_index, nodeset_count(nodes));
	SCLASS_NEW(snapshot->slot, sched->node_count);
	for (int i = 0; i < sched->node_count; i++)
		snapshot->slot[i] = -1;
	NODESET_FOR_EACH (index, nodes) {
		snapshot->nodes[snapshot->node_count] = (sclass_node_t){
			.free = node_amount(&sched->nodes[index], kinds),
			.free_gpus = UINT64_MAX,
			.weight = sched->nodes[index].weight,
		};
		snapshot->node_index[snapshot->node_count] = index;
		snapshot->slot[index] = snapshot->node_count++;
	}
	return snapshot;
}

static void free_demands(snapshot_t *snapshot)
{
	for (int i = 0; i < snapshot->demand_count; i++) {
		free((void *) snapshot->demands[i].usable);
		free((void *) snapshot->demands[i].required);
	}
	free(snapshot->demands);
}

void snapshot_destroy(snapshot_t *snapshot)
{
	if (!snapshot)
		return;
	for (int i = 0; i < snapshot->candidates.count; i++)
		free((void *) snapshot->candidates.items[i].holdings);
	for (int i = 0; i < snapshot->occupants.count; i++)
		free(snapshot->occupants.items[i].excluded);
	free_demands(snapshot);
	free(snapshot->candidates.items);
	free(snapshot->occupants.items);
	free(snapshot->claimed);
	free(snapshot->slot);
	free(snapshot->node_index);
	free(snapshot->nodes);
	free(snapshot);
}

/* False if the kinds are full: the host's dry run then finds the conflict. */
static bool count_access(snapshot_t *snapshot)
{
	if (snapshot->access >= 0)
		return true;
	snapshot->access = sclass_kinds_add(
		&snapshot->kinds, (sclass_resource_t){ SCLASS_NODE_ACCESS, 0 });
	for (int i = 0; snapshot->access >= 0 && i < snapshot->node_count; i++)
		snapshot->nodes[i].free.of[snapshot->access] = FULL_ACCESS;
	return snapshot->access >= 0;
}

/* Takes `nodes` over. Returns those that the other job keeps the subject off.
 */
static nodeset_t *find_excluded(sched_t *sched, const subject_t *subject,
				uint32_t other_id, int other_queue,
				nodeset_t *nodes)
{
	const record_t *record = subject->record;

	if (ASK_HOST(sched, excludes, record->job->id,
		     record->line->queue->index, other_id, other_queue, nodes))
		return nodes;
	free(nodes);
	return NULL;
}

/* `entries` has, by slot, a guess at the holding's index. */
static sclass_holding_t *holding_on(holdings_t *holdings, int *entries,
				    int slot)
{
	if (entries[slot] >= holdings->count ||
	    holdings->items[entries[slot]].node != slot) {
		entries[slot] = holdings->count;
		SCLASS_APPEND(*holdings, (sclass_holding_t){ .node = slot });
	}
	return &holdings->items[entries[slot]];
}

static void list_holdings(snapshot_t *snapshot, const occupant_t *occupant,
			  holdings_t *holdings, int *entries)
{
	const sclass_running_t *facts = &occupant->job->run->facts;

	holdings->count = 0;
	for (int i = 0; i < facts->portion_count; i++) {
		const sclass_portion_t *portion = &facts->portions[i];
		int slot = snapshot->slot[portion->node];
		sclass_holding_t *holding;

		if (slot < 0)
			continue;
		holding = holding_on(holdings, entries, slot);
		sclass_amount_put(&holding->amount, &snapshot->kinds,
				  portion->resource, portion->count);
		holding->gpus |= portion->gpus;
	}
	if (!occupant->excluded || !count_access(snapshot))
		return;
	NODESET_FOR_EACH (index, occupant->excluded)
		if (snapshot->slot[index] >= 0)
			holding_on(holdings, entries, snapshot->slot[index])
				->amount.of[snapshot->access] = 1;
}

/* The class as which the subject may stop it, if at all, and with what grace.
 */
static sclass_class_t class_as_victim(sched_t *sched, const subject_t *subject,
				      const job_t *job, int64_t *grace)
{
	const line_t *line = subject->record->line;
	const sclass_request_model_t *model = &subject->option->model;
	const sclass_running_t *facts = &job->run->facts;
	sclass_attempt_t attempt = { subject->record->job->id,
				     line->queue->index,
				     subject->option->way.id };

	if (!subject->may_preempt || job_is_leaving(job) ||
	    job->id == model->protected_id ||
	    (victim_is_paused(line, job->run->queue) &&
	     !subject->disregards_pause))
		return SCLASS_NO_CLASS;
	if (model->reclaims && facts->is_borrower &&
	    (*grace = ASK_HOST(sched, reclaim_grace, &attempt, job->id)) >= 0)
		return SCLASS_SHARED_CLUSTER;
	*grace = facts->grace;
	return victim_is_allowed(line, job) ? facts->class : SCLASS_NO_CLASS;
}

/* The limits of the subject's quota come first, and then its shortfalls. */
static void count_relief(const subject_t *subject, const run_t *run,
			 int64_t *relief)
{
	const quota_t *quota = quota_of(subject->record);

	if (quota->limits) {
		sclass_tally_t gpus = quota_relief(quota, run);

		for (int i = 0; i < quota_count(quota); i++)
			*relief++ = gpus.by_limit[i];
	}
	for (int i = 0; i < subject->overrun->shortfalls.count; i++)
		*relief++ = subject->overrun->relief[i][run->index];
}

static void add_if_candidate(sched_t *sched, snapshot_t *snapshot,
			     const subject_t *subject, occupant_t *occupant,
			     const holdings_t *holdings)
{
	const job_t *job = occupant->job;
	int64_t grace = 0;
	sclass_candidate_t candidate = {
		.job_id = job->id,
		.class = class_as_victim(sched, subject, job, &grace),
		.start_time = job->run->facts.start_time,
		.holding_count = holdings->count,
	};

	if (!candidate.class ||
	    victim_leaves_at(sched, job, grace) >= subject->gone_before)
		return;
	candidate.lost_work = victim_cost(sched, job);
	candidate.holdings = sclass_copy(holdings->items, holdings->count,
					 sizeof(*holdings->items));
	count_relief(subject, job->run, candidate.quota_relief);
	occupant->leaves_at = victim_leaves_at(sched, job, grace);
	occupant->candidate = snapshot->candidates.count;
	SCLASS_APPEND(snapshot->candidates, candidate);
}

/* Oversubscription and claims can take more than there is. */
static void take(sclass_node_t *node, const sclass_amount_t *amount)
{
	for (int i = 0; i < SCLASS_MAX_RESOURCES; i++)
		node->free.of[i] = MAX(node->free.of[i] - amount->of[i], 0);
}

static bool counts_against(const subject_t *subject, const run_t *run)
{
	return subject &&
	       (quotas_overlap(quota_of(subject->record), run->quota) ||
		overrun_is_relieved_by(subject->overrun, run->index));
}

static occupant_t occupant_of(sched_t *sched, const subject_t *subject,
			      job_t *job)
{
	const sclass_running_t *facts = &job->run->facts;
	occupant_t occupant = { .job = job, .candidate = -1 };

	if (job_is_leaving(job)) {
		occupant.leaves_at = MAX(facts->end_time, now_seconds(sched));
		occupant.is_leaving =
			!subject || occupant.leaves_at < subject->gone_before;
	}
	if (subject &&
	    (facts->is_exclusive || subject->option->model.is_exclusive))
		occupant.excluded =
			find_excluded(sched, subject, job->id, facts->queue,
				      portions_nodes(sched, facts->portions,
						     facts->portion_count));
	return occupant;
}

void snapshot_add_jobs(sched_t *sched, snapshot_t *snapshot,
		       const subject_t *subject)
{
	int *entries = sclass_alloc(snapshot->node_count, sizeof(*entries));
	holdings_t holdings = { 0 };

	FOR_EACH (job_t, job, sched->running) {
		occupant_t occupant = occupant_of(sched, subject, job);

		list_holdings(snapshot, &occupant, &holdings, entries);
		if (!holdings.count && !occupant.excluded &&
		    !counts_against(subject, job->run))
			continue;
		if (subject) {
			add_if_candidate(sched, snapshot, subject, &occupant,
					 &holdings);
			SCLASS_APPEND(snapshot->occupants, occupant);
		}
		for (int i = 0; !occupant.is_leaving && i < holdings.count;
		     i++) {
			const sclass_holding_t *holding = &holdings.items[i];
			sclass_node_t *node = &snapshot->nodes[holding->node];

			take(node, &holding->amount);
			node->free_gpus &= ~holding->gpus;
			node->pinned |= occupant.candidate < 0;
		}
	}
	free(holdings.items);
	free(entries);
}

/* GPUs of no named type must be of a kind's once the others have run out. */
static sclass_amount_t amount_of_share(const snapshot_t *snapshot,
				       const node_t *node,
				       const footprint_t *footprint,
				       const share_t *share)
{
	sclass_amount_t has = node_amount(node, &snapshot->kinds);
	sclass_amount_t amount = { 0 };

	if (share->is_whole)
		return has;
	for (int i = 0; i < snapshot->kinds.count; i++) {
		int same = sclass_kinds_find(&footprint->kinds,
					     snapshot->kinds.of[i]);

		if (same >= 0 && i != snapshot->access)
			amount.of[i] = share->each.of[same];
		if (snapshot->kinds.of[i].name == SCLASS_GPUS)
			amount.of[i] =
				MAX(amount.of[i],
				    share->each.of[SCLASS_GPUS] -
					    (has.of[SCLASS_GPUS] - has.of[i]));
	}
	return amount;
}

void snapshot_add_claim(sched_t *sched, snapshot_t *snapshot,
			const claim_t *claim, const subject_t *subject)
{
	const footprint_t *footprint = &claim->footprint;
	nodeset_t *excluded = NULL;

	nodeset_add(snapshot->claimed, footprint->nodes);
	for (const share_t *share = footprint->shares;
	     share < footprint->shares + footprint->count; share++) {
		NODESET_FOR_EACH (index, share->nodes) {
			int slot = snapshot->slot[index];
			sclass_amount_t amount;

			if (slot < 0)
				continue;
			amount = amount_of_share(snapshot, &sched->nodes[index],
						 footprint, share);
			snapshot->nodes[slot].pinned = true;
			take(&snapshot->nodes[slot], &amount);
		}
	}
	if (subject &&
	    (footprint->is_exclusive || subject->option->model.is_exclusive))
		excluded = find_excluded(sched, subject, claim->job->id,
					 footprint->queue->index,
					 nodeset_copy(footprint->nodes));
	if (excluded && count_access(snapshot))
		NODESET_FOR_EACH (index, excluded)
			if (snapshot->slot[index] >= 0)
				snapshot->nodes[snapshot->slot[index]]
					.free.of[snapshot->access]--;
	free(excluded);
}

static const bool *by_slot(const snapshot_t *snapshot, const nodeset_t *nodes)
{
	bool *flags;

	if (!nodes)
		return NULL;
	SCLASS_NEW(flags, snapshot->node_count);
	for (int i = 0; i < snapshot->node_count; i++)
		flags[i] = nodeset_has(nodes, snapshot->node_index[i]);
	return flags;
}

sclass_problem_t snapshot_problem(snapshot_t *snapshot,
				  const sclass_request_model_t *model)
{
	free_demands(snapshot);
	SCLASS_NEW(snapshot->demands, model->count);
	snapshot->demand_count = model->count;
	for (int i = 0; i < model->count; i++) {
		sclass_demand_t *demand = &snapshot->demands[i];

		*demand = model->components[i].demand;
		demand->usable = by_slot(snapshot, model->components[i].usable);
		demand->required =
			by_slot(snapshot, model->components[i].required);
		if (snapshot->access >= 0)
			demand->base.of[snapshot->access] = FULL_ACCESS;
	}
	return (sclass_problem_t){
		.resource_count = snapshot->kinds.count,
		.nodes = snapshot->nodes,
		.node_count = snapshot->node_count,
		.candidates = snapshot->candidates.items,
		.candidate_count = snapshot->candidates.count,
		.demands = snapshot->demands,
		.demand_count = model->count,
	};
}

nodeset_t *snapshot_nodes_of(const sched_t *sched, const snapshot_t *snapshot,
			     const sclass_plan_t *solution, int component)
{
	nodeset_t *nodes = nodeset_create(sched->node_count);

	for (int i = 0; i < snapshot->node_count; i++)
		if (solution->component[i] == component)
			nodeset_put(nodes, snapshot->node_index[i], true);
	return nodes;
}

bool occupant_matters_on(const occupant_t *occupant, const nodeset_t *nodes)
{
	return job_runs_on(occupant->job, nodes) ||
	       (occupant->excluded &&
		nodeset_overlaps(occupant->excluded, nodes));
}
