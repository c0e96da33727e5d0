/* Stopping victims, and what that costs (P4, V2, A3). */
#include <inttypes.h>

#include "plugin/controller/order/census.h"
#include "plugin/controller/preemption/eviction.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/victim/victim.h"

bool eviction_is_allowed(job_record_t *leader, const job_record_t *preemptor)
{
	if (!IS_JOB_RUNNING(leader))
		return false;
	FOR_EACH_COMPONENT (job, leader) {
		if (IS_JOB_FINISHED(job))
			continue;
		/* Before sclass, components could differ in queue and class. */
		if (!IS_JOB_RUNNING(job) || job->preempt_time ||
		    job->part_ptr != leader->part_ptr ||
		    job->qos_ptr != leader->qos_ptr ||
		    job->job_id == preemptor->details->expanding_jobid ||
		    !victim_mode(job) || compat_is_exempt(job))
			return false;
	}
	return true;
}

/* Without GPUs, its share of each node's cores, of that node's GPUs. */
static int64_t count_milli_gpus(const job_record_t *job)
{
	int64_t milli_gpus = 1000 * job_gpu_count(job, NULL);
	int nth = 0;

	if (milli_gpus)
		return milli_gpus;
	FOR_EACH_NODE (index, job->job_resrcs->node_bitmap) {
		const node_record_t *node = node_record_table_ptr[index];
		int64_t cpus = job->job_resrcs->cpus[nth++];

		if (node)
			milli_gpus += 1000 * cpus *
				      MAX(node_gpu_count(node, NULL), 1) /
				      MAX(node->cpus_efctv, 1);
	}
	return milli_gpus;
}

int64_t eviction_lost_work(job_record_t *leader)
{
	int64_t restart_cost = sclass_config_restart_cost(queues_config());
	time_t now = time(NULL);
	int64_t work = 0;

	FOR_EACH_COMPONENT (job, leader)
		if (job_is_active(job))
			work += sclass_lost_work(
				count_milli_gpus(job),
				MAX(now - job->start_time - job->tot_sus_time,
				    0),
				restart_cost);
	return work;
}

static void log_decision(job_record_t *const *victims, int count,
			 const job_record_t *preemptor, const queue_t *queue)
{
	char *ids = NULL, *end = NULL;
	int64_t work = 0;

	for (int i = 0; i < count; i++) {
		xstrfmtcatat(ids, &end, "%s%u", i ? "," : "",
			     victims[i]->job_id);
		work += eviction_lost_work(victims[i]);
	}
	info("sclass: JobId=%u (%s, %s) preempts JobId=%s: %" PRId64
	     " GPU-seconds of work lost",
	     preemptor->job_id,
	     sclass_class_name(queue_job_class(queue, preemptor)), queue->name,
	     ids, work / 1000);
	xfree(ids);
}

void eviction_start(job_record_t *const *victims, int count,
		    job_record_t *preemptor, const queue_t *queue)
{
	log_decision(victims, count, preemptor, queue);
	for (int i = 0; i < count; i++)
		victim_begin_grace(victims[i], preemptor);
	census_recount();
}

void eviction_end_graces(void)
{
	time_t now = time(NULL);
	int count;
	const runner_t *runners = census_runners(&count);

	/* The grace began within its first second, so its last one is owed. */
	for (int i = 0; i < count; i++) {
		job_record_t *job = runners[i].job;

		if (job_is_leaving(job) && now > job->end_time)
			victim_end_grace(job);
	}
}
