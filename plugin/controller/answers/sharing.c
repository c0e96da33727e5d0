/* GPUs that are cut into shards or MPS. */
#include "plugin/controller/answers/sharing.h"
#include "plugin/controller/answers/demand.h"
#include "plugin/controller/records/jobs.h"
#include "sclass/placement.h"

/* What the jobs that stay have of one node's GPUs. */
typedef struct {
	uint64_t whole;
	int64_t shares[SCLASS_MAX_GPUS];
} use_t;

static int add_use(void *item, void *arg)
{
	const job_record_t *job = item;
	use_t **uses = arg;
	int nth = -1;

	FOR_EACH_NODE (index, job->job_resrcs->node_bitmap) {
		uint64_t gpus;
		int64_t shares;

		nth++;
		if (!uses[index])
			continue;
		uses[index]->whole |= job_gpus(job, nth);
		shares = job_shares(job, nth, &gpus);
		FOR_EACH_GPU (gpu, gpus)
			uses[index]->shares[gpu] +=
				MAX(shares / __builtin_popcountll(gpus), 1);
	}
	return 0;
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

static int64_t shares_in(const sclass_amount_t *amount,
			 const sclass_kinds_t *kinds)
{
	uint32_t shard = gres_build_id("shard"), mps = gres_build_id("mps");
	int64_t shares = 0;

	for (int i = SCLASS_GPUS; i < kinds->count; i++)
		if (kinds->of[i].name == shard || kinds->of[i].name == mps)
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

bool sharing_narrow(const job_record_t *job, list_t *staying, bitstr_t *nodes)
{
	use_t **uses = open_uses(nodes);
	sclass_kinds_t kinds = sclass_kinds_basic();
	sclass_demand_t demand;
	sclass_amount_t least;
	int64_t shares, lacking;

	if (!uses)
		return true;
	demand_add_kinds(&kinds, job);
	demand = demand_of(job, &kinds);
	least = sclass_demand_least(&demand);
	shares = shares_in(&least, &kinds);
	lacking = demand.units * demand.unit.of[SCLASS_GPUS];
	list_for_each(staying, add_use, uses);
	FOR_EACH_NODE (index, nodes) {
		const node_record_t *node = node_record_table_ptr[index];
		int64_t gpus = free_gpus(node, uses[index]);

		if (gpus < least.of[SCLASS_GPUS] ||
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
