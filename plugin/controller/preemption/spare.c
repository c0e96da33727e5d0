/* What other jobs may have of claimed nodes: all that no holder needs (P3). */
#include "plugin/controller/preemption/spare.h"
#include "plugin/controller/preemption/claims.h"

/* It has no candidates, so it points to no job and outlives the locks. */
static ledger_t *spare;

/* A hold ends a claim at once, before a review drops it. */
static bool stands(const claim_t *claim)
{
	const job_record_t *job = find_job_record(claim->job_id);

	return claim_seat(claim) && job && IS_JOB_PENDING(job);
}

bitstr_t *spare_claimed_nodes(uint32_t job_id)
{
	const claim_t *own = claims_find(job_id);
	bitstr_t *nodes = NULL;

	FOR_EACH_CLAIM (claim) {
		if (claim == own || !stands(claim))
			continue;
		if (nodes)
			bit_or(nodes, claim->footprint.nodes);
		else
			nodes = bit_copy(claim->footprint.nodes);
	}
	if (nodes && own)
		bit_and_not(nodes, own->footprint.nodes);
	return nodes;
}

void spare_forget(bitstr_t *nodes)
{
	if (spare && nodes) {
		bit_and_not(spare->bitmap, nodes);
	} else if (spare) {
		ledger_destroy(spare);
		spare = NULL;
	}
}

void spare_update(void)
{
	bitstr_t *nodes = spare_claimed_nodes(0);
	kinds_t kinds = kinds_basic();

	spare_forget(NULL);
	if (!nodes)
		return;
	spare = ledger_create(&kinds, nodes);
	ledger_add_jobs(spare, NULL);
	FOR_EACH_CLAIM (claim)
		claim_enter(claim, spare);
	FOR_EACH_NODE (index, nodes)
		if (!spare->nodes[spare->slot[index]].free.of[RESOURCE_CPUS] ||
		    !node_has_like_gpus(node_record_table_ptr[index]))
			bit_clear(spare->bitmap, index);
	FREE_NULL_BITMAP(nodes);
}

void spare_open(const job_record_t *job, bitstr_t *claimed)
{
	if (spare && !compat_wants_whole_nodes(job) &&
	    !job_wants_other_gres(job))
		bit_and_not(claimed, spare->bitmap);
}

bool spare_covers(const job_record_t *job, bitstr_t *claimed)
{
	const job_resources_t *picked = job->job_resrcs;
	int nth = -1;

	if (!picked || !spare)
		return false;
	FOR_EACH_NODE (index, picked->node_bitmap) {
		sclass_amount_t amount = { 0 };

		nth++;
		if (!bit_test(claimed, index))
			continue;
		amount.of[RESOURCE_CPUS] = picked->cpus[nth];
		if (compat_memory_is_consumed())
			amount.of[RESOURCE_MEMORY] =
				(int64_t) picked->memory_allocated[nth];
		amount.of[RESOURCE_GPUS] = job_picked_gpus(
			job, node_record_table_ptr[index], NULL);
		if (!bit_test(spare->bitmap, index) ||
		    !amount_covers(&spare->nodes[spare->slot[index]].free,
				   &amount))
			return false;
	}
	return true;
}
