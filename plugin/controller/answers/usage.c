/*
 * The usage that Slurm tests limits against, and changing it in thought.
 *
 * acct_policy_job_begin() and _fini() cannot be undone: a job would lose its
 * age, and be charged its fair share.
 */
#include <sys/param.h>

#include "plugin/controller/answers/usage.h"
#include "plugin/controller/compat/limits.h"
#include "plugin/controller/records/request.h"
#include "plugin/controller/records/visit.h"

struct change {
	void *at;
	enum {
		OF_16,
		OF_32,
		OF_64,
		OF_BIT
	} kind;
	uint64_t before; /* or the bit, which was set */
};

uint64_t counter_get(counter_t counter)
{
	if (counter.narrow)
		return *counter.narrow;
	return counter.wide ? *counter.wide : 0;
}

void counter_set(counter_t counter, uint64_t value)
{
	if (counter.narrow)
		*counter.narrow = (uint32_t) MIN(value, INT32_MAX);
	else if (counter.wide)
		*counter.wide = value;
}

counter_t usage_counter(const usage_t *usage, int measure)
{
	uint64_t *by_tres = measure < MEASURE_RUN_SECONDS ? usage->tres :
							    usage->run_seconds;

	if (measure == MEASURE_JOBS)
		return (counter_t){ .narrow = usage->jobs };
	return (counter_t){ .wide = by_tres ?
					    &by_tres[(measure - MEASURE_TRES) %
						     slurmctld_tres_cnt] :
					    NULL };
}

typedef enum {
	OF_ASSOCIATION,
	OF_QOS,
	OF_USER,
	OF_ACCOUNT
} scope_t;

static uint64_t association_owner(const slurmdb_assoc_rec_t *assoc)
{
	return sclass_hash(OF_ASSOCIATION, assoc->id);
}

static uint64_t qos_owner(const slurmdb_qos_rec_t *qos, scope_t scope,
			  const job_record_t *job)
{
	uint64_t owner = sclass_hash(sclass_hash(OF_QOS, scope), qos->id);

	if (scope == OF_USER)
		return sclass_hash(owner, job->user_id);
	return scope == OF_ACCOUNT ? hash_text(owner, job->assoc_ptr->acct) :
				     owner;
}

static bool qos_includes(uint64_t owner, const slurmdb_qos_rec_t *qos,
			 const job_record_t *job)
{
	for (scope_t scope = OF_QOS; qos && scope <= OF_ACCOUNT; scope++)
		if (qos_owner(qos, scope, job) == owner)
			return true;
	return false;
}

bool usage_includes(uint64_t owner, const job_record_t *job)
{
	for (const slurmdb_assoc_rec_t *assoc = job->assoc_ptr; assoc;
	     assoc = assoc->usage->parent_assoc_ptr)
		if (association_owner(assoc) == owner)
			return true;
	return job->assoc_ptr &&
	       (qos_includes(owner, job->qos_ptr, job) ||
		(job->part_ptr &&
		 qos_includes(owner, job->part_ptr->qos_ptr, job)));
}

static void add_used_limits(usages_t *usages, uint64_t owner,
			    slurmdb_used_limits_t *used)
{
	SCLASS_APPEND(*usages,
		      (usage_t){ owner, &used->jobs, used->tres,
				 compat_run_seconds(used), &used->node_bitmap,
				 used->node_job_cnt });
}

static void add_qos(usages_t *usages, slurmdb_qos_rec_t *qos,
		    const job_record_t *job)
{
	slurmdb_qos_usage_t *used = qos->usage;

	SCLASS_APPEND(
		*usages,
		(usage_t){ qos_owner(qos, OF_QOS, job), &used->grp_used_jobs,
			   used->grp_used_tres, used->grp_used_tres_run_secs,
			   &used->grp_node_bitmap, used->grp_node_job_cnt });
	add_used_limits(usages, qos_owner(qos, OF_USER, job),
			acct_policy_get_user_used_limits(&used->user_limit_list,
							 job->user_id));
	add_used_limits(usages, qos_owner(qos, OF_ACCOUNT, job),
			acct_policy_get_acct_used_limits(&used->acct_limit_list,
							 job->assoc_ptr->acct));
}

