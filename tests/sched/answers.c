/* What the fake host knows, and how it answers the scheduler. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/sched/cluster.h"

/* What each answer costs on the work clock. */
#define MILLISECOND 1000

mask_t mask_of(const nodeset_t *nodes)
{
	return (mask_t) nodes->words[0];
}

nodeset_t *nodeset_of(const cluster_t *cluster, mask_t nodes)
{
	nodeset_t *set = nodeset_create(cluster->node_count);

	set->words[0] = nodes;
	return set;
}

mask_t completing_nodes(const cluster_t *cluster)
{
	mask_t nodes = 0;

	for (int i = 0; i < cluster->node_count; i++)
		nodes |= cluster->completing_until[i] > cluster->now ? BIT(i) :
								       0;
	return nodes & cluster->up;
}

mask_t first_nodes(mask_t nodes, int count)
{
	mask_t first = 0;

	for (; nodes && count; count--, nodes &= nodes - 1)
		first |= nodes & -nodes;
	return count ? 0 : first;
}

sclass_why_t own_reason_of(const cluster_t *cluster, const job_t *job)
{
	if (job->state != PENDING || job->is_held)
		return SCLASS_WHY_HELD;
	return job->begins_at > cluster->now ? SCLASS_WHY_BEGIN_TIME :
					       SCLASS_WHY_UNKNOWN;
}

bool are_incompatible(const job_t *a, const job_t *b)
{
	return a->user != b->user && (a->is_exclusive || b->is_exclusive);
}

/* What can run short. */
enum {
	USERS_GPUS,
	LICENSES,
	MEASURES
};

/* What `other` has or asks for, of what counts against the job. */
static int share_of(const job_t *job, const job_t *other, int measure)
{
	if (measure == LICENSES)
		return other->licenses;
	return other->user == job->user ? total_gpus(other) : 0;
}

static int held_by(const cluster_t *cluster, const job_t *job,
		   const job_t *other, int measure)
{
	return (measure == LICENSES ? holds_licenses(cluster, other) :
				      other->state == RUNNING) ?
		       share_of(job, other, measure) :
		       0;
}

static int excess_of(const cluster_t *cluster, const job_t *job, int measure,
		     stays_t *stays, const void *arg)
{
	int size = measure == LICENSES ? cluster->licenses :
					 cluster->limits[job->user];
	int excess = share_of(job, job, measure) - size;

	if (measure == LICENSES ? !job->licenses : !size)
		return INT16_MIN;
	FOR_EACH_JOB (other, cluster)
		if (other != job && stays(other, arg))
			excess += held_by(cluster, job, other, measure);
	return excess;
}

bool is_in_limits(const cluster_t *cluster, const job_t *job, stays_t *stays,
		  const void *arg)
{
	return excess_of(cluster, job, USERS_GPUS, stays, arg) <= 0 &&
	       excess_of(cluster, job, LICENSES, stays, arg) <= 0;
}

bool always_stays(const job_t *running, const void *arg)
{
	(void) running;
	(void) arg;
	return true;
}

mask_t roomy_nodes(const cluster_t *cluster, const job_t *job, stays_t *stays,
		   const void *arg)
{
	int used[MAX_NODES] = { 0 };
	mask_t nodes = job->allowed;

	FOR_EACH_JOB (other, cluster) {
		if (other->state != RUNNING || !stays(other, arg))
			continue;
		FOR_EACH_BIT (node, other->nodes)
			used[node] += other->gpus;
		if (are_incompatible(job, other))
			nodes &= ~other->nodes;
	}
	for (int node = 0; node < MAX_NODES; node++)
		if (used[node] + job->gpus > cluster->gpus[node])
			nodes &= ~BIT(node);
	return nodes;
}

static sclass_why_t own_reason(void *arg, uint32_t job_id)
{
	return own_reason_of(arg, job_by_id(arg, job_id));
}

static sclass_why_t list_ways(void *arg, uint32_t job_id, int queue,
			      sclass_ways_t *ways)
{
	cluster_t *cluster = arg;

	(void) queue;
	cluster->work_done += MILLISECOND;
	if (job_by_id(cluster, job_id)->latest_start < cluster->now)
		return SCLASS_WHY_IMPOSSIBLE;
	if (!ways->disregards_usage &&
	    excess_of(cluster, job_by_id(cluster, job_id), LICENSES,
		      always_stays, NULL) > 0)
		return SCLASS_WHY_LICENSES;
	ways->count = 1;
	return SCLASS_WHY_UNKNOWN;
}

static void describe(void *arg, const sclass_attempt_t *attempt,
		     const nodeset_t *nodes, sclass_request_model_t *model)
{
	cluster_t *cluster = arg;
	const job_t *job = job_by_id(cluster, attempt->job_id);

	cluster->work_done += MILLISECOND;
	model->kinds = sclass_kinds_basic();
	model->is_exclusive = job->is_exclusive;
	model->count = 1;
	SCLASS_NEW(model->components, 1);
	model->components->usable =
		nodeset_of(cluster, mask_of(nodes) & job->allowed);
	model->components->demand = (sclass_demand_t){
		.min_nodes = job->node_count,
		.max_nodes = job->node_count,
		.base.of = { [SCLASS_CPUS] = 1, [SCLASS_GPUS] = job->gpus },
	};
}

