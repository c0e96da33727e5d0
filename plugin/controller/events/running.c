/* Telling the scheduler of jobs that hold resources. */
#include "plugin/controller/events/running.h"
#include "plugin/controller/answers/neighbours.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/records/run.h"
#include "plugin/controller/victim/victim.h"

uint64_t running_version(job_record_t *leader)
{
	uint64_t hash = job_is_stoppable(leader);

	FOR_EACH_COMPONENT (job, leader) {
		const uint64_t numbers[] = {
			job->job_state & JOB_STATE_BASE,
			job->start_time,
			job->end_time,
			job->preempt_time,
			job->node_cnt,
			job->total_cpus,
			job->resize_time,
			victim_grace(job),
			(uintptr_t) job->qos_ptr,
			(uintptr_t) job->part_ptr,
		};

		for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
			hash = sclass_hash(hash, numbers[i]);
	}
	return hash | 2;
}

/* V2: without GPUs, its share of each node's cores, of that node's GPUs. */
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

static void add_component(sclass_running_t *running, job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	if (!running->start_time) {
		const queue_t *queue = queue_find(job->part_ptr);

		running->queue = queue ? queue->index : -1;
		running->class = queue_job_class(queue, job);
		running->start_time = job->start_time;
		running->suspended_seconds = job->tot_sus_time;
		running->saved_at = sclass_saved_at(&facts.save, job_run(job));
	}
	running->reports_saves |= facts.save.is_reported;
	running->milli_gpus += count_milli_gpus(job);
	running->end_time = MAX(running->end_time, job->end_time);
	running->grace = MAX(running->grace, victim_grace(job));
	running->is_exclusive |= job_is_exclusive(job);
	running->is_borrower |= job->warn_flags & KILL_JOB_RESV;
	if (job->preempt_time) {
		running->is_leaving = true;
		running->preempted_by = facts.preempted_by;
	}
}

/* False if nothing of it is active but for `ending`, which may be NULL. */
static bool tell(sclass_sched_t *sched, job_record_t *leader,
		 const job_record_t *ending)
{
	sclass_running_t running = {
		.job_id = leader->job_id,
		.array_id = leader->array_job_id,
		.version = ending ? 0 : running_version(leader),
		.is_stoppable = job_is_stoppable(leader),
	};
	portions_t portions = { 0 };
	bool is_active = false;

	FOR_EACH_COMPONENT (job, leader) {
		running.is_partial |= IS_JOB_PENDING(job);
		if (job == ending || !job_is_active(job))
			continue;
		is_active = true;
		add_component(&running, job);
		job_add_portions(&portions, job);
	}
	running.portions = portions.items;
	running.portion_count = portions.count;
	if (is_active)
		sclass_sched_job_running(sched, clock_now(), &running);
	free(portions.items);
	return is_active;
}

void running_tell(sclass_sched_t *sched, job_record_t *leader)
{
	(void) tell(sched, leader, NULL);
}

static bool is_requeued_by_slurm(const job_record_t *job)
{
	return job->details && job->details->requeue && job->batch_flag &&
	       (IS_JOB_NODE_FAILED(job) ||
		(IS_JOB_PENDING(job) && !IS_JOB_REQUEUED(job)));
}

void running_tell_completing(sclass_sched_t *sched, job_record_t *job)
{
	uint32_t preempted_by =
		job->preempt_time ?
			sclass_facts_read(job->admin_comment).preempted_by :
			0;
	nodeset_t *nodes = nodeset_from_bitmap(job->node_bitmap);

	sclass_sched_job_completing(sched, clock_now(), job_leader(job)->job_id,
				    preempted_by, nodes);
	free(nodes);
}

void running_tell_end(sclass_sched_t *sched, job_record_t *job, bool is_victim)
{
	job_record_t *leader = job_leader(job);

	if (tell(sched, leader, job))
		return;
	sclass_sched_job_ended(sched, clock_now(), leader->job_id,
			       is_victim || is_requeued_by_slurm(job) ?
				       SCLASS_END_FORCED :
				       SCLASS_END_OWN);
	if (job->license_list)
		running_tell_completing(sched, job);
}
