/* Starting the jobs that Slurm's main scheduler would not get to. */
#include "plugin/controller/actions/launch.h"
#include "plugin/controller/answers/dry_run.h"
#include "plugin/controller/answers/limits.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/visit.h"

starter_t launch_starter(job_record_t *leader, uint64_t way)
{
	/* It gives up a partition where a job does not get what it prefers. */
	bool is_second_choice = leader->details->prefer && !(way & WAY_PREFER);

	if (way & WAY_TIME_MIN)
		return BY_BACKFILL;
	if (!leader->het_job_id && !is_second_choice &&
	    !compat_scheduler_skips_sort())
		return BY_MAIN_SCHEDULER;
	/* These need more than select_nodes(). */
	return leader->fed_details || way_reservation(way) ? BY_BACKFILL :
							     BY_SCLASS;
}

/* Components start one by one, so none may fail once the first has. */
static bool would_start_whole(const sclass_action_t *action, int count)
{
	sclass_charge_t *charges = xcalloc(count, sizeof(*charges));
	sclass_booking_t booking = { .attempt = action->job,
				     .count = count,
				     .charges = charges };
	bool would = true;

	for (int i = 0; would && i < count; i++) {
		sclass_dry_run_t run = { .attempt = action->job,
					 .component = i,
					 .nodes = nodeset_copy(
						 action->nodes[i]) };

		would = dry_run_as_things_are(&run) == SCLASS_STARTS;
		charges[i] = run.charge;
		free(run.nodes);
	}
	would = would && answer_limits(NULL, &booking, NULL, 0);
	for (int i = 0; i < count; i++)
		free(charges[i].amounts);
	xfree(charges);
	return would;
}

/* A single job may go wherever the gate lets it. */
static bool start(job_record_t *job, const sclass_action_t *action,
		  const nodeset_t *nodes)
{
	bitstr_t *avail = avail_node_bitmap;
	bool has_started;
	visit_t visit;

	avail_node_bitmap = bit_copy(avail);
	if (job->het_job_id)
		bitmap_keep(avail_node_bitmap, nodes);
	has_started =
		visit_in(&visit, job, queue_part(queue_at(action->job.queue)),
			 action->job.way) &&
		compat_select_nodes(job) == SLURM_SUCCESS;
	FREE_NULL_BITMAP(avail_node_bitmap);
	avail_node_bitmap = avail;
	if (!has_started) {
		visit_end(&visit);
		return false;
	}
	visit_keep(&visit);
	info("sclass: started JobId=%u on %s", job->job_id, job->nodes);
	last_job_update = time(NULL);
	compat_launch(job);
	return true;
}

void launch(job_record_t *leader, const sclass_action_t *action)
{
	int count = 0, started = 0;

	if (!job_is_pending_leader(leader) ||
	    launch_starter(leader, action->job.way) != BY_SCLASS)
		return;
	FOR_EACH_COMPONENT (job, leader)
		if (!IS_JOB_PENDING(job) || !job_independent(job) ||
		    !action->nodes[count++])
			return;
	if (count > 1 && !would_start_whole(action, count))
		return;
	while (started < count && start(job_component(leader, started), action,
					action->nodes[started]))
		started++;
	if (!started)
		return;
	if (started < count) {
		error("sclass: only %d components of JobId=%u could start",
		      started, leader->job_id);
		compat_abandon_start(leader);
	}
	schedule_job_save();
	schedule_node_save();
}
