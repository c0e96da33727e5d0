/* Reading job records, and writing sclass's notes into them. */
#include <stdlib.h>

#include "plugin/controller/records/jobs.h"

job_record_t *job_leader(job_record_t *job)
{
	job_record_t *leader =
		job->het_job_id ? find_job_record(job->het_job_id) : NULL;

	return leader ? leader : job;
}

/* By id, since a caller of ours may hold the lock of het_job_list. */
job_record_t *job_component(job_record_t *leader, int index)
{
	job_record_t *job;

	if (!index)
		return leader;
	if (leader->het_job_id != leader->job_id)
		return NULL;
	job = find_job_record(leader->job_id + index);
	return job && job->het_job_id == leader->job_id ? job : NULL;
}

job_record_t *job_next_component(job_record_t *leader, const job_record_t *job)
{
	return job_component(leader, (int) (job->job_id - leader->job_id) + 1);
}

bool job_is_active(const job_record_t *job)
{
	return (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) &&
	       job->node_bitmap && job->job_resrcs &&
	       job->job_resrcs->node_bitmap;
}

bool job_is_leaving(const job_record_t *job)
{
	return job->preempt_time && job_is_active(job);
}

bool job_is_half_requeued(const job_record_t *job)
{
	return job->preempt_time && job->batch_flag && IS_JOB_PENDING(job) &&
	       !IS_JOB_COMPLETING(job);
}

bool job_is_array(const job_record_t *job)
{
	return job->array_recs && job->array_recs->task_id_bitmap;
}

bool job_is_throttled(const job_record_t *job, int others)
{
	const job_record_t *array =
		job->array_job_id ? find_job_record(job->array_job_id) : NULL;

	return array && array->array_recs && array->array_recs->max_run_tasks &&
	       array->array_recs->tot_run_tasks + others >=
		       array->array_recs->max_run_tasks;
}

const char *job_reservation(const job_record_t *job)
{
	return job->bit_flags & JOB_MAGNETIC ? NULL : job->resv_name;
}

uint64_t hash_number(uint64_t hash, uint64_t number)
{
	hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15) + 1;
	return hash ^ (hash >> 29);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
	for (; text && *text; text++)
		hash = hash_number(hash, (unsigned char) *text);
	return hash_number(hash, 0);
}

/* The scheduler rewrites some fields; their orig_ twins are as asked. */
static uint64_t hash_component(uint64_t hash, const job_record_t *job)
{
	const job_details_t *details = job->details;
	const multi_core_data_t *cores = details->mc_ptr;
	const char *texts[] = {
		job->partition,	    job_reservation(job), job->tres_per_job,
		job->tres_per_node, job->tres_per_socket, job->tres_per_task,
		job->cpus_per_tres, job->mem_per_tres,	  details->req_nodes,
		details->exc_nodes, details->features,	  details->prefer,
	};
	const uint64_t numbers[] = {
		details->min_nodes,
		details->max_nodes,
		details->num_tasks,
		details->ntasks_per_node,
		details->ntasks_per_tres,
		details->orig_min_cpus,
		details->orig_cpus_per_task,
		details->orig_pn_min_cpus,
		details->orig_pn_min_memory,
		details->pn_min_tmp_disk,
		details->contiguous,
		details->overcommit,
		details->whole_node,
		cores ? cores->sockets_per_node : NO_VAL16,
		cores ? cores->cores_per_socket : NO_VAL16,
		cores ? cores->threads_per_core : NO_VAL16,
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		hash = hash_text(hash, texts[i]);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		hash = hash_number(hash, numbers[i]);
	return hash;
}

uint64_t job_hash_request(job_record_t *leader)
{
	uint64_t hash = 0;

	FOR_EACH_COMPONENT (job, leader)
		if (job->details)
			hash = hash_component(hash, job);
	return hash;
}

uint64_t job_hash_circumstances(job_record_t *leader)
{
	uint64_t hash = 0;

	FOR_EACH_COMPONENT (job, leader) {
		hash = hash_number(hash, job->user_id);
		hash = hash_number(hash, job->assoc_id);
		hash = hash_number(hash, job->qos_id);
		hash = hash_number(hash, job->req_switch);
		hash = hash_text(hash, job->licenses);
	}
	return hash;
}

uint64_t job_hash_time_limit(job_record_t *leader)
{
	uint64_t hash = 0;

	FOR_EACH_COMPONENT (job, leader)
		hash = hash_number(hash_number(hash, job->time_limit),
				   job->time_min);
	return hash;
}

/* Takes `text` over. Where it is NULL, memory ran out and the old one stays. */
static bool replace_comment(char **comment, char *text)
{
	bool differs = text && xstrcmp(text, *comment ? *comment : "");

	if (differs) {
		xfree(*comment);
		*comment = *text ? xstrdup(text) : NULL;
		last_job_update = time(NULL);
	}
	free(text);
	return differs;
}

void job_set_facts(job_record_t *job, const sclass_facts_t *facts)
{
	if (replace_comment(&job->admin_comment,
			    sclass_facts_write(job->admin_comment, facts)))
		schedule_job_save();
}

void job_set_verdict(job_record_t *job, const sclass_verdict_t *verdict)
{
	if (verdict->why || job->system_comment)
		replace_comment(
			&job->system_comment,
			sclass_verdict_write(job->system_comment, verdict));
}

void job_preserve(job_visit_t *visit, job_record_t *job)
{
	*visit = (job_visit_t){ job, *job, *job->details, last_job_update };
	job->state_desc = NULL;
}

bool job_visit(job_visit_t *visit, job_record_t *job, part_record_t *part)
{
	job_preserve(visit, job);
	job->part_ptr = part;
	job->details->features_use = job->details->features;
	job->details->feature_list_use = job->details->feature_list;
	if (job->resv_list && !job->resv_ptr)
		job->resv_ptr = list_peek(job->resv_list);
	return job_limits_check(&job, true) == WAIT_NO_REASON;
}

void job_visit_end(job_visit_t *visit)
{
	job_record_t *job = visit->job;
	job_details_t *details = job->details;

	xfree(job->state_desc);
	job->state_desc = visit->record.state_desc;
	job->state_reason = visit->record.state_reason;
	job->part_ptr = visit->record.part_ptr;
	job->resv_ptr = visit->record.resv_ptr;
	job->priority = visit->record.priority;
	job->start_time = visit->record.start_time;
	job->node_cnt_wag = visit->record.node_cnt_wag;
	job->total_cpus = visit->record.total_cpus;
	job->cpu_cnt = visit->record.cpu_cnt;
	job->bit_flags = visit->record.bit_flags;

	details->features_use = visit->details.features_use;
	details->feature_list_use = visit->details.feature_list_use;
	details->whole_node = visit->details.whole_node;
	details->share_res = visit->details.share_res;
	details->pn_min_memory = visit->details.pn_min_memory;
	details->pn_min_cpus = visit->details.pn_min_cpus;
	details->cpus_per_task = visit->details.cpus_per_task;
	details->min_cpus = visit->details.min_cpus;
	details->max_cpus = visit->details.max_cpus;
	last_job_update = visit->last_update;
}
