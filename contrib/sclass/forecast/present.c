/* The controller's jobs as a model's. What cannot be foreseen is left out. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/forecast/forecast.h"
#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/slurm/tres.h"

/* Pending jobs and tasks. No play gets further. */
#define MOST_PENDING 100000

/* Slurm, too, takes a year for no limit. */
#define YEAR_MINUTES (365 * 24 * 60)

static int64_t time_limit_of(const job_t *job)
{
	uint32_t minutes = job->info->time_limit;

	if (minutes == NO_VAL)
		minutes = job->queue->partition->max_time;
	return minutes && minutes < YEAR_MINUTES ? 60 * (int64_t) minutes :
						   NEVER;
}

static int32_t exempt_seconds(const forecast_t *forecast, const job_t *job,
			      const slurmdb_qos_rec_t *qos)
{
	const slurm_job_info_t *info = job->info;
	uint32_t seconds = forecast->cluster->conf->preempt_exempt_time;

	if (job->phase == PHASE_RUNNING && info->preemptable_time)
		return (int32_t) MAX(info->preemptable_time - info->start_time,
				     0);
	if (qos && qos->preempt_exempt_time < NO_VAL)
		seconds = qos->preempt_exempt_time;
	return seconds <= INT32_MAX ? (int32_t) seconds : 0;
}

static void add_holdings(const forecast_t *forecast, const job_t *job,
			 model_past_t *past)
{
	const slurm_job_info_t *info = job->info;
	const model_t *model = &forecast->model;
	const int32_t *ranges = info->node_inx;
	int64_t nodes = MAX(info->num_nodes, 1);
	int64_t memory = tres_megabytes(info->tres_alloc_str);

	for (int node = node_ranges_next(&ranges, -1);
	     node >= 0 && node < model->nodes.count;
	     node = node_ranges_next(&ranges, node)) {
		uint32_t nth = past->holdings.count;
		const int64_t *has = model->nodes.items[node].capacity.of;
		int64_t gpus =
			nth < info->gres_detail_cnt ?
				gpus_in_gres(info->gres_detail_str[nth], NULL) :
				job->gpus / nodes;
		/* Clients get only the totals of CPUs and memory. */
		int64_t share = job->gpus ? gpus : 1,
			of = job->gpus ? job->gpus : nodes;
		holding_t holding = { node,
				      { [SCLASS_CPUS] = MAX(
						info->num_cpus * share / of, 1),
					[SCLASS_MEMORY] = memory * share / of,
					[SCLASS_GPUS] = gpus } };

		for (int i = 0; i < MODEL_KINDS; i++)
			holding.of[i] = job_has_whole_nodes(job) ?
						has[i] :
						MIN(holding.of[i], has[i]);
		SCLASS_APPEND(past->holdings, holding);
	}
}

static void describe_run(const forecast_t *forecast, const job_t *job,
			 model_job_t *out)
{
	const slurm_job_info_t *info = job->info;
	model_past_t *past = out->past;
	bool is_suspended = (info->job_state & JOB_STATE_BASE) == JOB_SUSPENDED;

	past->started_at = MIN(info->start_time, forecast->now);
	past->is_leaving = job_is_leaving(job);
	past->ends_at = info->end_time;
	if (is_suspended || (out->time_limit == NEVER && !past->is_leaving))
		past->ends_at = NEVER;
	past->saved_at = MAX(job_saved_at(job), 0);
	out->is_protected |= is_suspended || job->protection;
	add_holdings(forecast, job, past);
}

static void describe_wait(const forecast_t *forecast, const job_t *job,
			  model_past_t *past)
{
	time_t eligible = job->info->eligible_time;

	if (eligible > forecast->now)
		past->begins_at = eligible;
	else
		past->eligible_at = eligible;
	if (job->reason.why == SCLASS_WHY_PATIENCE)
		past->eligible_at = job->reason.until -
				    sclass_config_patience(
					    forecast->cluster->config,
					    job->queue->name, job->place.class);
	if (job->reason.why == SCLASS_WHY_SET_ASIDE)
		past->begins_at = job->reason.until;
}

bool present_describe(forecast_t *forecast, const job_t *job, model_job_t *out)
{
	const slurmdb_qos_rec_t *qos =
		rights_qos(forecast->rights, job->info->qos);
	uint16_t mode =
		cluster_preempt_mode(forecast->cluster, job->queue, qos);
	const model_request_t *request = request_of(forecast, job);

	if (!request)
		return false;
	*out = (model_job_t){
		.request = request,
		.past = must_allocate(1, sizeof(model_past_t)),
		.submit = forecast->now,
		.seconds = time_limit_of(job),
		.time_limit = time_limit_of(job),
		.grace = (int32_t) MIN(queue_grace_time(job->queue, qos),
				       INT32_MAX),
		.exempt_seconds = exempt_seconds(forecast, job, qos),
		.save_every =
			(int32_t) MIN(job->facts.save.interval, INT32_MAX),
		.reports_saves = job->facts.save.is_reported,
		.is_protected = !preempt_mode_frees_gpus(mode),
		.is_cancelled = !job_runs_again(job, mode),
	};
	out->past->place = job->place;
	out->past->priority = job->info->priority;
	if (job->phase == PHASE_RUNNING)
		describe_run(forecast, job, out);
	else
		describe_wait(forecast, job, out->past);
	return true;
}

