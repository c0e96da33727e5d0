/* Telling whether two pending jobs, or one job at two times, ask for the same.
 */
#include <string.h>

#include "plugin/controller/compat/fields.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/request.h"
#include "sclass/memory.h"

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, (const char *) bytes + at,
		       MIN(sizeof(word), size - at));
		hash = sclass_hash(hash, word);
	}
	return sclass_hash(hash, size);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_bytes(hash, text, text ? strlen(text) : 0);
}

uint64_t hash_bitmap(uint64_t hash, bitstr_t *bitmap)
{
	if (!bitmap)
		return sclass_hash(hash, 0);
	FOR_EACH_NODE (index, bitmap)
		hash = sclass_hash(hash, index);
	return sclass_hash(hash, 1);
}

/* NOLINTBEGIN(bugprone-sizeof-expression): pointers are cleared too. */
#define SKIP(field) memset(&copy.field, 0, sizeof(copy.field));
#define TEXT(field)                                                            \
	hash = hash_text(hash, copy.field);                                    \
	SKIP(field)

static uint64_t hash_record(uint64_t hash, const job_record_t *job)
{
	job_record_t copy;

	memcpy(&copy, job, sizeof(copy));
	JOB_FIELDS(TEXT, SKIP)
	hash = hash_text(hash, job_reservation(job));
	hash = sclass_hash(hash, job->bit_flags & ~(uint64_t) PASSING_FLAGS);
	hash = sclass_hash(hash, job->batch_flag > 0);
	hash = sclass_hash(hash, job->limit_set.qos);
	hash = sclass_hash(hash, job->limit_set.time == ADMIN_SET_LIMIT);
	for (int i = 0; job->limit_set.tres && i < slurmctld_tres_cnt; i++)
		hash = sclass_hash(hash, job->limit_set.tres[i]);
	return hash_bytes(hash, &copy, sizeof(copy));
}

static uint64_t hash_details(uint64_t hash, const job_details_t *details)
{
	job_details_t copy;

	memcpy(&copy, details, sizeof(copy));
	DETAILS_FIELDS(TEXT, SKIP)
	hash = hash_bitmap(hash, JOB_SIZES(details));
	if (details->mc_ptr)
		hash = hash_bytes(hash, details->mc_ptr,
				  sizeof(*details->mc_ptr));
	return hash_bytes(hash, &copy, sizeof(copy));
}
/* NOLINTEND(bugprone-sizeof-expression) */

uint64_t request_hash(job_record_t *leader)
{
	uint64_t hash = 0;

	FOR_EACH_COMPONENT (job, leader)
		if (job->details)
			hash = hash_details(hash_record(hash, job),
					    job->details);
	return hash;
}

uint64_t request_hash_time_limit(job_record_t *leader)
{
	uint64_t hash = 0;

	FOR_EACH_COMPONENT (job, leader) {
		hash = sclass_hash(hash, job->time_limit);
		hash = sclass_hash(hash, job->time_min);
		hash = sclass_hash(hash, job->deadline);
	}
	return hash;
}

/* The scheduler rewrites some fields; their orig_ twins are as asked. */
static uint64_t hash_size(uint64_t hash, const job_record_t *job)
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
	return hash_bytes(hash, numbers, sizeof(numbers));
}

uint64_t request_hash_size(job_record_t *leader)
{
	uint64_t hash = 0;

	FOR_EACH_COMPONENT (job, leader)
		if (job->details)
			hash = hash_size(hash, job);
	return hash;
}
