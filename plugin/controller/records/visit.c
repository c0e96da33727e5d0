/* Setting a pending job up for Slurm's tests, and undoing what they write. */
#include "plugin/controller/records/visit.h"
#include "plugin/controller/records/request.h"

uint64_t way_in_reservation(const slurmctld_resv_t *reservation)
{
	return reservation ? (uint32_t) hash_text(0, reservation->name) | 1 : 0;
}

static int is_of_way(void *item, void *way)
{
	return way_in_reservation(item) == (uint32_t) * (uint64_t *) way;
}

slurmctld_resv_t *way_reservation(uint64_t way)
{
	return (uint32_t) way && resv_list ?
		       list_find_first(resv_list, is_of_way, &way) :
		       NULL;
}

static bool is_set(uint32_t minutes)
{
	return minutes && minutes != NO_VAL && minutes != INFINITE;
}

uint32_t job_minutes_in(const job_record_t *job, const part_record_t *part)
{
	if (job->time_limit != NO_VAL)
		return job->time_limit;
	return is_set(part->default_time) ? part->default_time : part->max_time;
}

static bool has_deadline(const job_record_t *job)
{
	return job->deadline && job->deadline != NO_VAL;
}

bool job_may_be_shortened(const job_record_t *job)
{
	return is_set(job->time_min) && job->time_min < job->time_limit &&
	       !has_deadline(job);
}

/* deadline_ok() cannot be asked: it knows only of now, and ends the job. */
bool job_meets_deadline(const job_record_t *job, time_t start)
{
	uint32_t minutes =
		is_set(job->time_min) ? job->time_min : job->time_limit;

	return !has_deadline(job) ||
	       start + (is_set(minutes) ? (time_t) minutes * 60 : 0) <=
		       job->deadline;
}

void visit_begin(visit_t *visit, job_record_t *job)
{
	ASSERT_LOCK(JOB_LOCK, WRITE_LOCK);
	*visit = (visit_t){ job, *job, *job->details, NULL, last_job_update };
	job->state_desc = NULL;
}

static void set_reservation(job_record_t *job, slurmctld_resv_t *reservation)
{
	job->resv_ptr = reservation;
	job->resv_id = reservation ? reservation->resv_id : 0;
	if (job->resv_list)
		return;
	job->resv_name = reservation ? reservation->name : NULL;
	job->bit_flags &= ~JOB_MAGNETIC;
	job->bit_flags |= reservation ? JOB_MAGNETIC : 0;
}

static void hide_reservations(visit_t *visit)
{
	static list_t *none;

	if (!none)
		none = list_create(NULL);
	visit->job->resv_list = NULL;
	set_reservation(visit->job, NULL);
	visit->reservations = resv_list;
	resv_list = none;
}

bool visit_in(visit_t *visit, job_record_t *job, part_record_t *part,
	      uint64_t way)
{
	job_details_t *details = job->details;
	bool prefers = (way & WAY_PREFER) && details->prefer;
	slurmctld_resv_t *reservation = way_reservation(way);
	bool meets_deadline = job_meets_deadline(job, time(NULL));

	visit_begin(visit, job);
	if (!part || !part->node_bitmap || ((uint32_t) way && !reservation))
		return false;
	job->part_ptr = part;
	details->features_use = prefers ? details->prefer : details->features;
	details->feature_list_use =
		prefers ? details->prefer_list : details->feature_list;
	if (way & WAY_NO_RESERVATIONS)
		hide_reservations(visit);
	else if (job->resv_list)
		set_reservation(job, reservation ? reservation :
						   list_peek(job->resv_list));
	else if (!job->resv_name || (job->bit_flags & JOB_MAGNETIC))
		set_reservation(job, reservation);
	if (way & WAY_NO_LICENSES)
		job->license_list = NULL;
	if ((way & WAY_TIME_MIN) && job_may_be_shortened(job))
		job->time_limit = job->time_min;
	if (!meets_deadline || job_limits_check(&job, false) != WAIT_NO_REASON)
		return false;
	if (has_deadline(job) && job->deadline - time(NULL) >= 60)
		job->time_limit = MIN(job_minutes_in(job, part),
				      (job->deadline - time(NULL)) / 60);
	return true;
}

static void restore_details(job_details_t *details, const job_details_t *saved)
{
	details->begin_time = saved->begin_time;
	details->cpus_per_task = saved->cpus_per_task;
	details->feature_list_use = saved->feature_list_use;
	details->features_use = saved->features_use;
	details->max_cpus = saved->max_cpus;
	details->min_cpus = saved->min_cpus;
	details->pn_min_cpus = saved->pn_min_cpus;
	details->pn_min_memory = saved->pn_min_memory;
	details->preempt_start_time = saved->preempt_start_time;
	details->share_res = saved->share_res;
	details->whole_node = saved->whole_node;
}

void visit_end(visit_t *visit)
{
	const job_record_t *saved = &visit->record;
	job_record_t *job = visit->job;

	if (visit->reservations)
		resv_list = visit->reservations;
	xfree(job->state_desc);
	job->array_job_id = saved->array_job_id;
	job->array_task_id = saved->array_task_id;
	job->best_switch = saved->best_switch;
	job->bit_flags = saved->bit_flags;
	job->cpu_cnt = saved->cpu_cnt;
	job->license_list = saved->license_list;
	job->limit_set.time = saved->limit_set.time;
	job->node_cnt_wag = saved->node_cnt_wag;
	job->part_ptr = saved->part_ptr;
	job->priority = saved->priority;
	job->qos_blocking_ptr = saved->qos_blocking_ptr;
	job->resv_id = saved->resv_id;
	job->resv_list = saved->resv_list;
	job->resv_name = saved->resv_name;
	job->resv_ptr = saved->resv_ptr;
	job->start_time = saved->start_time;
	job->state_desc = saved->state_desc;
	job->state_reason = saved->state_reason;
	job->time_limit = saved->time_limit;
	job->total_cpus = saved->total_cpus;
	restore_details(job->details, &visit->details);
	last_job_update = visit->last_update;
}

void visit_keep(visit_t *visit)
{
	xfree(visit->record.state_desc);
}
