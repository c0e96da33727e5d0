/* What `sbatch --test-only` hears: the victims that a real job would get (V4).
 */
#include "plugin/controller/gate/forecast.h"
#include "plugin/controller/actions/actions.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/events/nodes.h"
#include "plugin/controller/gate/timetable.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/scheduler.h"

/* False if the job would stop nobody now. */
static bool name_victims(job_test_t *test)
{
	sclass_sched_t *sched = scheduler_catch_up();
	job_record_t *job = test->job;
	nodeset_t *nodes = nodeset_create(node_record_count);
	uint32_t *ids = NULL;
	int count = 0;

	nodes_tell_states(sched);
	if (job_is_pending_leader(job) && arrivals_admit(sched, job))
		count = sclass_sched_preview(sched, clock_now(), job->job_id,
					     &ids, nodes);
	actions_carry_out(sched);
	if (count && !*test->victims)
		*test->victims = list_create(NULL);
	for (int i = 0; i < count; i++)
		if (find_job_record(ids[i]))
			list_append(*test->victims, find_job_record(ids[i]));
	if (count) {
		bitstr_t *chosen = bitmap_from_nodeset(nodes);

		bit_copybits(test->nodes, chosen);
		FREE_NULL_BITMAP(chosen);
		job->total_cpus =
			MAX(job->details->min_cpus, job->details->min_nodes);
		job->start_time = time(NULL);
	}
	free(ids);
	free(nodes);
	return count;
}

int forecast_test(job_test_t *test)
{
	const job_record_t *job = test->job;

	if (test->victims && !job->het_job_id &&
	    queue_job_class(queue_find(job->part_ptr), job) &&
	    name_victims(test))
		return SLURM_SUCCESS;
	return timetable_will_run(test);
}
