/* Slurm's limits on users, accounts and QOS, for jobs that have not started. */
#include <string.h>

#include "plugin/controller/records/job_limits.h"
#include "plugin/controller/records/resources.h"

static bool are_enforced(void)
{
	return slurm_conf.accounting_storage_enforce &
	       ACCOUNTING_ENFORCE_LIMITS;
}

static void add_tres(charge_t *charge, const uint64_t *tres, int count)
{
	if (count > charge->count) {
		xrecalloc(charge->tres, count, sizeof(uint64_t));
		charge->count = count;
	}
	for (int i = 0; i < count; i++)
		if (tres[i] < NO_CONSUME_VAL64)
			charge->tres[i] += tres[i];
}

void charge_add(charge_t *charge, const charge_t *other)
{
	charge->jobs += other->jobs;
	add_tres(charge, other->tres, other->count);
}

void charge_release(charge_t *charge)
{
	xfree(charge->tres);
	*charge = (charge_t){ 0 };
}

static uint64_t count_cpus(const job_record_t *job, bitstr_t *nodes)
{
	const node_record_t *first = node_record_table_ptr[bit_ffs(nodes)];
	uint64_t threads = MAX(first->tpc, 1), cpus = 0;

	if (!compat_wants_whole_nodes(job)) {
		cpus = MAX(job->tres_req_cnt[TRES_ARRAY_CPU],
			   bit_set_count(nodes) * threads);
		return (cpus + threads - 1) / threads * threads;
	}
	FOR_EACH_NODE (index, nodes)
		cpus += node_record_table_ptr[index]->cpus_efctv;
	return cpus;
}

/* Needs the TRES lock. */
static void count_all_gpus(uint64_t *tres, bitstr_t *nodes)
{
	static const char gpu[] = "gres/gpu";

	for (int i = 0; i < slurmctld_tres_cnt; i++) {
		const char *name = assoc_mgr_tres_name_array[i];

		if (xstrncmp(name, gpu, strlen(gpu)))
			continue;
		name += strlen(gpu);
		if (*name && *name != ':')
			continue;
		tres[i] = 0;
		FOR_EACH_NODE (index, nodes)
			tres[i] += node_gpu_count(node_record_table_ptr[index],
						  *name ? name + 1 : NULL);
	}
}

static void count_on_nodes(uint64_t *tres, job_record_t *job, bitstr_t *nodes)
{
	assoc_mgr_lock_t locks = { .tres = READ_LOCK };
	uint32_t count = bit_set_count(nodes);

	tres[TRES_ARRAY_NODE] = count;
	tres[TRES_ARRAY_CPU] = count_cpus(job, nodes);
	tres[TRES_ARRAY_MEM] = job_get_tres_mem(
		NULL, job->details->pn_min_memory,
		(uint32_t) tres[TRES_ARRAY_CPU], count, job->part_ptr,
		job->gres_list_req, job->bit_flags & JOB_MEM_SET,
		job_get_sockets_per_node(job), job->details->num_tasks);

	assoc_mgr_lock(&locks);
	compat_count_gres(job, count, tres);
	if (compat_wants_whole_nodes(job))
		count_all_gpus(tres, nodes);
	tres[TRES_ARRAY_BILLING] = (uint64_t) assoc_mgr_tres_weighted(
		tres, job->part_ptr->billing_weights, slurm_conf.priority_flags,
		true);
	assoc_mgr_unlock(&locks);
}

void charge_add_job(charge_t *charge, job_record_t *job, bitstr_t *nodes)
{
	uint64_t tres[slurmctld_tres_cnt];

	charge->jobs++;
	if (!are_enforced() || !job->tres_req_cnt)
		return;
	memcpy(tres, job->tres_req_cnt, sizeof(tres));
	if (nodes && bit_ffs(nodes) >= 0)
		count_on_nodes(tres, job, nodes);
	add_tres(charge, tres, slurmctld_tres_cnt);
}

/* All who use the QOS count for the user and the account: a safe excess. */
static bool qos_has_room(const slurmdb_qos_rec_t *qos, uint64_t jobs)
{
	return !qos || !qos->usage ||
	       qos->usage->grp_used_jobs + jobs <=
		       MIN(qos->grp_jobs,
			   MIN(qos->max_jobs_pa, qos->max_jobs_pu));
}

/* Slurm's own test knows only of one more job. */
static bool has_room_for_jobs(const job_record_t *job, uint64_t jobs)
{
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK, .qos = READ_LOCK };
	const slurmdb_assoc_rec_t *assoc = job->assoc_ptr;
	bool has_room;

	assoc_mgr_lock(&locks);
	has_room =
		qos_has_room(job->qos_ptr, jobs) &&
		qos_has_room(job->part_ptr->qos_ptr, jobs) &&
		(!assoc || assoc->usage->used_jobs + jobs <= assoc->max_jobs);
	for (; assoc; assoc = assoc->usage->parent_assoc_ptr)
		has_room &= assoc->usage->used_jobs + jobs <= assoc->grp_jobs;
	assoc_mgr_unlock(&locks);
	return has_room;
}

bool limits_allow(job_record_t *job, const charge_t *charge)
{
	uint64_t tres[slurmctld_tres_cnt];

	if (!are_enforced())
		return true;
	for (int i = 0; i < slurmctld_tres_cnt; i++)
		tres[i] = i < charge->count ? charge->tres[i] : 0;
	return acct_policy_job_runnable_pre_select(job, false) &&
	       acct_policy_job_runnable_post_select(job, tres, false) &&
	       (charge->jobs <= 1 || has_room_for_jobs(job, charge->jobs));
}

bool limits_are_shared(const job_record_t *a, const job_record_t *b)
{
	return are_enforced() &&
	       (a->user_id == b->user_id || !xstrcmp(a->account, b->account));
}
