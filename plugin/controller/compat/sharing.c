/* Who may share a node with whom, in each of Slurm's releases. */
#include "plugin/controller/compat/sharing.h"

bool compat_wants_own_nodes(const job_record_t *job)
{
	if (job->part_ptr && (job->part_ptr->flags & PART_FLAG_EXCLUSIVE_USER))
		return true;
#if SLURM_SINCE(24, 5)
	return job->details && (job->details->whole_node & WHOLE_NODE_USER);
#else
	return job->details && job->details->whole_node == WHOLE_NODE_USER;
#endif
}

bool compat_wants_own_blocks(const job_record_t *job)
{
#if SLURM_SINCE(24, 5)
	int has_blocks = 0;

	if (!job->details || !job->part_ptr || !IS_JOB_WHOLE_TOPO(job))
		return false;
#if SLURM_SINCE(25, 5)
	(void) topology_g_get(TOPO_DATA_EXCLUSIVE_TOPO, NULL, &has_blocks);
#else
	(void) topology_g_get(TOPO_DATA_EXCLUSIVE_TOPO, &has_blocks);
#endif
	return has_blocks;
#else
	(void) job;
	return false;
#endif
}

void compat_add_whole_blocks(const job_record_t *job, bitstr_t *nodes)
{
#if SLURM_SINCE(25, 5)
	(void) topology_g_whole_topo(nodes, job->part_ptr->topology_idx);
#elif SLURM_SINCE(24, 5)
	(void) job;
	(void) topology_g_whole_topo(nodes);
#else
	(void) job;
	(void) nodes;
#endif
}
