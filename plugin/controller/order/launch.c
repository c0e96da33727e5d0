/* Starting a job where Slurm's scheduler cannot be given an order. */
#include "plugin/controller/order/launch.h"
#include "plugin/controller/order/census.h"

void launch_if_unsorted(const seat_t *seat)
{
	job_record_t *job = find_job_record(seat->ticket->job_id);

	/* Those need more than select_nodes(), and are left to Slurm. */
	if (!compat_scheduler_skips_sort() || !job || job->het_job_id ||
	    job->fed_details || job->deadline || !job_independent(job))
		return;
	job->part_ptr = queue_part(seat->lane->queue);
	job->details->features_use = job->details->features;
	job->details->feature_list_use = job->details->feature_list;
	if (job_limits_check(&job, false) != WAIT_NO_REASON ||
	    compat_select_nodes(job, false) != SLURM_SUCCESS)
		return;
	info("sclass: started JobId=%u on %s", job->job_id, job->nodes);
	last_job_update = time(NULL);
	compat_launch(job);
	schedule_job_save();
	schedule_node_save();
	census_add_runner(job);
}
