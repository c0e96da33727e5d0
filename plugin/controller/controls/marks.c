/* "promote do|undo JOB [TASK]..." (C2), and the same for "protect" (C3). */
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/clock.h"
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/controls/order.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/events/pending.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "sclass/memory.h"

typedef struct {
	order_t order;
	sclass_mark_kind_t kind;
	const char *marked; /* "promoted" */
	uint32_t job_id;
	SCLASS_ARRAY(uint32_t) tasks;

	SCLASS_ARRAY(sclass_run_t) runs; /* that the order applies to */
	const char *refusal; /* of a job that it does not apply to */
} marking_t;

static const char *why_not_promote(job_record_t *leader)
{
	if (!job_is_pending_leader(leader) || job_first_active(leader))
		return "is not pending";
	return pending_has_class(leader) ?
		       NULL :
		       "has no class, so Slurm's priority alone orders it";
}

static const char *why_not_protect(job_record_t *leader)
{
	const job_record_t *job = job_first_active(leader);

	if (!job)
		return "is not running";
	if (job->preempt_time)
		return "is being preempted, and has had its signal";
	return queue_job_class(queue_find(job->part_ptr), job) ?
		       NULL :
		       "has no class, so no class preempts it";
}

/* `task` is the one that was named, or SCLASS_ANY_TASK. */
static void consider(marking_t *marking, job_record_t *leader, uint32_t task)
{
	const char *refusal = NULL;

	if (!marking->order.is_undo)
		refusal = marking->kind == SCLASS_PROMOTION ?
				  why_not_promote(leader) :
				  why_not_protect(leader);
	if (refusal) {
		marking->refusal = refusal;
		return;
	}
	/* Slurm tries an array's tasks in order, unless they have records. */
	if (task != SCLASS_ANY_TASK && job_is_array(leader) &&
	    !marking->order.is_undo)
		compat_split_task(leader, task);
	SCLASS_APPEND(marking->runs, controls_run_of(leader));
}

static int consider_if_task(void *item, void *arg)
{
	job_record_t *job = item;
	marking_t *marking = arg;

	if (job->array_job_id == marking->job_id)
		consider(marking, job, SCLASS_ANY_TASK);
	return 0;
}

static void find_runs(marking_t *marking)
{
	job_record_t *job = find_job_record(marking->job_id);

	if (marking->tasks.count) {
		for (int i = 0; i < marking->tasks.count; i++)
			if ((job = find_job_array_rec(marking->job_id,
						      marking->tasks.items[i])))
				consider(marking, job, marking->tasks.items[i]);
	} else if (job && job->array_job_id != marking->job_id) {
		consider(marking, job_leader(job), SCLASS_ANY_TASK);
	} else {
		list_for_each(job_list, consider_if_task, marking);
	}
}

static bool is_undone(const sclass_mark_t *mark, void *arg)
{
	const marking_t *marking = arg;

	if (mark->kind != marking->kind ||
	    mark->run.job != marking->runs.items[0].job)
		return false;
	if (mark->run.job == marking->job_id && !marking->tasks.count)
		return true;
	for (int i = 0; i < marking->runs.count; i++)
		if (mark->run.task == marking->runs.items[i].task)
			return true;
	return false;
}

static sclass_outcome_t undo(marking_t *marking, const char *name)
{
	const order_t *order = &marking->order;
	sclass_run_t all = marking->runs.items[0];
	bool is_part = marking->tasks.count || (all.task != SCLASS_ANY_TASK &&
						all.job != marking->job_id);
	bool has_changed;

	all.task = SCLASS_ANY_TASK;
	if (is_part &&
	    sclass_controls_mark(store_controls(), marking->kind, all))
		return rpc_answer(
			order->call, SCLASS_FAILED,
			"job %s is %s with its array; undo that for %u", name,
			marking->marked, all.job);
	has_changed =
		sclass_controls_remove(store_change(), is_undone, marking);
	if (has_changed)
		info("sclass: JobId=%s is no longer %s, by %s", name,
		     marking->marked, order->who);
	return rpc_answer(order->call, SCLASS_DONE, "Job %s is %s %s.\n", name,
			  has_changed ? "no longer" : "not", marking->marked);
}

