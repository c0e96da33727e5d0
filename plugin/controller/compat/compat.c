/* What differs between slurmctld's releases. */
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/compat/compat.h"

#if SLURM_SINCE(24, 5)
#include "src/slurmctld/proc_req.h"
#include "src/stepmgr/gres_stepmgr.h"
#else
#include "src/slurmctld/gres_ctld.h"
#include "src/slurmctld/srun_comm.h"
#endif

int compat_next_node(bitstr_t *nodes, int from)
{
	int size = (int) bit_size(nodes);

#if SLURM_SINCE(23, 11)
	return from < size ? (int) bit_ffs_from_bit(nodes, from) : -1;
#else
	/* Two words of header come before the bits. */
	const uint64_t *words = (const uint64_t *) nodes + 2;

	for (; from < size; from = (from | 63) + 1) {
		uint64_t rest = words[from / 64] >> (from % 64);

		if (rest) {
			from += __builtin_ctzll(rest);
			return from < size ? from : -1;
		}
	}
	return -1;
#endif
}

bool compat_memory_is_consumed(void)
{
#if SLURM_SINCE(25, 11)
	return slurm_conf.select_type_param & SELECT_MEMORY;
#else
	return slurm_conf.select_type_param & CR_MEMORY;
#endif
}

bool compat_shares_span_gpus(void)
{
#if SLURM_SINCE(25, 11)
	return slurm_conf.select_type_param & SELECT_MULTIPLE_SHARING_GRES_PJ;
#elif SLURM_SINCE(23, 11)
	return slurm_conf.select_type_param & MULTIPLE_SHARING_GRES_PJ;
#else
	return false;
#endif
}

bool compat_wants_whole_nodes(const job_record_t *job)
{
	if (job->part_ptr && !job->part_ptr->max_share)
		return true;
#if SLURM_SINCE(24, 5)
	return job->details->whole_node & WHOLE_NODE_REQUIRED;
#else
	return job->details->whole_node == WHOLE_NODE_REQUIRED;
#endif
}

bool compat_scheduler_skips_sort(void)
{
	return !SLURM_SINCE(24, 11) &&
	       !xstrcmp(slurm_conf.schedtype, "sched/builtin") &&
	       !xstrcmp(slurm_conf.priority_type, "priority/basic");
}

bool compat_filter_by_reservations(job_record_t *job, bitstr_t *nodes)
{
	time_t when = time(NULL);
	bitstr_t *allowed = NULL;
	bool overlap = false;
#if SLURM_SINCE(23, 11)
	resv_exc_t reserved = { 0 };
#else
	bitstr_t *reserved = NULL;
#endif
	int rc = job_test_resv(job, &when, false, &allowed, &reserved, &overlap,
			       false);

	if (rc == SLURM_SUCCESS && allowed)
		bit_and(nodes, allowed);
	FREE_NULL_BITMAP(allowed);
#if SLURM_SINCE(23, 11)
	reservation_delete_resv_exc_parts(&reserved);
#else
	FREE_NULL_BITMAP(reserved);
#endif
	return rc == SLURM_SUCCESS;
}

int compat_select_nodes(job_record_t *job, bool test_only)
{
#if SLURM_SINCE(24, 11)
	job_node_select_t request = { .job_ptr = job };

	return select_nodes(&request, test_only, false, SLURMDB_JOB_FLAG_SCHED);
#else
	return select_nodes(job, test_only, NULL, NULL, false,
			    SLURMDB_JOB_FLAG_SCHED);
#endif
}

void compat_launch(job_record_t *job)
{
	if (!job->batch_flag)
		srun_allocate(job);
	else if (!IS_JOB_CONFIGURING(job))
		launch_job(job);
}

void compat_split_task(job_record_t *job)
{
	job_array_pre_sched(job);
#if SLURM_SINCE(24, 11)
	job_array_post_sched(job, true);
#else
	job_array_post_sched(job);
#endif
}

bool compat_is_exempt(job_record_t *job)
{
#if SLURM_SINCE(23, 2)
	static const char key[] = "min_exempt_priority=";
	const char *setting = xstrcasestr(slurm_conf.preempt_params, key);

	if (setting && job->priority > strtoul(setting + strlen(key), NULL, 10))
		return true;
#endif
	return acct_policy_is_job_preempt_exempt(job);
}

void compat_allow_removals(job_record_t *job)
{
#ifdef NEED_MORE_FEATURES
	job->bit_flags &= ~NEED_MORE_FEATURES;
#else
	(void) job;
#endif
}

void compat_count_gres(job_record_t *job, uint32_t node_count, uint64_t *tres)
{
#if SLURM_SINCE(24, 5)
	gres_stepmgr_set_job_tres_cnt(job->gres_list_req, node_count, tres,
				      true);
#else
	gres_ctld_set_job_tres_cnt(job->gres_list_req, node_count, tres, true);
#endif
}
