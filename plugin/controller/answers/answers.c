/* What the scheduler asks, put to Slurm's code. */
#include "plugin/controller/answers/answers.h"
#include "plugin/controller/answers/dry_run.h"
#include "plugin/controller/answers/eligibility.h"
#include "plugin/controller/answers/limits.h"
#include "plugin/controller/answers/model.h"
#include "plugin/controller/answers/neighbours.h"
#include "plugin/controller/answers/shortfalls.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/placement/placement.h"

static int64_t link_score(void *unused, int node, uint64_t gpus, int count)
{
	(void) unused;
	return placement_link_score(node_record_table_ptr[node], gpus, count);
}

static uint32_t gpu_type(void *unused, const char *name)
{
	(void) unused;
	return gres_build_id((char *) name);
}

static int64_t work_clock(void *unused)
{
	(void) unused;
	return clock_cpu();
}

static void trace(void *unused, const char *text)
{
	(void) unused;
	info("sclass: trace: %s", text);
}

const sclass_host_t slurm_host = {
	.own_reason = answer_own_reason,
	.list_ways = answer_ways,
	.describe = answer_model,
	.dry_run = answer_dry_run,
	.can_stop = answer_can_stop,
	.narrow_to_time = answer_nodes_at,
	.is_within_limits = answer_limits,
	.list_shortfalls = answer_shortfalls,
	.count_relief = answer_relief,
	.gpu_type = gpu_type,
	.add_quota_need = answer_quota_need,
	.excludes = answer_excludes,
	.reclaim_grace = answer_reclaim_grace,
	.link_score = link_score,
	.work_clock = work_clock,
	.trace = trace,
};