usages_t usages_of(const job_record_t *job, const part_record_t *part)
{
	usages_t usages = { 0 };

	if (!job->assoc_ptr)
		return usages;
	if (job->qos_ptr)
		add_qos(&usages, job->qos_ptr, job);
	if (part && part->qos_ptr && part->qos_ptr != job->qos_ptr)
		add_qos(&usages, part->qos_ptr, job);
	for (const slurmdb_assoc_rec_t *assoc = job->assoc_ptr; assoc;
	     assoc = assoc->usage->parent_assoc_ptr) {
		slurmdb_assoc_usage_t *used = assoc->usage;

		SCLASS_APPEND(usages,
			      (usage_t){ association_owner(assoc),
					 &used->used_jobs, used->grp_used_tres,
					 used->grp_used_tres_run_secs,
					 &used->grp_node_bitmap,
					 used->grp_node_job_cnt });
	}
	return usages;
}

static uint64_t amount_of(const uint64_t *tres, uint64_t seconds, int measure)
{
	int index = (measure - MEASURE_TRES) % slurmctld_tres_cnt;

	if (measure == MEASURE_JOBS)
		return 1;
	if (!tres || tres[index] >= NO_CONSUME_VAL64 ||
	    index == TRES_ARRAY_ENERGY)
		return 0;
	return measure < MEASURE_RUN_SECONDS ? tres[index] :
					       tres[index] * seconds;
}

uint64_t usage_of_running(const job_record_t *job, int measure)
{
	int64_t seconds_left =
		job->start_time + 60 * (int64_t) job->time_limit - time(NULL);

	return amount_of(job->tres_alloc_cnt, MAX(seconds_left, 0), measure);
}

static void note(journal_t *journal, struct change change)
{
	SCLASS_APPEND(journal->changes, change);
}

void journal_set(journal_t *journal, counter_t counter, uint64_t value)
{
	if (value == counter_get(counter))
		return;
	if (counter.narrow)
		note(journal,
		     (struct change){ counter.narrow, OF_32, *counter.narrow });
	else if (counter.wide)
		note(journal,
		     (struct change){ counter.wide, OF_64, *counter.wide });
	counter_set(counter, value);
}

void journal_undo(journal_t *journal)
{
	while (journal->changes.count) {
		const struct change *change =
			&journal->changes.items[--journal->changes.count];

		if (change->kind == OF_16)
			*(uint16_t *) change->at = (uint16_t) change->before;
		else if (change->kind == OF_32)
			*(uint32_t *) change->at = (uint32_t) change->before;
		else if (change->kind == OF_64)
			*(uint64_t *) change->at = change->before;
		else
			bit_set(change->at, (bitoff_t) change->before);
	}
	free(journal->changes.items);
	*journal = (journal_t){ 0 };
}

void usage_add_pending(journal_t *journal, const job_record_t *job,
		       const part_record_t *part, const uint64_t *tres,
		       int sign)
{
	uint64_t seconds = 60 * (uint64_t) job_minutes_in(job, part);
	usages_t usages = usages_of(job, part);

	for (int measure = MEASURE_JOBS; measure < MEASURE_COUNT; measure++) {
		uint64_t amount = amount_of(tres, seconds, measure);

		for (int i = 0; amount && i < usages.count; i++) {
			counter_t counter =
				usage_counter(&usages.items[i], measure);

			journal_set(journal, counter,
				    counter_get(counter) + sign * amount);
		}
	}
	free(usages.items);
}

/* Returns how many nodes the job was the last on. */
static uint64_t leave_nodes(journal_t *journal, const usage_t *usage,
			    const job_record_t *job)
{
	uint64_t count = 0;

	if (!*usage->nodes || !usage->jobs_on_node || !job->job_resrcs)
		return 0;
	FOR_EACH_NODE (index, job->job_resrcs->node_bitmap) {
		uint16_t *jobs;

		if (index >= bit_size(*usage->nodes) ||
		    !bit_test(*usage->nodes, index) ||
		    !*(jobs = &usage->jobs_on_node[index]))
			continue;
		note(journal, (struct change){ jobs, OF_16, *jobs });
		if (--*jobs)
			continue;
		note(journal, (struct change){ *usage->nodes, OF_BIT, index });
		bit_clear(*usage->nodes, index);
		count++;
	}
	return count;
}

void usage_remove_running(journal_t *journal, const job_record_t *job)
{
	usages_t usages = usages_of(job, job->part_ptr);

	for (int measure = MEASURE_JOBS; measure < MEASURE_COUNT; measure++) {
		uint64_t most = usage_of_running(job, measure);

		for (int i = 0; most && i < usages.count; i++) {
			counter_t counter =
				usage_counter(&usages.items[i], measure);
			uint64_t amount =
				measure == MEASURE_TRES + TRES_ARRAY_NODE ?
					leave_nodes(journal, &usages.items[i],
						    job) :
					most;

			journal_set(journal, counter,
				    counter_get(counter) -
					    MIN(amount, counter_get(counter)));
		}
	}
	free(usages.items);
}
