/* Whether a queue's quota has room (A1). */
#include "plugin/sched/quota.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/job.h"
#include "plugin/sched/nodes.h"

static int limit_count(const queue_t *queue)
{
	return queue && queue->setup.quota ? queue->setup.quota->count : 0;
}

void tally_add(sclass_tally_t *tally, const sclass_tally_t *other, int sign)
{
	for (int i = 0; i < SCLASS_MAX_QUOTA_LIMITS; i++)
		tally->by_limit[i] += sign * other->by_limit[i];
}

sclass_tally_t quota_held_by(const run_t *run)
{
	sclass_tally_t held = { 0 };

	for (int i = 0; i < limit_count(run->queue); i++)
		held.by_limit[i] = portions_gpus(
			run->facts.portions, run->facts.portion_count,
			run->queue->setup.gpu_types[i]);
	return held;
}

sclass_tally_t quota_size(const queue_t *queue)
{
	sclass_tally_t size = { 0 };

	for (int i = 0; i < limit_count(queue); i++)
		size.by_limit[i] = queue->setup.quota->limits[i].gpus;
	return size;
}

sclass_tally_t quota_left(const queue_t *queue)
{
	sclass_tally_t room = quota_size(queue);

	tally_add(&room, &queue->used, -1);
	return room;
}

sclass_tally_t quota_left_soon(const queue_t *queue)
{
	sclass_tally_t room = quota_left(queue);

	tally_add(&room, &queue->leaving, 1);
	return room;
}

void quota_deduct(const queue_t *queue, const claim_t *claim,
		  sclass_tally_t *room)
{
	const footprint_t *footprint = &claim->footprint;

	/* GPUs of no named type may be of any that its nodes have. */
	for (int i = 0; footprint->queue == queue && i < limit_count(queue);
	     i++)
		room->by_limit[i] -= footprint->need.by_limit[i] ?
					     footprint->need.by_limit[i] :
					     MIN(footprint->need.total,
						 footprint->stock.by_limit[i]);
}

sclass_tally_t quota_room_for(const sched_t *sched, const queue_t *queue,
			      const job_t *job)
{
	sclass_tally_t room = quota_left(queue), soon = quota_left_soon(queue);
	const record_t *record = job_record_in(job, queue);

	if (!queue->setup.quota)
		return room;
	FOR_EACH (claim_t, claim, sched->claims)
		if (claim->job != job && claim_binds(claim, record))
			quota_deduct(queue, claim, &soon);
	for (int i = 0; i < SCLASS_MAX_QUOTA_LIMITS; i++)
		room.by_limit[i] = MIN(room.by_limit[i], soon.by_limit[i]);
	return room;
}

bool quota_is_lacking(const sched_t *sched, const record_t *record)
{
	const queue_t *queue = record->line->queue;
	const fit_t *fit = record_fit(record);
	sclass_tally_t room;

	if (!queue->setup.quota || !fit)
		return false;
	room = quota_room_for(sched, queue, record->job);
	for (const option_t *option = fit->options;
	     option < fit->options + fit->count; option++)
		if (option->is_possible &&
		    sclass_quota_fits(queue->setup.quota, &room, &option->need,
				      &option->stock))
			return false;
	return true;
}

sclass_stock_t quota_stock_on(const sched_t *sched, const queue_t *queue,
			      const nodeset_t *nodes)
{
	sclass_stock_t stock = { 0 };

	if (!queue->setup.quota)
		return stock;
	NODESET_FOR_EACH (index, nodes) {
		const node_t *node = &sched->nodes[index];

		stock.total += portions_gpus(node->capacity, node->count, 0);
		for (int i = 0; i < limit_count(queue); i++)
			stock.by_limit[i] +=
				portions_gpus(node->capacity, node->count,
					      queue->setup.gpu_types[i]);
	}
	return stock;
}
