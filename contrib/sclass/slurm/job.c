/* The controller's jobs, with its own facts and reasons. */
#include "contrib/sclass/slurm/job.h"

#include <stdio.h>
#include <string.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/slurm/gpus.h"
#include "sclass/saves.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static bool is_set(uint32_t value)
{
	return value && value < NO_VAL;
}

/* Without gres/gpu in AccountingStorageTRES, only the options tell. */
static int64_t count_gpus(const slurm_job_info_t *info, phase_t phase)
{
	int64_t nodes = is_set(info->num_nodes) ? info->num_nodes : 1;
	int64_t gpus = 0;

	/* Slurm's TRES can be short for a job on typed and untyped GPUs. */
	if (phase == PHASE_RUNNING)
		gpus = gpus_in_gres(info->gres_total, NULL);
	if (!gpus && phase != PHASE_PENDING)
		gpus = gpus_in_tres(info->tres_alloc_str, NULL);
	if (!gpus)
		gpus = gpus_in_tres(info->tres_req_str, NULL);
	if (!gpus)
		gpus = gpus_in_gres(info->tres_per_job, NULL);
	if (!gpus)
		gpus = gpus_in_gres(info->tres_per_node, NULL) * nodes;
	return gpus;
}

const char *job_slurm_reason(const job_t *job)
{
	return compat_reason_name(job->info->state_reason);
}

sclass_why_t job_why_by_slurm(const job_t *job)
{
	static const struct {
		const char *prefix;
		sclass_why_t why;
	} reasons[] = {
		{ "Dependency", SCLASS_WHY_DEPENDENCY },
		{ "BeginTime", SCLASS_WHY_BEGIN_TIME },
		{ "Licenses", SCLASS_WHY_LICENSES },
		{ "BurstBuffer", SCLASS_WHY_BURST_BUFFER },
		{ "JobArrayTaskLimit", SCLASS_WHY_THROTTLE },
		{ "Reservation", SCLASS_WHY_RESERVATION },
		{ "QOSNotAllowed", SCLASS_WHY_IMPOSSIBLE },
		{ "Assoc", SCLASS_WHY_LIMIT },
		{ "QOS", SCLASS_WHY_LIMIT },
		{ "Max", SCLASS_WHY_LIMIT },
		{ "Partition", SCLASS_WHY_IMPOSSIBLE },
		{ "BadConstraints", SCLASS_WHY_IMPOSSIBLE },
		{ "Invalid", SCLASS_WHY_IMPOSSIBLE },
		{ "AccountNotAllowed", SCLASS_WHY_IMPOSSIBLE },
	};
	const char *reason = job_slurm_reason(job);

	for (size_t i = 0; i < COUNT_OF(reasons); i++)
		if (!strncmp(reason, reasons[i].prefix,
			     strlen(reasons[i].prefix)))
			return reasons[i].why;
	return SCLASS_WHY_UNKNOWN;
}

/* A reason can be seconds old; a hold or release shows at once. */
static sclass_reason_t current_reason(const job_t *job)
{
	sclass_reason_t reason = sclass_reason_read(job->info->system_comment);

	if (!job->info->priority && reason.why != SCLASS_WHY_IMPOSSIBLE)
		return (sclass_reason_t){ .why = SCLASS_WHY_HELD };
	if (!reason.why || reason.why == SCLASS_WHY_HELD)
		return (sclass_reason_t){ .why = job_why_by_slurm(job) };
	return reason;
}

static sclass_place_t place_of(const job_t *job, const cluster_t *cluster)
{
	const slurm_job_info_t *info = job->info;
	sclass_place_t place = {
		.class = cluster_job_class(cluster, info->partition, info->qos),
		.since = job->facts.since,
		.job_id = info->job_id,
		.was_preempted = job->facts.preemptions > 0,
	};

	/* Not yet seen by the controller: the last to come in its second. */
	if (!place.since && info->eligible_time > 0)
		place.since = (info->eligible_time + 1) * MICROSECONDS - 1;
	if (is_set(info->het_job_id))
		place.job_id = info->het_job_id;
	if (is_set(info->array_job_id)) {
		place.job_id = info->array_job_id;
		place.task_id = info->array_task_id;
	}
	return place;
}

static void find_marks(job_t *job, const sclass_controls_t *controls)
{
	const slurm_job_info_t *info = job->info;
	bool is_task = is_set(info->array_job_id) && !info->array_task_str;
	sclass_run_t run = { job->place.job_id,
			     is_task ? info->array_task_id : SCLASS_ANY_TASK,
			     info->restart_cnt, info->user_id };

	if (job->phase == PHASE_PENDING)
		job->promotion =
			sclass_controls_mark(controls, SCLASS_PROMOTION, run);
	if (job->phase == PHASE_RUNNING)
		job->protection =
			sclass_controls_mark(controls, SCLASS_PROTECTION, run);
	job->place.promoted_at = job->promotion ? job->promotion->at : 0;
}

