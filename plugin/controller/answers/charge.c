/* What a job that has not started would add to the usage of limits. */
#include <string.h>
#include <sys/param.h>

#include "plugin/controller/answers/charge.h"
#include "plugin/controller/answers/demand.h"
#include "plugin/controller/compat/limits.h"

/* cons_tres counts them only where it has to remove no job. */
static uint64_t estimate_cpus(const job_record_t *job, bitstr_t *nodes)
{
	sclass_kinds_t kinds = sclass_kinds_basic();
	sclass_demand_t demand = demand_of(job, &kinds);
	const node_record_t *first = node_record_table_ptr[bit_ffs(nodes)];
	int64_t unit = compat_cpu_unit(job, first);
	int64_t each = MAX(sclass_demand_least(&demand).of[SCLASS_CPUS], 1);
	int64_t count = bit_set_count(nodes), cpus = 0;

	if (compat_wants_whole_nodes(job)) {
		FOR_EACH_NODE (index, nodes)
			cpus += node_record_table_ptr[index]->cpus_efctv;
		return cpus;
	}
	cpus = count * demand.base.of[SCLASS_CPUS] +
	       demand.units * demand.unit.of[SCLASS_CPUS];
	cpus = MAX(cpus, job->details->min_cpus);
	return MAX(roundup(cpus, unit), count * roundup(each, unit));
}

static uint64_t count_memory(job_record_t *job, bitstr_t *nodes, uint64_t cpus)
{
	uint64_t memory = 0;

	if (job->job_resrcs || job->details->pn_min_memory ||
	    !(job->bit_flags & JOB_MEM_SET))
		return job_get_tres_mem(
			job->job_resrcs, job->details->pn_min_memory,
			(uint32_t) cpus, bit_set_count(nodes), job->part_ptr,
			job->gres_list_req, job->bit_flags & JOB_MEM_SET,
			job_get_sockets_per_node(job), job->details->num_tasks);
	FOR_EACH_NODE (index, nodes)
		memory += node_record_table_ptr[index]->real_memory -
			  node_record_table_ptr[index]->mem_spec_limit;
	return memory;
}

/* It has what it asks for, and what comes with the nodes. */
static void count_gres(uint64_t *tres, job_record_t *job, bitstr_t *nodes,
		       list_t *of_nodes)
{
	uint64_t implied[slurmctld_tres_cnt];

	compat_count_gres(job->gres_list_req, bit_set_count(nodes), tres);
	if (!of_nodes)
		return;
	memset(implied, 0, sizeof(implied));
	compat_count_gres(of_nodes, bit_set_count(nodes), implied);
	for (int i = 0; i < slurmctld_tres_cnt; i++)
		tres[i] = MAX(tres[i], implied[i]);
}

sclass_charge_t charge_of(job_record_t *job, bitstr_t *nodes)
{
	assoc_mgr_lock_t locks = { .tres = READ_LOCK };
	uint64_t *tres = sclass_alloc(slurmctld_tres_cnt, sizeof(*tres));
	list_t *of_nodes = NULL;

	if (job->tres_req_cnt)
		memcpy(tres, job->tres_req_cnt,
		       slurmctld_tres_cnt * sizeof(*tres));
	tres[TRES_ARRAY_NODE] = bit_set_count(nodes);
	tres[TRES_ARRAY_CPU] =
		job->job_resrcs ? job->total_cpus : estimate_cpus(job, nodes);
	if (!(slurm_conf.accounting_storage_enforce &
	      ACCOUNTING_ENFORCE_LIMITS))
		return (sclass_charge_t){ slurmctld_tres_cnt, tres };
	tres[TRES_ARRAY_MEM] = count_memory(job, nodes, tres[TRES_ARRAY_CPU]);
	if (compat_wants_whole_nodes(job))
		FOR_EACH_NODE (index, nodes)
			compat_add_whole_node(&of_nodes, job,
					      node_record_table_ptr[index]);

	assoc_mgr_lock(&locks);
	count_gres(tres, job, nodes, of_nodes);
	tres[TRES_ARRAY_BILLING] = (uint64_t) assoc_mgr_tres_weighted(
		tres, job->part_ptr->billing_weights, slurm_conf.priority_flags,
		true);
	assoc_mgr_unlock(&locks);
	FREE_NULL_LIST(of_nodes);
	return (sclass_charge_t){ slurmctld_tres_cnt, tres };
}
