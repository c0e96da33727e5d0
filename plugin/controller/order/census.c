/* The one walk over all jobs, which finds what no hook has told of. */
#include "plugin/controller/order/census.h"
#include "plugin/controller/order/arrivals.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/quota/quota.h"
#include "plugin/controller/order/standing.h"

static runner_t *runners;
static int runner_count, runner_size;
static unsigned *classes; /* by queue: bit N if class N runs there */
static uint64_t number;
static bool is_owed = true;

void census_reset(void)
{
	line_clear();
	standing_clear();
	runner_count = 0;
	is_owed = true;
}

static bool is_first_active(job_record_t *leader, const job_record_t *job)
{
	FOR_EACH_COMPONENT (other, leader)
		if (job_is_active(other))
			return other == job;
	return false;
}

void census_add_runner(job_record_t *job)
{
	runner_t runner = { .job = job_leader(job) };
	const runner_t *last = runner_count ? &runners[runner_count - 1] : NULL;

	if (!is_first_active(runner.job, job))
		return;
	if (last && last->job->part_ptr == job->part_ptr &&
	    last->job->qos_ptr == job->qos_ptr) {
		runner.queue = last->queue;
		runner.class = last->class;
	} else {
		runner.queue = queue_find(job->part_ptr);
		runner.class = queue_job_class(runner.queue, job);
	}
	if (runner.queue)
		classes[runner.queue->index] |= 1U << runner.class;
	if (runner_count == runner_size) {
		runner_size = 2 * runner_size + 64;
		xrecalloc(runners, runner_size, sizeof(*runners));
	}
	runners[runner_count++] = runner;
}

static int count_job(void *item, void *unused)
{
	job_record_t *job = item;
	ticket_t *ticket;

	(void) unused;
	if (job_is_half_requeued(job))
		batch_requeue_fini(job);
	if (job_is_active(job))
		census_add_runner(job);
	else if (arrivals_is_pending(job) &&
		 (ticket = arrivals_check(job, is_owed)))
		ticket->counted = number;
	return 0;
}

void census_recount(void)
{
	quota_reset();
	for (int i = 0; i < runner_count; i++) {
		if (!runners[i].queue || !runners[i].queue->quota)
			continue;
		FOR_EACH_COMPONENT (job, runners[i].job)
			if (job_is_active(job))
				quota_count(job, 1);
	}
}

void census_take(void)
{
	number++;
	runner_count = 0;
	xfree(classes);
	classes = xcalloc(queue_count() + 1, sizeof(*classes));

	line_begin_batch();
	arrivals_flush();
	list_for_each(job_list, count_job, NULL);
	line_end_batch(number);
	census_recount();
	standing_end_epoch();
	is_owed = false;
}

void census_catch_up(void)
{
	if (is_owed) {
		census_take();
		standing_refresh();
	}
	arrivals_flush();
}

const runner_t *census_runners(int *count)
{
	*count = runner_count;
	return runners;
}

bool census_has_victim(const queue_t *queue, sclass_class_t class)
{
	for (int i = 0; i < queue_count(); i++)
		for (sclass_class_t victim = 0; victim < class; victim++)
			if ((classes[i] >> victim & 1) &&
			    sclass_may_preempt(class, victim,
					       i == queue->index))
				return true;
	return false;
}
