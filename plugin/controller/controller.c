/* The library's life cycle, and the way from each hook to its module. */
#include "plugin/controller/controller.h"
#include "plugin/controller/agent.h"
#include "plugin/controller/order/arrivals.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/preemption/claims.h"
#include "plugin/controller/preemption/eviction.h"
#include "plugin/controller/preemption/forecast.h"
#include "plugin/controller/order/gate.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/preemption/review.h"
#include "plugin/controller/settings.h"
#include "plugin/controller/setup.h"
#include "plugin/controller/order/sort.h"
#include "plugin/controller/preemption/spare.h"
#include "plugin/controller/order/standing.h"
#include "plugin/controller/submit/submit.h"
#include "plugin/controller/order/timetable.h"
#include "plugin/controller/preemption/trial.h"
#include "plugin/controller/victim/victim.h"

static int attach(void)
{
	sclass_config_t *config;
	sclass_error_t err;

	setup_check();
	if (queues_config())
		return SLURM_SUCCESS;
	if (!(config = settings_load(&err))) {
		error("sclass: %s", err.text);
		return SLURM_ERROR;
	}
	queues_set_config(config);
	return SLURM_SUCCESS;
}

static int start(allocator_t cons_tres)
{
	allocator_set(cons_tres);
	return agent_start();
}

static void queues_changed(void)
{
	census_reset();
	queues_rebuild();
	agent_wake();
}

static void state_loaded(void)
{
	static bool is_first = true;

	review_forget();
	setup_check();
	/* At start-up the settings have just been read. */
	if (!is_first || !slurmctld_primary)
		agent_reload();
	is_first = false;
}

static int job_test(job_test_t *test)
{
	int rc;

	if (!setup_is_complete() || !test->job->details)
		return allocator_test(test);
	if (trial_is_running())
		return trial_test(test);
	/* Slurm would offer the jobs that borrow a reservation, against P1. */
	test->candidates = NULL;
	if (!line_ticket(job_leader(test->job)->job_id) &&
	    queue_find(test->job->part_ptr)) {
		arrivals_note(test->job->job_id);
		agent_wake();
	}
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return allocator_test(test);
	arrivals_set_tested(job_leader(test->job)->job_id);
	if (test->mode == SELECT_MODE_WILL_RUN &&
	    !(test->job->bit_flags & BACKFILL_TEST))
		rc = forecast_test(test);
	else
		rc = gate_test(test);
	arrivals_set_tested(0);
	return rc;
}

static bool has_pending_component(job_record_t *leader)
{
	FOR_EACH_COMPONENT (job, leader)
		if (IS_JOB_PENDING(job))
			return true;
	return false;
}

static void job_started(job_record_t *job)
{
	job_record_t *leader = job_leader(job);

	/* Slurm also goes through the running jobs as it loads its state. */
	if (!review_knows_claims())
		return;
	quota_count(job, 1);
	spare_forget(job->node_bitmap);
	timetable_job_started(job);
	job_set_verdict(job, &(sclass_verdict_t){ 0 });
	line_leave(leader->job_id);
	if (!has_pending_component(leader))
		claims_drop(leader->job_id);
	if (job->array_job_id)
		arrivals_note(job->array_job_id);
	if (!line_is_empty())
		agent_wake();
}

static void job_ending(job_record_t *job)
{
	if (!setup_is_complete())
		return;
	quota_count(job, -1);
	arrivals_job_ending(job);
	victim_note_end(job);
	standing_end_epoch();
	if (!line_is_empty())
		agent_wake();
}

static bool goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b)
{
	return setup_is_complete() && sort_goes_before(a, b);
}

static uint16_t preempt_mode(const job_record_t *job)
{
	/* Whatever leaves in a trial does, be its setting what it may. */
	return trial_is_running() ? PREEMPT_MODE_CANCEL : victim_mode(job);
}

static int check_update(job_desc_msg_t *desc, job_record_t *job, uid_t uid,
			char **message)
{
	int rc = submit_check_update(desc, job, uid, message);

	if (rc == SLURM_SUCCESS && setup_is_complete()) {
		arrivals_note_update(job);
		agent_wake();
	}
	return rc;
}

const controller_t sclass_controller = {
	.version = SCLASS_VERSION,
	.attach = attach,
	.start = start,
	.stop = agent_stop,
	.job_test = job_test,
	.job_started = job_started,
	.job_ending = job_ending,
	.job_resized = census_reset,
	.state_loaded = state_loaded,
	.queues_changed = queues_changed,
	.goes_before = goes_before,
	.preempt_mode = preempt_mode,
	.grace_time = victim_grace,
	.check_new = submit_check_new,
	.check_update = check_update,
};
