/* The library's life cycle, and the way from each hook to its module. */
#include "plugin/controller/controller.h"
#include "plugin/controller/actions/actions.h"
#include "plugin/controller/agent.h"
#include "plugin/controller/answers/dry_run.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/events/nodes.h"
#include "plugin/controller/events/running.h"
#include "plugin/controller/events/saves.h"
#include "plugin/controller/gate/forecast.h"
#include "plugin/controller/gate/gate.h"
#include "plugin/controller/gate/sort.h"
#include "plugin/controller/gate/timetable.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/rpc/rpc.h"
#include "plugin/controller/scheduler.h"
#include "plugin/controller/settings.h"
#include "plugin/controller/setup.h"
#include "plugin/controller/submit/submit.h"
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
	rpc_start();
	return agent_start();
}

static void queues_changed(void)
{
	queues_rebuild();
	nodes_note_queues_changed();
	timetable_forget();
	sort_note_end();
	agent_wake();
}

static void state_loaded(void)
{
	static bool is_first = true;

	scheduler_forget();
	timetable_forget();
	nodes_note_state_loaded();
	setup_check();
	if (!agent_is_in_charge())
		store_load();
	/* At start-up the settings have just been read. */
	if (!is_first || !slurmctld_primary)
		agent_reload();
	is_first = false;
}

static int job_test(job_test_t *test)
{
	job_record_t *job = test->job;
	sclass_sched_t *sched = scheduler_get();
	uint32_t leader_id;
	int rc;

	if (!setup_is_complete() || !job->details)
		return allocator_test(test);
	if (dry_run_is_running())
		return dry_run_test(test);
	sort_note_end();
	leader_id = job_leader(job)->job_id;
	if (queue_find(job->part_ptr) &&
	    !(sched && sclass_sched_version(sched, leader_id))) {
		arrivals_note(job->job_id);
		agent_wake();
	}
	/* Those have borrowed its reservation. A class has sclass stop them. */
	if (test->candidates && queue_job_class(queue_find(job->part_ptr), job))
		test->candidates = NULL;
	if (test->mode == SELECT_MODE_TEST_ONLY)
		return allocator_test(test);
	arrivals_set_tested(leader_id);
	if (test->mode == SELECT_MODE_WILL_RUN &&
	    !(job->bit_flags & BACKFILL_TEST))
		rc = forecast_test(test);
	else
		rc = gate_test(test);
	arrivals_set_tested(0);
	return rc;
}

static bool may_begin(void)
{
	if (dry_run_is_running())
		error("sclass: a dry run has gone too far, and is stopped; please report this");
	return !dry_run_is_running();
}

static void note_usage_changed(sclass_sched_t *sched)
{
	sort_note_end();
	actions_carry_out(sched);
	if (sclass_sched_has_work(sched))
		agent_wake();
}

static void job_started(job_record_t *job)
{
	sclass_sched_t *sched = scheduler_get();

	saves_note_start(job);
	/* Slurm also goes through the running jobs as it loads its state. */
	if (!sched || !job_is_active(job))
		return;
	timetable_job_started(job);
	job_set_reason(job, &(sclass_reason_t){ 0 });
	running_tell(sched, job_leader(job));
	if (job->array_job_id)
		arrivals_note(job->array_job_id);
	note_usage_changed(sched);
}

static void job_ending(job_record_t *job)
{
	bool is_victim = job->preempt_time;
	sclass_sched_t *sched;

	if (!setup_is_complete())
		return;
	victim_note_end(job, !scheduler_get());
	timetable_forget();
	if (!(sched = scheduler_get()))
		return;
	running_tell_end(sched, job, is_victim);
	if (is_victim) {
		nodes_note_victim_end(job);
		arrivals_note_victim(job_leader(job)->job_id);
	}
	note_usage_changed(sched);
}

static void job_resized(void)
{
	scheduler_request_scan();
	agent_wake();
}

static bool goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b)
{
	return setup_is_complete() && sort_goes_before(a, b);
}

static uint16_t preempt_mode(const job_record_t *job)
{
	return dry_run_is_running() ? dry_run_preempt_mode(job) :
				      victim_mode(job);
}

static int check_new(job_desc_msg_t *desc, char **message)
{
	int rc = saves_check_new(desc, message);

	return rc ? rc : submit_check_new(desc, message);
}

static int check_update(job_desc_msg_t *desc, job_record_t *job, uid_t uid,
			char **message)
{
	int rc = submit_check_update(desc, job, uid, message);

	if (rc == SLURM_SUCCESS && setup_is_complete()) {
		sort_note_end();
		arrivals_note_update(scheduler_get(), job);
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
	.may_begin = may_begin,
	.job_started = job_started,
	.job_ending = job_ending,
	.job_resized = job_resized,
	.state_loaded = state_loaded,
	.queues_changed = queues_changed,
	.goes_before = goes_before,
	.preempt_mode = preempt_mode,
	.grace_time = victim_grace,
	.check_new = check_new,
	.check_update = check_update,
	.show_new = submit_show_new,
	.show_update = submit_show_update,
};