job_t job_from_info(const cluster_t *cluster, const slurm_job_info_t *info)
{
	uint32_t state = info->job_state & JOB_STATE_BASE;
	job_t job = {
		.info = info,
		.phase = PHASE_OVER,
		.queue = cluster_queue(cluster, info->partition),
		.tasks = 1,
		.facts = sclass_facts_read(info->admin_comment),
	};

	if (state == JOB_RUNNING || state == JOB_SUSPENDED)
		job.phase = PHASE_RUNNING;
	if (state == JOB_PENDING) {
		job.phase = PHASE_PENDING;
		job.reason = current_reason(&job);
	}
	job.gpus = count_gpus(info, job.phase);
	job.place = place_of(&job, cluster);
	if (info->array_task_str) {
		task_list_t tasks = task_list_read(info->array_task_str);

		job.tasks = tasks.count;
		job.place.task_id = tasks.lowest;
	}
	find_marks(&job, &cluster->status.controls);
	return job;
}

static int by_id(const void *left, const void *right)
{
	const job_t *a = left;
	const job_t *b = right;

	return COMPARE(a->info->job_id, b->info->job_id);
}

const job_t *job_list_find(const job_list_t *list, uint32_t job_id)
{
	slurm_job_info_t info;
	job_t key = { .info = &info };

	info.job_id = job_id;
	return bsearch(&key, list->jobs, list->count, sizeof(key), by_id);
}

/* What one record alone cannot tell. Leaders have the lowest ids. */
static void relate(const job_list_t *list, job_t *job)
{
	const job_t *leader = job_list_find(list, job->info->het_job_id);
	const job_t *ahead = job_list_find(list, job->reason.job);

	if (leader && leader != job && leader->phase == PHASE_PENDING) {
		job->place = leader->place;
		if (job->reason.why != SCLASS_WHY_HELD)
			job->reason = leader->reason;
	} else if (job->reason.why != SCLASS_WHY_VICTIMS && ahead &&
		   ahead->phase != PHASE_PENDING) {
		job->reason = (sclass_reason_t){ 0 };
	}
}

void job_list_load(job_list_t *list, const cluster_t *cluster, bool details)
{
	list->message = api_jobs(details);
	list->count = (int) list->message->record_count;
	list->jobs = must_allocate(list->count, sizeof(job_t));
	for (int i = 0; i < list->count; i++)
		list->jobs[i] =
			job_from_info(cluster, &list->message->job_array[i]);
	qsort(list->jobs, list->count, sizeof(job_t), by_id);
	for (int i = 0; i < list->count; i++)
		if (list->jobs[i].phase == PHASE_PENDING)
			relate(list, &list->jobs[i]);
}

void job_list_destroy(job_list_t *list)
{
	free(list->jobs);
	slurm_free_job_info_msg(list->message);
}

int64_t job_count(const job_t *job)
{
	return job->info->het_job_id && job->info->het_job_offset ? 0 :
								    job->tasks;
}

bool job_is_waiting(const job_t *job)
{
	return job->phase == PHASE_PENDING &&
	       (!job->reason.why || sclass_why_is_waiting(job->reason.why));
}

bool job_is_leaving(const job_t *job)
{
	return job->phase == PHASE_RUNNING && job->info->preempt_time;
}

/* The mode that counts is the one with which its grace began. */
bool job_runs_again(const job_t *job, uint16_t mode)
{
	if (job->facts.grace.mode)
		mode = job->facts.grace.mode;
	return job->info->batch_flag && job->info->requeue &&
	       mode == PREEMPT_MODE_REQUEUE;
}

bool job_has_whole_nodes(const job_t *job)
{
	return job->info->shared == JOB_SHARED_NONE;
}

/* A job whose victims are leaving starts first, whatever its class (P3). */
static int start_rank(const job_t *job)
{
	if (job->reason.why == SCLASS_WHY_VICTIMS)
		return 0;
	return job_is_waiting(job) ? 1 : 2;
}

static int tier(const job_t *job)
{
	return job->queue ? job->queue->partition->priority_tier : 0;
}

/* Slurm's own order, for where the policy leaves it to Slurm. */
static int by_priority(const job_t *a, const job_t *b)
{
	if (!a->info->resv_name != !b->info->resv_name)
		return a->info->resv_name ? -1 : 1;
	if (tier(a) != tier(b))
		return COMPARE(tier(b), tier(a));
	if (a->info->priority != b->info->priority)
		return COMPARE(b->info->priority, a->info->priority);
	return COMPARE(a->info->submit_time, b->info->submit_time);
}

static int by_start_order(const void *left, const void *right)
{
	const job_t *a = *(const job_t *const *) left;
	const job_t *b = *(const job_t *const *) right;
	int order = COMPARE(a->phase, b->phase);

	if (!order && a->phase == PHASE_PENDING) {
		order = COMPARE(start_rank(a), start_rank(b));
		if (!order)
			order = sclass_order_compare(&a->place, &b->place);
		if (!order)
			order = by_priority(a, b);
	}
	if (!order)
		order = COMPARE(b->place.class, a->place.class);
	if (!order)
		order = COMPARE(a->place.job_id, b->place.job_id);
	if (!order)
		order = COMPARE(a->place.task_id, b->place.task_id);
	return order ? order : by_id(a, b);
}

