/* What differs between slurmctld's releases. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/compat/compat.h"

#if SLURM_SINCE(24, 5)
#include "src/slurmctld/proc_req.h"
#else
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

bool compat_uses_prefer(const job_queue_rec_t *record)
{
#if SLURM_SINCE_PATCH(22, 5, 4)
	return record->use_prefer;
#else
	return record->features &&
	       record->features == record->job_ptr->details->prefer;
#endif
}

bool compat_gres_is_explicit(const gres_state_t *gres)
{
#if SLURM_SINCE(23, 2)
	return gres->config_flags & GRES_CONF_EXPLICIT;
#else
	(void) gres;
	return false;
#endif
}

int64_t compat_cpu_unit(const job_record_t *job, const node_record_t *node)
{
#if SLURM_SINCE(25, 11)
	const uint16_t core = SELECT_CORE, socket = SELECT_SOCKET;
#else
	const uint16_t core = CR_CORE, socket = CR_SOCKET;
#endif
	uint16_t type = slurm_conf.select_type_param;

	if (!(type & (core | socket)))
		return 1;
	if (job->part_ptr->cr_type)
		type = job->part_ptr->cr_type;
	return (int64_t) MAX(node->tpc, 1) *
	       (type & socket ? MAX(node->cores, 1) : 1);
}

time_t compat_requeue_delay(void)
{
	static const char own_key[] = "requeue_delay=", key[] = "cred_expire=";
	const char *setting = xstrcasestr(slurm_conf.sched_params, own_key);

	if (setting && SLURM_SINCE(25, 11))
		return strtol(setting + strlen(own_key), NULL, 10);
	setting = xstrstr(slurm_conf.authinfo, key);
	return setting ? strtol(setting + strlen(key), NULL, 10) : 120;
}

bitstr_t *compat_rebooting_nodes(void)
{
	bitstr_t *nodes = bit_copy(rs_node_bitmap);

#if COMPAT_HAS_ASAP_NODES
	bit_or(nodes, asap_node_bitmap);
#endif
	return nodes;
}

int compat_select_nodes(job_record_t *job)
{
#if SLURM_SINCE(24, 11)
	job_node_select_t request = { .job_ptr = job };

	return select_nodes(&request, false, false, SLURMDB_JOB_FLAG_SCHED);
#else
	return select_nodes(job, false, NULL, NULL, false,
			    SLURMDB_JOB_FLAG_SCHED);
#endif
}

void compat_launch(job_record_t *job)
{
	if (job->batch_flag) {
		if (!IS_JOB_CONFIGURING(job))
			launch_job(job);
		return;
	}
	srun_allocate(job);
#if SLURM_SINCE_PATCH(26, 5, 3)
	if (job->het_job_id)
		launch_het_job_leader(job);
#endif
}

void compat_abandon_start(job_record_t *leader)
{
#if SLURM_SINCE(25, 11)
	(void) job_requeue_internal(0, leader, false, 0);
#else
	(void) job_requeue(0, leader->job_id, NULL, false, 0);
#endif
	/* It cannot be requeued, and nothing of it has run yet. */
	if (IS_JOB_RUNNING(leader))
		(void) het_job_signal(leader, SIGKILL, 0, 0, false);
}

void compat_split_task(job_record_t *job, uint32_t task)
{
	job_array_pre_sched(job);
	job->array_task_id = task;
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
