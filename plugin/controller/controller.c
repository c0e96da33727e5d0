/* The library's life cycle, and the way from each hook to its module. */
#include "plugin/controller/controller.h"
#include "plugin/controller/queues.h"
#include "plugin/controller/line.h"
#include "plugin/controller/settings.h"
#include "plugin/controller/submit.h"

void line_job_will_change(job_record_t *job)
{
	(void) job;
}

static int attach(void)
{
	sclass_error_t err;

	if (!queues_config())
		queues_set_config(settings_load(&err));
	return SLURM_SUCCESS;
}
static void nothing(void)
{
}
static int job_test(job_test_t *test)
{
	return allocator_test(test);
}
static void job_changed(job_record_t *job)
{
	(void) job;
}
static bool goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b)
{
	(void) a;
	(void) b;
	return false;
}
static bool is_removed(const job_record_t *job)
{
	(void) job;
	return false;
}
static uint16_t preempt_mode(const job_record_t *job)
{
	(void) job;
	return slurm_conf.preempt_mode;
}
static uint32_t grace_time(const job_record_t *job)
{
	(void) job;
	return 0;
}

const controller_t sclass_controller = {
	.version = SCLASS_VERSION,
	.attach = attach,
	.detach = nothing,
	.set_allocator = allocator_set,
	.job_test = job_test,
	.job_started = job_changed,
	.job_ending = job_changed,
	.job_resized = nothing,
	.reconfigured = queues_rebuild,
	.goes_before = goes_before,
	.is_removed = is_removed,
	.preempt_mode = preempt_mode,
	.grace_time = grace_time,
	.check_new = submit_check_new,
	.check_update = submit_check_update,
};
