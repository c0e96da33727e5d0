/* Telling the scheduler of a pending job. */
#include "plugin/controller/events/pending.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/request.h"

static uint32_t next_task(const job_record_t *job)
{
	return job_is_array(job) ?
		       (uint32_t) bit_ffs(job->array_recs->task_id_bitmap) :
		       job->array_task_id;
}

uint64_t pending_version(const job_record_t *leader, sclass_why_t own_reason)
{
	uint64_t hash = sclass_hash(own_reason, leader->qos_id);

	hash = sclass_hash(hash, next_task(leader));
	hash = sclass_hash(hash, leader->restart_cnt);
	hash = sclass_hash(hash, controls_promoted_at(leader));
	return sclass_hash(hash, IS_JOB_COMPLETING(leader)) | 2;
}

bool pending_has_class(const job_record_t *leader)
{
	const char *names = leader->partition;
	const queue_t *queue;

	while ((queue = queue_next_in(&names)))
		if (queue_job_class(queue, leader))
			return true;
	return false;
}

typedef SCLASS_ARRAY(int) indexes_t;

/* Its class, and the queues where it has that. */
static sclass_class_t list_queues(const job_record_t *leader,
				  indexes_t *indexes)
{
	sclass_class_t found = SCLASS_NO_CLASS;
	const char *names = leader->partition;
	const queue_t *queue;

	while ((queue = queue_next_in(&names))) {
		sclass_class_t class = queue_job_class(queue, leader);
		bool is_listed = false;

		for (int i = 0; i < indexes->count; i++)
			is_listed |= indexes->items[i] == queue->index;
		if (!class || is_listed || (found && class != found))
			continue;
		found = class;
		SCLASS_APPEND(*indexes, queue->index);
	}
	return found;
}

/* A requeue resets the submit time; a later start time is its owner's wish. */
static bool is_delayed(job_record_t *leader, const sclass_facts_t *facts)
{
	FOR_EACH_COMPONENT (job, leader)
		if (IS_JOB_COMPLETING(job) || !job->details ||
		    job->details->begin_time <= time(NULL) ||
		    job->details->begin_time > job->details->submit_time +
						       compat_requeue_delay() +
						       2)
			return false;
	return facts->preemptions && leader->restart_cnt;
}

static void forget(sclass_sched_t *sched, job_record_t *leader,
		   sclass_facts_t *facts)
{
	sclass_sched_job_ended(sched, clock_now(), leader->job_id,
			       SCLASS_END_UNKNOWN);
	job_set_reason(leader, &(sclass_reason_t){ 0 });
	if (facts->since) {
		facts->since = 0;
		job_set_facts(leader, facts);
	}
}

void pending_tell(sclass_sched_t *sched, job_record_t *leader,
		  const news_t *news)
{
	sclass_facts_t facts = sclass_facts_read(leader->admin_comment);
	const char *reservation = job_reservation(leader);
	indexes_t queues = { 0 };
	sclass_pending_t pending = {
		.job_id = leader->job_id,
		.version = news->is_tested ?
				   PROVISIONAL :
				   pending_version(leader, news->own_reason),
		.place = { .class = list_queues(leader, &queues),
			   .since = facts.since,
			   .job_id = leader->array_job_id ?
					     leader->array_job_id :
					     leader->job_id,
			   .task_id = next_task(leader),
			   .was_preempted = facts.preemptions > 0,
			   .promoted_at = controls_promoted_at(leader) },
		.eligible_at = news->when,
		.priority = leader->priority,
		.own_reason = news->own_reason,
		.reason = sclass_reason_read(leader->system_comment),
		.change = news->change,
		.reservation = reservation ? hash_text(0, reservation) | 1 : 0,
		.is_delayed = news->own_reason == SCLASS_WHY_BEGIN_TIME &&
			      is_delayed(leader, &facts),
		.is_array = job_is_array(leader),
		.names_nodes = leader->details->req_nodes,
	};

	if (!queues.count) {
		forget(sched, leader, &facts);
		return;
	}
	clock_note_stamp(facts.since);
	pending.queues = queues.items;
	pending.queue_count = queues.count;
	pending.request =
		news->is_tested ? leader->job_id : request_hash(leader);
	pending.time_limit =
		news->is_tested ? 0 : request_hash_time_limit(leader);
	sclass_sched_job_pending(sched, clock_now(), &pending);
	free(queues.items);
}
