/* The order in which Slurm's schedulers try jobs. */
#include "plugin/controller/gate/sort.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/scheduler.h"

static bool is_sorting;
static uint32_t passes; /* that had ended as the sort began */

void sort_note_end(void)
{
	is_sorting = false;
}

static sclass_sched_t *begin_sort(void)
{
	uint32_t ended = slurmctld_diag_stats.schedule_cycle_counter +
			 slurmctld_diag_stats.bf_cycle_counter;

	if (!is_sorting || passes != ended || !scheduler_get())
		sclass_sched_begin_sort(scheduler_catch_up(), clock_now());
	is_sorting = true;
	passes = ended;
	return scheduler_get();
}

static sclass_rank_t rank_of(sclass_sched_t *sched,
			     const job_queue_rec_t *record)
{
	const job_record_t *job = record->job_ptr;
	sclass_rank_t rank = sclass_sched_rank(
		sched, job->het_job_id ? job->het_job_id : job->job_id,
		job->part_ptr_list ? queue_index(record->part_ptr) :
				     SCLASS_ITS_QUEUE,
		job->resv_id || record->resv_ptr);

	/* Slurm sorts it, so it has become eligible. Its wait begins now. */
	if (rank.is_ineligible && !job->het_job_id &&
	    sclass_sched_notice(sched, job->job_id))
		arrivals_note(job->job_id);
	return rank;
}

bool sort_goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b)
{
	sclass_sched_t *sched = begin_sort();
	sclass_rank_t x = rank_of(sched, a), y = rank_of(sched, b);

	return sclass_rank_goes_before(&x, &y);
}