static sclass_outcome_t mark(marking_t *marking, const char *name)
{
	const order_t *order = &marking->order;
	sclass_mark_t mark = { .kind = marking->kind,
			       .at = clock_stamp(),
			       .by = order->call->uid };

	for (int i = 0; i < marking->runs.count; i++) {
		mark.run = marking->runs.items[i];
		if (sclass_controls_set_mark(store_change(), &mark) < 0)
			return order_fail(order, "slurmctld is out of memory");
	}
	info("sclass: JobId=%s is %s, by %s", name, marking->marked,
	     order->who);
	return rpc_answer(
		order->call, SCLASS_DONE, "Job %s is %s: %s.%s%s%s\n", name,
		marking->marked,
		mark.kind == SCLASS_PROMOTION ?
			"it is first in its class" :
			"this run will not be preempted",
		marking->refusal ? " That leaves out each task that " : "",
		marking->refusal ? marking->refusal : "",
		marking->refusal ? "." : "");
}

/* As it was asked for, in squeue's way. An xstring. */
static char *name_job(const marking_t *marking)
{
	const uint32_t *tasks = marking->tasks.items;
	int count = marking->tasks.count;
	char *name = xstrdup_printf("%u%s%s", marking->job_id, count ? "_" : "",
				    count > 1 ? "[" : "");

	for (int first = 0, last = 0; first < count; first = ++last) {
		while (last + 1 < count && tasks[last + 1] == tasks[last] + 1)
			last++;
		xstrfmtcat(name, "%s%u", first ? "," : "", tasks[first]);
		if (last > first)
			xstrfmtcat(name, "-%u", tasks[last]);
	}
	if (count > 1)
		xstrcat(name, "]");
	return name;
}

static sclass_outcome_t carry_out(void *arg)
{
	marking_t *marking = arg;
	rpc_call_t *call = marking->order.call;
	char *name = name_job(marking);
	sclass_outcome_t outcome;

	find_runs(marking);
	if (marking->runs.count)
		outcome = marking->order.is_undo ? undo(marking, name) :
						   mark(marking, name);
	else if (marking->refusal)
		outcome = rpc_answer(call, SCLASS_FAILED, "job %s %s", name,
				     marking->refusal);
	else
		outcome = rpc_answer(call, SCLASS_NOT_FOUND, "no job %s", name);
	xfree(name);
	return outcome;
}

static bool read_arguments(marking_t *marking)
{
	const rpc_call_t *call = marking->order.call;
	uint32_t task;

	if (call->argc < 2 || call->argc > 2 + SCLASS_MAX_NAMED_TASKS ||
	    !rpc_read_number(call->argv[1], &marking->job_id) ||
	    !marking->job_id)
		return false;
	for (int i = 2; i < call->argc; i++) {
		if (!rpc_read_number(call->argv[i], &task))
			return false;
		SCLASS_APPEND(marking->tasks, task);
	}
	marking->order.is_undo = !strcmp(call->argv[0], "undo");
	return marking->order.is_undo || !strcmp(call->argv[0], "do");
}

static sclass_outcome_t serve(marking_t *marking)
{
	sclass_outcome_t outcome =
		read_arguments(marking) ?
			order_give(&marking->order, carry_out, marking) :
			rpc_answer(marking->order.call, SCLASS_INVALID,
				   "expected do or undo, a job id and tasks");

	free(marking->tasks.items);
	free(marking->runs.items);
	return outcome;
}

sclass_outcome_t rpc_promote(rpc_call_t *call)
{
	return serve(&(marking_t){ .order = { .call = call, .verb = "promote" },
				   .kind = SCLASS_PROMOTION,
				   .marked = "promoted" });
}

sclass_outcome_t rpc_protect(rpc_call_t *call)
{
	return serve(&(marking_t){ .order = { .call = call, .verb = "protect" },
				   .kind = SCLASS_PROTECTION,
				   .marked = "protected" });
}
