/* What `sbatch --test-only` hears: the victims that a real job would get (V4).
 */
#include "plugin/controller/preemption/forecast.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/preemption/preemption.h"
#include "plugin/controller/preemption/review.h"
#include "plugin/controller/order/standing.h"

static plan_t *plan_for(job_record_t *job)
{
	const queue_t *queue = queue_find(job->part_ptr);
	ticket_t *ticket;

	if (!queue_job_class(queue, job) || job->het_job_id ||
	    !review_knows_claims() || claims_find(job->job_id))
		return NULL;
	census_take();
	standing_refresh();
	ticket = line_ticket(job->job_id);
	return ticket ? preemption_plan(ticket, NULL) : NULL;
}

int forecast_test(job_test_t *test)
{
	job_record_t *job = test->job;
	plan_t *plan = test->victims ? plan_for(job) : NULL;
	int rc = SLURM_SUCCESS;

	if (plan && plan->victim_count) {
		if (!*test->victims)
			*test->victims = list_create(NULL);
		for (int i = 0; i < plan->victim_count; i++)
			list_append(*test->victims, plan->victims[i]);
		bit_copybits(test->nodes, plan->footprint.nodes);
		job->total_cpus =
			MAX(job->details->min_cpus, job->details->min_nodes);
		job->start_time = time(NULL);
	} else {
		rc = allocator_test(test);
	}
	plan_destroy(plan);
	/* Slurm is about to purge the job, which then holds nobody back. */
	standing_end_epoch();
	return rc;
}
