/* slurmctld's one scheduler. */
#include "plugin/controller/scheduler.h"
#include "plugin/controller/actions/actions.h"
#include "plugin/controller/answers/answers.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/events/nodes.h"
#include "plugin/controller/events/saves.h"
#include "plugin/controller/events/scan.h"
#include "plugin/controller/records/queues.h"

/* With the scan and the actions, the locks are held for less than 100 ms. */
#define CYCLE_BUDGET (40 * MILLISECOND)

/* So many partitions can become queues before it has to be made anew. */
#define SPARE_QUEUES 64

static sclass_sched_t *sched;
static int node_count, queue_limit;
static time_t scanned_at;

sclass_sched_t *scheduler_get(void)
{
	return node_count == node_record_count ? sched : NULL;
}

void scheduler_forget(void)
{
	sclass_sched_destroy(sched);
	sched = NULL;
}

void scheduler_request_scan(void)
{
	scanned_at = 0;
}

static void create(void)
{
	scheduler_forget();
	queues_renumber();
	node_count = node_record_count;
	queue_limit = queue_count() + SPARE_QUEUES;
	sched = sclass_sched_create(&(sclass_setup_t){
		.host = slurm_host,
		.node_count = node_count,
		.queue_count = queue_limit,
		.config = queues_config(),
	});
	nodes_tell_all(sched);
	scan_jobs(sched, SCAN_FIRST);
	scanned_at = time(NULL);
}

sclass_sched_t *scheduler_catch_up(void)
{
	ASSERT_LOCK(JOB_LOCK, WRITE_LOCK);
	if (!scheduler_get() || queue_count() > queue_limit)
		create();
	if (nodes_tell_queues(sched))
		scan_jobs(sched, SCAN_QUEUES);
	nodes_tell_news(sched);
	arrivals_flush(sched);
	return sched;
}

void scheduler_read_all(void)
{
	scan_jobs(scheduler_catch_up(), SCAN_ROUTINE);
}

/* Slurm resets its counters each day, and at an admin's request. */
static uint64_t count_passes(uint64_t *total, uint32_t *seen, uint32_t counter)
{
	/* With CompleteWait, a pass leaves out partitions where a job is
	 * ending. */
	if (counter > *seen && !job_is_completing(NULL))
		*total += counter - *seen;
	*seen = counter;
	return *total;
}

static bool is_traced(void)
{
	return (slurm_conf.debug_flags & DEBUG_FLAG_TRACE_JOBS) ||
	       get_log_level() >= LOG_LEVEL_DEBUG2;
}

sclass_backlog_t scheduler_run_cycle(void)
{
	static uint64_t main_passes, backfill_passes;
	static uint32_t main_seen, backfill_seen;
	int64_t began_at = clock_cpu();
	sclass_cycle_t cycle = {
		.main_passes = count_passes(
			&main_passes, &main_seen,
			slurmctld_diag_stats.schedule_cycle_counter),
		.backfill_passes =
			count_passes(&backfill_passes, &backfill_seen,
				     slurmctld_diag_stats.bf_cycle_counter),
		.is_traced = is_traced(),
	};
	sclass_backlog_t backlog;

	ASSERT_LOCK(NODE_LOCK, WRITE_LOCK);
	scheduler_catch_up();
	if (scanned_at != time(NULL)) {
		scanned_at = time(NULL);
		nodes_tell_setups(sched);
		scan_jobs(sched, SCAN_ROUTINE);
	}
	nodes_tell_states(sched);
	cycle.wanted_by_classless = scan_nodes_of_classless();
	cycle.budget = MAX(CYCLE_BUDGET - (clock_cpu() - began_at) / 2,
			   CYCLE_BUDGET / 2);
	backlog = sclass_sched_cycle(sched, clock_now(), &cycle);
	actions_carry_out(sched);
	saves_store();
	return backlog;
}
