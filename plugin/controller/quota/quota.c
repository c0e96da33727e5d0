/* The GPUs that each queue holds, and whether its quota has room (A1). */
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/quota/quota.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/submit/quota.h"

typedef struct {
	tally_t all, leaving;
} usage_t;

static usage_t *usage; /* by queue */
static int usage_count;
static bool has_quotas;

void quota_reset(void)
{
	xfree(usage);
	usage_count = queue_count();
	usage = xcalloc(usage_count + 1, sizeof(*usage));
	has_quotas = false;
	for (int i = 0; i < usage_count; i++)
		has_quotas |= queue_at(i)->quota != NULL;
}

static int limit_count(const queue_t *queue)
{
	return queue->quota ? queue->quota->count : 0;
}

tally_t quota_held(const queue_t *queue, const job_record_t *job)
{
	tally_t held = { 0 };

	for (int i = 0; i < limit_count(queue); i++)
		held.by_limit[i] =
			job_gpu_count(job, queue->quota->limits[i].type);
	return held;
}

void quota_count(const job_record_t *job, int sign)
{
	const queue_t *queue = has_quotas ? queue_find(job->part_ptr) : NULL;
	tally_t held;

	if (!queue || queue->index >= usage_count)
		return;
	held = quota_held(queue, job);
	for (int i = 0; i < limit_count(queue); i++) {
		usage[queue->index].all.by_limit[i] += sign * held.by_limit[i];
		if (job->preempt_time)
			usage[queue->index].leaving.by_limit[i] +=
				sign * held.by_limit[i];
	}
}

tally_t quota_room(const queue_t *queue)
{
	tally_t room = { 0 };

	for (int i = 0; i < limit_count(queue); i++)
		room.by_limit[i] = queue->quota->limits[i].gpus -
				   usage[queue->index].all.by_limit[i];
	return room;
}

tally_t quota_room_soon(const queue_t *queue)
{
	tally_t room = quota_room(queue);

	for (int i = 0; i < limit_count(queue); i++)
		room.by_limit[i] += usage[queue->index].leaving.by_limit[i];
	return room;
}

sclass_stock_t quota_stock(const sclass_quota_t *quota, bitstr_t *nodes)
{
	sclass_stock_t stock = { 0 };
	bool has_plain_node = false;

	if (!quota || !nodes)
		return stock;
	FOR_EACH_NODE (index, nodes) {
		const node_record_t *node = node_record_table_ptr[index];
		int64_t gpus = node ? node_gpu_count(node, NULL) : 0;

		has_plain_node |= !gpus;
		if (gpus && (!stock.total || gpus < stock.fewest_on_gpu_node))
			stock.fewest_on_gpu_node = gpus;
		stock.total += gpus;
		for (int limit = 0; gpus && limit < quota->count; limit++)
			stock.by_limit[limit] +=
				node_gpu_count(node, quota->limits[limit].type);
	}
	stock.fewest_on_node = has_plain_node ? 0 : stock.fewest_on_gpu_node;
	return stock;
}

void quota_add_need(sclass_need_t *need, const queue_t *queue,
		    const job_record_t *job, int node_count,
		    const sclass_stock_t *stock)
{
	sclass_size_t size;

	if (!queue->quota)
		return;
	size = submit_size(NULL, job);
	size.nodes = node_count;
	sclass_size_add(need, &size, queue->quota, stock);
}

bool quota_fits(const queue_t *queue, const tally_t *room,
		const sclass_need_t *need, const sclass_stock_t *stock)
{
	sclass_quota_t left;
	sclass_error_t err;

	if (!queue->quota)
		return true;
	left = *queue->quota;
	for (int i = 0; i < left.count; i++)
		left.limits[i].gpus = (uint32_t) MAX(room->by_limit[i], 0);
	return !sclass_size_check(need, &left, stock, &err);
}

bool quota_admits(const queue_t *queue, job_record_t *job, tally_t *room)
{
	job_record_t *leader = job_leader(job);
	sclass_need_t others = { 0 }, all;
	sclass_stock_t stock = { 0 };
	sclass_size_t own;

	if (!queue->quota)
		return true;
	own = submit_size(NULL, job);
	if (job->het_job_id || sclass_size_needs_stock(&own, queue->quota))
		stock = quota_stock(queue->quota, job->part_ptr->node_bitmap);
	FOR_EACH_COMPONENT (other, leader)
		if (other != job && IS_JOB_PENDING(other) && other->details)
			quota_add_need(&others, queue, other,
				       (int) other->details->min_nodes, &stock);
	all = others;
	sclass_size_add(&all, &own, queue->quota, &stock);
	if (!quota_fits(queue, room, &all, &stock))
		return false;
	for (int i = 0; i < limit_count(queue); i++)
		room->by_limit[i] -= others.by_limit[i];
	return true;
}
