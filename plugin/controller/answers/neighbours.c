/* What one job may do to another that runs: stop it, or keep it at a distance.
 */
#include "plugin/controller/answers/neighbours.h"
#include "plugin/controller/compat/sharing.h"
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/records/visit.h"
#include "plugin/controller/victim/victim.h"

static bool can_be_stopped(job_record_t *job)
{
	return IS_JOB_RUNNING(job) && !job->preempt_time &&
	       !controls_protect(job) && !compat_is_exempt(job);
}

bool job_is_stoppable(job_record_t *leader)
{
	const job_record_t *first = job_first_active(leader);

	FOR_EACH_COMPONENT (job, leader) {
		if (IS_JOB_FINISHED(job))
			continue;
		/* Before sclass, components could differ in queue and class. */
		if (!first || !can_be_stopped(job) ||
		    job->part_ptr != first->part_ptr ||
		    job->qos_ptr != first->qos_ptr || !victim_mode(job))
			return false;
	}
	return first;
}

int64_t job_reclaim_grace(job_record_t *leader, job_record_t *owner)
{
	int64_t grace = -1;

	FOR_EACH_COMPONENT (job, leader) {
		if (IS_JOB_FINISHED(job))
			continue;
		if (!can_be_stopped(job) ||
		    !job_borrow_from_resv_check(job, owner))
			return -1;
		grace = MAX(grace, job->warn_time);
	}
	return grace;
}

int64_t answer_reclaim_grace(void *unused, const sclass_attempt_t *attempt,
			     uint32_t other_id)
{
	job_record_t *job = find_job_record(attempt->job_id);
	job_record_t *other = find_job_record(other_id);
	int64_t grace = -1;
	visit_t visit;

	(void) unused;
	if (visit_in(&visit, job, queue_part(queue_at(attempt->queue)),
		     attempt->way) &&
	    other)
		grace = job_reclaim_grace(other, job);
	visit_end(&visit);
	return grace;
}

/* No hook tells of a suspension or of a changed QOS, so a scan can be a second
 * late. */
bool answer_can_stop(void *unused, const sclass_attempt_t *attempt,
		     uint32_t victim_id)
{
	job_record_t *victim = find_job_record(victim_id);

	return victim &&
	       (job_is_stoppable(victim) ||
		answer_reclaim_grace(unused, attempt, victim_id) >= 0);
}

static bool wants_own_label(job_record_t *job)
{
	return job->mcs_label && job->details && slurm_mcs_get_select(job) == 1;
}

bool job_is_exclusive(job_record_t *job)
{
	return compat_wants_own_nodes(job) || wants_own_label(job) ||
	       compat_wants_own_blocks(job);
}

/* An estimate for the search, on which a dry run has the last word. */
static bool excludes(job_record_t *job, job_record_t *other, nodeset_t *nodes)
{
	bool has_label = wants_own_label(job);
	bitstr_t *bitmap;
	nodeset_t *blocks;

	if (!compat_wants_own_blocks(job) && !compat_wants_own_blocks(other))
		return (job->user_id != other->user_id &&
			(compat_wants_own_nodes(job) ||
			 compat_wants_own_nodes(other))) ||
		       has_label != wants_own_label(other) ||
		       (has_label && xstrcmp(job->mcs_label, other->mcs_label));
	bitmap = bitmap_from_nodeset(nodes);
	if (compat_wants_own_blocks(other))
		compat_add_whole_blocks(other, bitmap);
	if (compat_wants_own_blocks(job))
		compat_add_whole_blocks(job, bitmap);
	blocks = nodeset_from_bitmap(bitmap);
	nodeset_add(nodes, blocks);
	free(blocks);
	FREE_NULL_BITMAP(bitmap);
	return true;
}

/* The component that speaks for the job, in that queue if it is pending. */
static job_record_t *put_in_queue(uint32_t job_id, int queue,
				  part_record_t **saved)
{
	job_record_t *leader = find_job_record(job_id), *found = leader;
	part_record_t *part;

	if (!leader)
		return NULL;
	FOR_EACH_COMPONENT (job, leader)
		if (IS_JOB_FINISHED(found) ||
		    (!IS_JOB_FINISHED(job) && job != leader &&
		     job_is_exclusive(job)))
			found = job;
	*saved = found->part_ptr;
	if (found->part_ptr_list && IS_JOB_PENDING(found) &&
	    (part = queue_part(queue_at(queue))))
		found->part_ptr = part;
	return found;
}

bool answer_excludes(void *unused, uint32_t job_id, int queue,
		     uint32_t other_id, int other_queue, nodeset_t *nodes)
{
	part_record_t *part = NULL, *other_part = NULL;
	job_record_t *job = put_in_queue(job_id, queue, &part);
	job_record_t *other = put_in_queue(other_id, other_queue, &other_part);
	bool does = job && other && job != other && excludes(job, other, nodes);

	(void) unused;
	if (other)
		other->part_ptr = other_part;
	if (job)
		job->part_ptr = part;
	return does;
}