static bool can_be_foreseen(const job_t *job)
{
	if (job->phase != PHASE_PENDING)
		return job->phase == PHASE_RUNNING && job->info->node_inx &&
		       *job->info->node_inx >= 0;
	if (job->info->resv_name)
		return false;
	switch (job->reason.why) {
	case SCLASS_WHY_HELD:
	case SCLASS_WHY_LICENSES:
	case SCLASS_WHY_BURST_BUFFER:
	case SCLASS_WHY_LIMIT:
	case SCLASS_WHY_IMPOSSIBLE:
		return false;
	default:
		return true;
	}
}

static void add_job(forecast_t *forecast, const job_t *job, int *room)
{
	model_t *model = &forecast->model;
	model_job_t task;

	if (!can_be_foreseen(job) || !job->tasks ||
	    !present_describe(forecast, job, &task))
		return;
	forecast->first_task[job - forecast->list->jobs] = model->jobs.count;
	for (int64_t i = 0; i < job->tasks && *room; i++) {
		if (i)
			task.past =
				sclass_copy(task.past, 1, sizeof(*task.past));
		SCLASS_APPEND(model->jobs, task);
		SCLASS_APPEND(forecast->origins, job);
		*room -= job->phase == PHASE_PENDING;
	}
}

/* The last task of that record in the model, or -1. */
static int last_task(const forecast_t *forecast, uint32_t job_id)
{
	const job_t *job = job_list_find(forecast->list, job_id);
	int first = job ? forecast->first_task[job - forecast->list->jobs] : -1;

	if (first < 0 || first + job->tasks > forecast->model.jobs.count)
		return -1;
	return first + (int) job->tasks - 1;
}

/* "afterok:12(unfulfilled),afterany:13_*(unfulfilled)". Jobs are taken to
 * succeed. */
static bool await_dependencies(const forecast_t *forecast, const char *list,
			       model_past_t *past)
{
	for (const char *at = list; at; at = text_list_next(at)) {
		char *end;

		if (strncmp(at, "afterok:", 8) != 0 &&
		    strncmp(at, "afterany:", 9) != 0)
			return false;

		int task = last_task(forecast,
				     strtoul(strchr(at, ':') + 1, &end, 10));

		if (task < 0 ||
		    (*end == '_' && isdigit((unsigned char) end[1])))
			return false;
		SCLASS_APPEND(past->awaited, task);
	}
	return !strchr(list, '?');
}

/* Tasks have one time limit, so each takes the place of the one that is oldest.
 */
static void await_throttle(forecast_t *forecast, const job_t *job, int first)
{
	model_job_t *jobs = forecast->model.jobs.items;
	int64_t most = job->info->array_max_tasks;
	SCLASS_ARRAY(int) tasks = { 0 };

	for (int i = 0; i < first; i++)
		if (forecast->origins.items[i]->info->array_job_id ==
		    job->info->array_job_id)
			SCLASS_APPEND(tasks, i);
	for (int i = first;
	     i < forecast->origins.count && forecast->origins.items[i] == job;
	     i++) {
		if (tasks.count >= most)
			SCLASS_APPEND(jobs[i].past->awaited,
				      tasks.items[tasks.count - most]);
		SCLASS_APPEND(tasks, i);
	}
	free(tasks.items);
}

static void link_jobs(forecast_t *forecast)
{
	for (int i = 0; i < forecast->origins.count; i++) {
		const job_t *job = forecast->origins.items[i];
		const slurm_job_info_t *info = job->info;
		model_past_t *past = forecast->model.jobs.items[i].past;

		if (job->phase != PHASE_PENDING)
			continue;
		if (info->dependency && *info->dependency &&
		    !await_dependencies(forecast, info->dependency, past))
			past->begins_at = NEVER;
		if (info->array_task_str && info->array_max_tasks &&
		    (!i || forecast->origins.items[i - 1] != job))
			await_throttle(forecast, job, i);
	}
}

void present_add_jobs(forecast_t *forecast)
{
	const job_list_t *list = forecast->list;
	const job_t **jobs = job_list_in_order(list);
	int room = MOST_PENDING;

	SCLASS_NEW(forecast->first_task, list->count);
	for (int i = 0; i < list->count; i++)
		forecast->first_task[i] = -1;
	for (int i = 0; i < list->count && room; i++)
		add_job(forecast, jobs[i], &room);
	forecast->is_cut_short = !room;
	link_jobs(forecast);
	free((void *) jobs);
}
