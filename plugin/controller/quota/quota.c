/* What a job needs of a quota (A1). */
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/quota/quota.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/submit/quota.h"

sclass_stock_t quota_stock(const sclass_quota_t *quota, bitstr_t *nodes)
{
	sclass_stock_t stock = { 0 };
	bool has_plain_node = false;

	if (!quota || !nodes)
		return stock;
	FOR_EACH_NODE (index, nodes) {
		const node_record_t *node = node_record_table_ptr[index];
		int64_t gpus = node ? node_gpu_count(node, NULL) : 0;
		int64_t implied = node ? node_implied_gpu_count(node, NULL) : 0;

		has_plain_node |= !gpus;
		if (gpus &&
		    (!stock.total || implied < stock.fewest_on_gpu_node))
			stock.fewest_on_gpu_node = implied;
		stock.total += gpus;
		for (int limit = 0; gpus && limit < quota->count; limit++)
			stock.by_limit[limit] +=
				node_gpu_count(node, quota->limits[limit].type);
	}
	stock.fewest_on_node = has_plain_node ? 0 : stock.fewest_on_gpu_node;
	return stock;
}

void quota_add_need(sclass_need_t *need, const sclass_quota_t *quota,
		    const job_record_t *job, int node_count,
		    const sclass_stock_t *stock)
{
	sclass_size_t size;

	if (!quota)
		return;
	size = submit_size(NULL, job);
	size.nodes = node_count;
	sclass_size_add(need, &size, quota, stock);
}

bool quota_admits(const sclass_quota_t *quota, job_record_t *job,
		  sclass_tally_t *room)
{
	job_record_t *leader = job_leader(job);
	sclass_need_t others = { 0 }, all;
	sclass_stock_t stock = { 0 };
	sclass_size_t own;

	if (!quota)
		return true;
	own = submit_size(NULL, job);
	if (job->het_job_id || sclass_size_needs_stock(&own, quota))
		stock = quota_stock(quota, job->part_ptr->node_bitmap);
	FOR_EACH_COMPONENT (other, leader)
		if (other != job && IS_JOB_PENDING(other) && other->details)
			quota_add_need(&others, quota, other,
				       (int) other->details->min_nodes, &stock);
	all = others;
	sclass_size_add(&all, &own, quota, &stock);
	if (!sclass_quota_fits(quota, room, &all, &stock))
		return false;
	for (int i = 0; i < quota->count; i++)
		room->by_limit[i] -= others.by_limit[i];
	return true;
}