static bool is_listed(const uint32_t *ids, int count, uint32_t id)
{
	while (count && ids[count - 1] != id)
		count--;
	return count;
}

static bool is_not_gone(const job_t *running, const void *arg)
{
	const sclass_dry_run_t *run = arg;

	return !is_listed(run->gone, run->gone_count, running->id);
}

static sclass_answer_t dry_run(void *arg, sclass_dry_run_t *run)
{
	cluster_t *cluster = arg;
	const job_t *job = job_by_id(cluster, run->attempt.job_id);
	mask_t offered = mask_of(run->nodes);
	mask_t nodes = first_nodes(
		offered & roomy_nodes(cluster, job, is_not_gone, run),
		job->node_count);

	cluster->work_done += MILLISECOND;
	FOR_EACH_JOB (other, cluster)
		if (other->state == RUNNING && (other->nodes & offered) &&
		    is_not_gone(other, run) != is_listed(run->staying,
							 run->staying_count,
							 other->id))
			fault(cluster, "a dry run does not say if %s stays",
			      other->name);
	if (!nodes || job->is_shunned)
		return SCLASS_NO_ROOM;
	run->nodes->words[0] = nodes;
	SCLASS_NEW(run->charge.amounts, run->charge.count = 1);
	run->charge.amounts[0] = total_gpus(job);
	return run->is_hypothetical || run->disregards_usage ||
			       is_in_limits(cluster, job, always_stays, NULL) ?
		       SCLASS_STARTS :
		       SCLASS_OVER_LIMIT;
}

static void narrow_to_time(void *arg, const sclass_attempt_t *attempt,
			   int component, int64_t when, nodeset_t *nodes)
{
	(void) component;
	if (when > job_by_id(arg, attempt->job_id)->latest_start)
		nodeset_clear(nodes);
}

static bool still_counts(const job_t *running, const void *arg)
{
	const sclass_job_ids_t *gone = arg;

	return !is_listed(gone->of, gone->count, running->id);
}

static void list_shortfalls(void *arg, const sclass_booking_t *booking,
			    const sclass_booking_t *claims, int count,
			    sclass_shortfalls_t *shortfalls)
{
	const job_t *job = job_by_id(arg, booking->attempt.job_id);

	for (int measure = 0; measure < MEASURES; measure++) {
		int excess = excess_of(arg, job, measure, still_counts,
				       &booking->gone);

		for (int i = 0; i < count; i++)
			excess += share_of(
				job, job_by_id(arg, claims[i].attempt.job_id),
				measure);
		if (excess > 0)
			shortfalls->of[shortfalls->count++] =
				(sclass_shortfall_t){ job->user, measure,
						      excess };
	}
}

static bool is_within_limits(void *arg, const sclass_booking_t *booking,
			     const sclass_booking_t *claims, int count)
{
	sclass_shortfalls_t shortfalls = { 0 };

	list_shortfalls(arg, booking, claims, count, &shortfalls);
	return !shortfalls.count;
}

static void count_relief(void *arg, const sclass_shortfall_t *shortfall,
			 sclass_job_ids_t jobs, int64_t *relief)
{
	const job_t asking = { .user = (int) shortfall->owner };

	for (int i = 0; i < jobs.count; i++)
		relief[i] = held_by(arg, &asking, job_by_id(arg, jobs.of[i]),
				    shortfall->measure);
}

static void add_quota_need(void *arg, const sclass_attempt_t *attempt,
			   int component, const nodeset_t *nodes, int count,
			   sclass_need_t *need)
{
	const cluster_t *cluster = arg;
	const job_t *job = job_by_id(cluster, attempt->job_id);
	const sclass_quota_t *quota = sclass_config_job_quota(
		cluster->config, cluster->queues[attempt->queue].name,
		job->class);

	(void) component;
	(void) nodes;
	need->total += (int64_t) count * job->gpus;
	for (int i = 0; i < quota->count; i++)
		need->by_limit[i] = need->total;
}

static bool excludes(void *arg, uint32_t job_id, int queue, uint32_t other_id,
		     int other_queue, nodeset_t *nodes)
{
	(void) queue;
	(void) other_queue;
	(void) nodes;
	return are_incompatible(job_by_id(arg, job_id),
				job_by_id(arg, other_id));
}

static int64_t link_score(void *arg, int node, uint64_t gpus, int count)
{
	(void) arg;
	(void) node;
	(void) gpus;
	return count;
}

static int64_t work_clock(void *arg)
{
	const cluster_t *cluster = arg;

	return cluster->budget ? cluster->work_done : 0;
}

static void trace(void *arg, const char *text)
{
	(void) arg;
	printf("    %s\n", text);
}

sclass_host_t host_for(cluster_t *cluster)
{
	return (sclass_host_t){
		.arg = cluster,
		.own_reason = own_reason,
		.list_ways = list_ways,
		.describe = describe,
		.dry_run = dry_run,
		.narrow_to_time = narrow_to_time,
		.is_within_limits = is_within_limits,
		.list_shortfalls = list_shortfalls,
		.count_relief = count_relief,
		.add_quota_need = add_quota_need,
		.excludes = excludes,
		.link_score = link_score,
		.work_clock = work_clock,
		.trace = trace,
	};
}
