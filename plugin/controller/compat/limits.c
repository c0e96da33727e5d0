/* How limits and licenses are counted, in each of Slurm's releases. */
#include "plugin/controller/compat/limits.h"

#if SLURM_SINCE(24, 5)
#include "src/stepmgr/gres_stepmgr.h"
#else
#include "src/slurmctld/gres_ctld.h"
#endif

void compat_count_gres(list_t *gres, uint32_t node_count, uint64_t *tres)
{
#if SLURM_SINCE(24, 5)
	gres_stepmgr_set_job_tres_cnt(gres, node_count, tres, true);
#else
	gres_ctld_set_job_tres_cnt(gres, node_count, tres, true);
#endif
}

void compat_add_whole_node(list_t **gres, const job_record_t *job,
			   const node_record_t *node)
{
#if SLURM_SINCE(24, 5)
	(void) gres_stepmgr_job_select_whole_node(gres, node->gres_list,
						  job->job_id, node->name);
#else
	(void) gres_ctld_job_select_whole_node(gres, node->gres_list,
					       job->job_id, node->name);
#endif
}

uint64_t *compat_run_seconds(slurmdb_used_limits_t *used)
{
#if SLURM_SINCE(24, 5)
	return used->tres_run_secs;
#else
	(void) used;
	return NULL;
#endif
}

#if SLURM_SINCE(25, 5)

bool compat_is_hres(const licenses_t *license)
{
	return license->id.hres_id != NO_VAL16;
}

static int is_hres(void *item, void *unused)
{
	(void) unused;
	return compat_is_hres(item);
}

bool compat_wants_hres(const job_record_t *job)
{
	return job->license_list &&
	       list_find_first(job->license_list, is_hres, NULL);
}

void compat_filter_by_hres(job_record_t *job, bitstr_t *nodes)
{
	(void) hres_filter(job, nodes);
}

#else

bool compat_is_hres(const licenses_t *license)
{
	(void) license;
	return false;
}

bool compat_wants_hres(const job_record_t *job)
{
	(void) job;
	return false;
}

void compat_filter_by_hres(job_record_t *job, bitstr_t *nodes)
{
	(void) job;
	(void) nodes;
}

#endif
