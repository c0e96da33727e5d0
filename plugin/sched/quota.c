/* Whether a job's quotas have room (A1, A4). */
#include "plugin/sched/quota.h"
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/nodes.h"

/* A set of a quota's limits, by their indexes. */
typedef uint32_t limits_t;

#define ALL_LIMITS UINT32_MAX

void tally_add(sclass_tally_t *tally, const sclass_tally_t *other, int sign)
{
	for (int i = 0; i < SCLASS_MAX_QUOTA_LIMITS; i++)
		tally->by_limit[i] += sign * other->by_limit[i];
}

static const sclass_quota_limit_t *limit_at(const quota_t *quota, int index)
{
	return &quota->limits->limits[index];
}

static quota_usage_t *usage_at(const quota_t *quota, int index)
{
	return &quota->usage[limit_at(quota, index)->id];
}

quota_t quota_make(const sched_t *sched, const char *queue,
		   sclass_class_t class)
{
	quota_t quota = { sclass_config_job_quota(sched->config, queue, class),
			  .usage = sched->quota_usage };

	for (int i = 0; i < quota_count(&quota); i++)
		if (limit_at(&quota, i)->type)
			quota.gpu_types[i] = ASK_HOST(
				sched, gpu_type, limit_at(&quota, i)->type);
	return quota;
}

const quota_t *quota_in(const queue_t *queue, sclass_class_t class)
{
	static const quota_t none;

	return queue ? &queue->quotas[class] : &none;
}

/* The index that `other` has for a limit of `quota`, or -1. */
static int index_in(const quota_t *other, const quota_t *quota, int index)
{
	int found = quota_count(other) - 1;

	while (found >= 0 &&
	       limit_at(other, found)->id != limit_at(quota, index)->id)
		found--;
	return found;
}

bool quotas_overlap(const quota_t *a, const quota_t *b)
{
	for (int i = 0; i < quota_count(a); i++)
		if (index_in(b, a, i) >= 0)
			return true;
	return false;
}

sclass_tally_t quota_held_by(const run_t *run)
{
	sclass_tally_t held = { 0 };

	for (int i = 0; i < quota_count(run->quota); i++)
		held.by_limit[i] = portions_gpus(run->facts.portions,
						 run->facts.portion_count,
						 run->quota->gpu_types[i]);
	return held;
}

sclass_tally_t quota_relief(const quota_t *quota, const run_t *run)
{
	sclass_tally_t relief = { 0 };

	for (int i = 0; i < quota_count(quota); i++) {
		int same = index_in(run->quota, quota, i);

		relief.by_limit[i] = same < 0 ? 0 : run->held.by_limit[same];
	}
	return relief;
}

void quota_count_run(const run_t *run, int used, int leaving)
{
	for (int i = 0; i < quota_count(run->quota); i++) {
		usage_at(run->quota, i)->used += used * run->held.by_limit[i];
		usage_at(run->quota, i)->leaving +=
			leaving * run->held.by_limit[i];
	}
}

sclass_tally_t quota_size(const quota_t *quota)
{
	sclass_tally_t size = { 0 };

	for (int i = 0; i < quota_count(quota); i++)
		size.by_limit[i] = limit_at(quota, i)->gpus;
	return size;
}

sclass_tally_t quota_left(const quota_t *quota)
{
	sclass_tally_t room = quota_size(quota);

	for (int i = 0; i < quota_count(quota); i++)
		room.by_limit[i] -= usage_at(quota, i)->used;
	return room;
}

void quota_deduct(const quota_t *quota, const claim_t *claim,
		  sclass_tally_t *room)
{
	const footprint_t *footprint = &claim->footprint;

	for (int i = 0; i < quota_count(quota); i++) {
		int same = index_in(footprint->quota, quota, i);

		/* GPUs of no named type may be of any that its nodes have. */
		if (same >= 0)
			room->by_limit[i] -=
				footprint->need.by_limit[same] ?
					footprint->need.by_limit[same] :
					MIN(footprint->need.total,
					    footprint->stock.by_limit[same]);
	}
}

sclass_tally_t quota_room_for(const sched_t *sched, const quota_t *quota,
			      const job_t *job, const record_t *record)
{
	sclass_tally_t room = quota_left(quota), soon = room;

	if (!quota->limits)
		return room;
	FOR_EACH (claim_t, claim, sched->claims)
		if (claim->job != job && claim_binds(claim, record))
			quota_deduct(quota, claim, &soon);
	for (int i = 0; i < quota_count(quota); i++)
		room.by_limit[i] =
			MIN(room.by_limit[i],
			    soon.by_limit[i] + usage_at(quota, i)->leaving);
	return room;
}

static bool lacks(const sched_t *sched, const record_t *record, limits_t limits)
{
	const quota_t *quota = quota_of(record);
	const fit_t *fit = record_fit(record);
	sclass_tally_t room;

	if (!quota->limits || !limits || !fit)
		return false;
	room = quota_room_for(sched, quota, record->job, record);
	for (int i = 0; i < quota_count(quota); i++)
		if (!(limits >> i & 1))
			room.by_limit[i] = INT32_MAX;
	for (const option_t *option = fit->options;
	     option < fit->options + fit->count; option++)
		if (option->is_possible &&
		    sclass_quota_fits(quota->limits, &room, &option->need,
				      &option->stock))
			return false;
	return true;
}

bool quota_is_lacking(const sched_t *sched, const record_t *record)
{
	return lacks(sched, record, ALL_LIMITS);
}

bool quota_of_class_is_lacking(const sched_t *sched, const record_t *record)
{
	const quota_t *quota = quota_of(record);
	limits_t limits = 0;

	for (int i = 0; i < quota_count(quota); i++)
		limits |= (limits_t) (limit_at(quota, i)->line->class !=
				      SCLASS_NO_CLASS)
			  << i;
	return lacks(sched, record, limits);
}

uint32_t quota_that_binds(const sched_t *sched, const record_t *record)
{
	const quota_t *quota = quota_of(record);
	const sclass_quota_line_t *binding = limit_at(quota, 0)->line;
	bool is_found = false;
	limits_t limits = 0;

	/* A line's limits stand together. That of a class says the most. */
	for (int i = 0; i < quota_count(quota); i++) {
		const sclass_quota_line_t *line = limit_at(quota, i)->line;

		limits |= (limits_t) 1 << i;
		if (i + 1 < quota_count(quota) &&
		    limit_at(quota, i + 1)->line == line)
			continue;
		if ((!is_found || line->class > binding->class) &&
		    lacks(sched, record, limits)) {
			binding = line;
			is_found = true;
		}
		limits = 0;
	}
	return sclass_quota_line_is_plain(binding) ? 0 : 1 + binding->index;
}

sclass_stock_t quota_stock_on(const sched_t *sched, const quota_t *quota,
			      const nodeset_t *nodes)
{
	sclass_stock_t stock = { 0 };

	if (!quota->limits)
		return stock;
	NODESET_FOR_EACH (index, nodes) {
		const node_t *node = &sched->nodes[index];

		stock.total += portions_gpus(node->capacity, node->count, 0);
		for (int i = 0; i < quota_count(quota); i++)
			stock.by_limit[i] +=
				portions_gpus(node->capacity, node->count,
					      quota->gpu_types[i]);
	}
	return stock;
}
