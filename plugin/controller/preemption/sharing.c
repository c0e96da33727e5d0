/* GPUs that are cut into shards or MPS. */
#include "plugin/controller/preemption/sharing.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/records/jobs.h"
#include "sclass/placement.h"

/* What the jobs that stay have of one node's GPUs. */
typedef struct {
	uint64_t whole;
	int64_t shares[SCLASS_MAX_GPUS];
} use_t;

static int is_job(void *item, void *job)
{
	return item == job;
}

static void add_use(use_t **uses, const job_record_t *job)
{
	const kinds_t kinds = kinds_basic();
	int nth = -1;

	FOR_EACH_NODE (index, job->job_resrcs->node_bitmap) {
		uint64_t gpus;
		int64_t shares;

		nth++;
		if (!uses[index])
			continue;
		uses[index]->whole |= job_holding(job, nth, &kinds).gpus;
		shares = job_shares(job, nth, &gpus);
		FOR_EACH_GPU (gpu, gpus)
			uses[index]->shares[gpu] +=
				MAX(shares / __builtin_popcountll(gpus), 1);
	}
}

static void count_uses(use_t **uses, bitstr_t *nodes, list_t *gone)
{
	int count;
	const runner_t *runners = census_runners(&count);

	for (int i = 0; i < count; i++)
		FOR_EACH_COMPONENT (job, runners[i].job)
			if (job_is_active(job) &&
			    bit_overlap_any(job->node_bitmap, nodes) &&
			    !list_find_first(gone, is_job, job))
				add_use(uses, job);
}

static int64_t free_gpus(const node_record_t *node, const use_t *use)
{
	int64_t count = node_gpu_count(node, NULL);

	for (int gpu = 0; use && gpu < SCLASS_MAX_GPUS; gpu++)
		count -= use->shares[gpu] || (use->whole & SCLASS_GPU(gpu));
	return count;
}

static int64_t free_shares(const node_record_t *node, const use_t *use)
{
	const gres_node_state_t *state = node_shared_gres(node);
	int64_t most = 0, sum = 0;

	for (int i = 0; i < state->topo_cnt; i++) {
		uint64_t gpus =
			gpu_mask(state->topo_gres_bitmap[i]) & ~use->whole;

		FOR_EACH_GPU (gpu, gpus) {
			int64_t left = (int64_t) state->topo_gres_cnt_avail[i] -
				       use->shares[gpu];

			most = MAX(most, left);
			sum += left;
		}
	}
	return compat_shares_span_gpus() ? sum : most;
}

static int64_t shares_in(const sclass_amount_t *amount, const kinds_t *kinds)
{
	uint32_t shard = gres_build_id("shard"), mps = gres_build_id("mps");
	int64_t shares = 0;

	for (int i = RESOURCE_GPUS; i < kinds->count; i++)
		if (kinds->of[i].gres == shard || kinds->of[i].gres == mps)
			shares = MAX(shares, amount->of[i]);
	return shares;
}

/* NULL if no node has shared GPUs. */
static use_t **open_uses(bitstr_t *nodes)
{
	use_t **uses = NULL;

	FOR_EACH_NODE (index, nodes) {
		if (!node_shared_gres(node_record_table_ptr[index]))
			continue;
		if (!uses)
			uses = xcalloc(node_record_count, sizeof(use_t *));
		uses[index] = xmalloc(sizeof(use_t));
	}
	return uses;
}

bool sharing_narrow(const sclass_demand_t *demand, const kinds_t *kinds,
		    list_t *gone, bitstr_t *nodes)
{
	sclass_amount_t least = demand_least(demand);
	int64_t shares = shares_in(&least, kinds);
	int64_t lacking = demand->units * demand->unit.of[RESOURCE_GPUS];
	use_t **uses = open_uses(nodes);

	if (!uses)
		return true;
	count_uses(uses, nodes, gone);
	FOR_EACH_NODE (index, nodes) {
		const node_record_t *node = node_record_table_ptr[index];
		int64_t gpus = free_gpus(node, uses[index]);

		if (gpus < least.of[RESOURCE_GPUS] ||
		    (shares && uses[index] &&
		     free_shares(node, uses[index]) < shares))
			bit_clear(nodes, index);
		else
			lacking -= gpus;
		xfree(uses[index]);
	}
	xfree(uses);
	return lacking <= 0;
}