const job_t **job_list_in_order(const job_list_t *list)
{
	const job_t **jobs = must_allocate(list->count, sizeof(job_t *));

	for (int i = 0; i < list->count; i++)
		jobs[i] = &list->jobs[i];
	qsort((void *) jobs, list->count, sizeof(job_t *), by_start_order);
	return jobs;
}

int64_t job_wait(const job_t *job, time_t now)
{
	int64_t from = job->place.since / MICROSECONDS;
	int64_t until = now;

	if (job->phase != PHASE_PENDING) {
		from = job->info->eligible_time;
		until = job->info->start_time;
	} else if (!job_is_waiting(job)) {
		return -1;
	}
	if (!from)
		return -1;
	return until > from ? until - from : 0;
}

/* Slurm tells for how long it had run when it was last suspended or resumed. */
static sclass_span_t span_of(const job_t *job, time_t now)
{
	const slurm_job_info_t *info = job->info;
	sclass_span_t span = { info->start_time,
			       job->phase == PHASE_OVER ? info->end_time : now,
			       0 };

	if ((info->job_state & JOB_STATE_BASE) == JOB_SUSPENDED)
		span.end = info->suspend_time;
	if (info->suspend_time)
		span.suspended = info->suspend_time - info->start_time -
				 info->pre_sus_time;
	return span;
}

static bool has_run(const job_t *job)
{
	const char *tres = job->info->tres_alloc_str;

	return job->phase != PHASE_PENDING && tres && *tres;
}

int64_t job_saved_at(const job_t *job)
{
	int64_t at = sclass_saved_at(&job->facts.save, span_of(job, 0));

	return has_run(job) && at ? at : -1;
}

int64_t job_unsaved(const job_t *job, time_t now)
{
	return has_run(job) ? sclass_unsaved_seconds(&job->facts.save,
						     span_of(job, now)) :
			      -1;
}

char *job_select_tasks(const job_t *job, const char *wanted)
{
	const slurm_job_info_t *info = job->info;
	char own[16];

	if (info->array_task_str)
		return task_list_select(info->array_task_str, wanted);
	if (!is_set(info->array_job_id))
		return NULL;
	snprintf(own, sizeof(own), "%u", info->array_task_id);
	return task_list_select(own, wanted);
}

bool job_matches(const job_t *job, const job_id_t *id)
{
	const slurm_job_info_t *info = job->info;

	if (id->component != JOB_ID_WHOLE)
		return info->het_job_id == id->job &&
		       info->het_job_offset == id->component;
	if (!id->tasks)
		return info->job_id == id->job || job->place.job_id == id->job;
	if (info->array_job_id != id->job)
		return false;

	char *tasks = job_select_tasks(job, id->tasks);
	bool has_some = tasks;

	free(tasks);
	return has_some;
}

char *job_name_id(const job_t *job)
{
	const slurm_job_info_t *info = job->info;
	const char *tasks = info->array_task_str;

	if (tasks && !strncmp(tasks, "0x", 2))
		return text_format("%u", info->array_job_id);
	if (tasks)
		return text_format("%u_[%s]", info->array_job_id, tasks);
	if (is_set(info->array_job_id) && info->array_task_id != NO_VAL)
		return text_format("%u_%u", info->array_job_id,
				   info->array_task_id);
	if (is_set(info->het_job_id))
		return text_format("%u+%u", info->het_job_id,
				   info->het_job_offset);
	return text_format("%u", info->job_id);
}

char *job_list_name_id(const job_list_t *list, uint32_t job_id)
{
	const job_t *job = job_list_find(list, job_id);

	if (job && is_set(job->info->array_job_id) &&
	    !job->info->array_task_str)
		return job_name_id(job);
	return text_format("%u", job_id);
}

const char *job_state_name(const job_t *job)
{
	static const char *const names[] = {
		[JOB_PENDING] = "pending",     [JOB_RUNNING] = "running",
		[JOB_SUSPENDED] = "suspended", [JOB_COMPLETE] = "completed",
		[JOB_CANCELLED] = "cancelled", [JOB_FAILED] = "failed",
		[JOB_TIMEOUT] = "timeout",     [JOB_NODE_FAIL] = "node-fail",
		[JOB_PREEMPTED] = "preempted", [JOB_BOOT_FAIL] = "boot-fail",
		[JOB_DEADLINE] = "deadline",   [JOB_OOM] = "out-of-memory",
	};
	uint32_t state = job->info->job_state & JOB_STATE_BASE;

	return state < COUNT_OF(names) ? names[state] : "unknown";
}

uint32_t job_other_job(const job_t *job)
{
	return job_is_leaving(job) ? job->facts.preempted_by : job->reason.job;
}

const char *job_reason(const job_t *job)
{
	if (job->phase == PHASE_PENDING)
		return sclass_why_name(job->reason.why);
	return job_is_leaving(job) ? "grace" : NULL;
}
