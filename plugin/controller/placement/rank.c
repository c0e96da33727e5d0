/*
 * Which nodes a job gets (T3).
 *
 * The nodes are ranked by their GPUs alone. Whether memory, cores and the rest
 * suffice is for the allocator to say: it is offered the best few, then more,
 * until the shortest run of them that the job fits on is found.
 */
#include <stdlib.h>

#include "plugin/controller/placement/private.h"

#define GROWTH 4

typedef struct {
	placement_t *placement;

	/* The job, which is the same on each of its nodes. */
	int node_count;
	int wanted[SCLASS_MAX_GPU_GROUPS];
	int gpus, cpus;

	sclass_offer_t *offers; /* the best first */
	int offer_count;
	bitstr_t *nodes; /* for attempts */
} ranking_t;

static bool slurm_chooses(const job_test_t *test)
{
	const job_record_t *job = test->job;

	return !test->min_nodes || test->req_nodes != test->min_nodes ||
	       job->details->req_node_bitmap || job->details->contiguous ||
	       job->req_switch || (job->bit_flags & SPREAD_JOB) ||
	       compat_prefers_least_loaded(job) ||
	       (test->min_nodes > 1 && compat_has_switches(job));
}

/* 0 if the allocator decides how many each node gives. */
static uint64_t gpus_per_node(const job_record_t *job,
			      const gres_job_state_t *request, int node_count)
{
	const multi_core_data_t *layout = job->details->mc_ptr;
	uint64_t tasks = MAX(job->details->num_tasks, (uint32_t) node_count);

	if (request->gres_per_node)
		return request->gres_per_node;
	if (request->gres_per_job && node_count == 1)
		return request->gres_per_job;
	if (request->gres_per_socket && layout &&
	    layout->sockets_per_node != NO_VAL16)
		return request->gres_per_socket * layout->sockets_per_node;
	if (job->details->ntasks_per_node)
		return request->gres_per_task * job->details->ntasks_per_node;
	return tasks == (uint64_t) node_count || node_count == 1 ?
		       request->gres_per_task * tasks :
		       0;
}

static bool read_job(ranking_t *ranking)
{
	const placement_t *placement = ranking->placement;
	const job_record_t *job = placement->test->job;
	uint32_t cpus = 0;

	ranking->node_count = (int) placement->test->min_nodes;
	for (int i = 0; i < placement->request_count; i++) {
		const gres_job_state_t *request = placement->requests[i];
		uint64_t gpus =
			gpus_per_node(job, request, ranking->node_count);

		if (!gpus || gpus > SCLASS_MAX_GPUS)
			return false;
		ranking->wanted[i] = (int) gpus;
		ranking->gpus += (int) gpus;
		cpus += gpus * (request->cpus_per_gres ?
					request->cpus_per_gres :
					request->def_cpus_per_gres);
	}
	cpus = MAX(cpus, job->details->pn_min_cpus);
	cpus = MAX(cpus, job->details->min_cpus / ranking->node_count);
	ranking->cpus = (int) MIN(cpus, UINT16_MAX);
	return true;
}

/* False if the node lacks the GPUs. */
static bool weigh_gpus(const ranking_t *ranking, const node_gpus_t *gpus,
		       sclass_offer_t *offer)
{
	const placement_t *placement = ranking->placement;
	bitstr_t *free_cores = node_free_cores(gpus->node, placement->test,
					       placement->core_table);
	int threads = MAX(gpus->node->tpc, 1);
	sclass_gpu_choice_t choice;
	sclass_gpu_request_t request = {
		.free = gpus->free,
		.starved = node_gpus_starved(gpus, free_cores, ranking->gpus,
					     (ranking->cpus + threads - 1) /
						     threads),
		.per_socket = placement_per_socket(placement),
		.group_count = placement->request_count,
	};

	FREE_NULL_BITMAP(free_cores);
	for (int i = 0; i < placement->request_count; i++) {
		request.groups[i].among = node_gpus_usable(
			gpus, placement->test, placement->requests[i]);
		request.groups[i].wanted = ranking->wanted[i];
	}
	if (!node_gpus_choose(gpus, &request, SCLASS_SEARCH_QUICK, &choice))
		return false;
	offer->quality = sclass_gpus_quality(&choice);
	offer->starved = choice.starved;
	offer->cut = choice.cut;
	if (gpus->free != gpus->all)
		offer->use = SCLASS_NODE_GPUS_IN_USE;
	return true;
}

static bool make_offer(const ranking_t *ranking, const node_record_t *node,
		       sclass_offer_t *offer)
{
	node_gpus_t gpus;

	offer->use = bit_test(idle_node_bitmap, node->index) ?
			     SCLASS_NODE_IDLE :
			     SCLASS_NODE_GPUS_IDLE;
	if (offer->free_gpus < ranking->gpus)
		return false;
	return !node_gpus_read(node, &gpus) ||
	       weigh_gpus(ranking, &gpus, offer);
}

static int compare_offers(const void *left, const void *right)
{
	const sclass_offer_t *a = left, *b = right;
	int order = sclass_offer_compare(a, b);

	return order ? order : a->node - b->node;
}

/* Whether the allocator may divide it among more nodes than it needs. */
static bool may_spread(const placement_t *placement)
{
	const job_test_t *test = placement->test;

	return test->max_nodes > test->min_nodes &&
	       (test->job->details->num_tasks > test->min_nodes ||
		placement->requests[0]->gres_per_job > test->min_nodes);
}

static void rank(ranking_t *ranking, bitstr_t *offered)
{
	uint64_t lightest = UINT64_MAX;

	FOR_EACH_NODE (i, offered) {
		const node_record_t *node = node_record_table_ptr[i];
		sclass_offer_t offer = { .node = i };

		if (!node)
			continue;
		/* The allocator keeps notes of its own in the low byte. */
		offer.weight = node->sched_weight >> 8;
		offer.free_gpus = node_free_gpu_count(node);
		if (offer.free_gpus)
			lightest = MIN(lightest, offer.weight);
		if (make_offer(ranking, node, &offer))
			ranking->offers[ranking->offer_count++] = offer;
	}
	qsort(ranking->offers, ranking->offer_count, sizeof(*ranking->offers),
	      compare_offers);
	/* Weights come first, even if several light nodes make up for one. */
	if (may_spread(ranking->placement))
		while (ranking->offer_count &&
		       ranking->offers[ranking->offer_count - 1].weight >
			       lightest)
			ranking->offer_count--;
}

/*
 * Offer the nodes before `end`, when those before `failed` are known not to be
 * enough. Returns the shortest run that has the chosen ones, or 0.
 */
static int try_run(ranking_t *ranking, int failed, int end)
{
	bitstr_t *chosen = ranking->placement->test->nodes;

	bit_clear_all(ranking->nodes);
	for (int i = ranking->node_count == 1 ? failed : 0; i < end; i++)
		bit_set(ranking->nodes, ranking->offers[i].node);
	if (placement_try(ranking->placement, ranking->nodes,
			  ranking->node_count) != SLURM_SUCCESS)
		return 0;
	while (end > failed + 1 &&
	       !bit_test(chosen, ranking->offers[end - 1].node))
		end--;
	return end;
}

/* Returns the length of the run that the job has been allocated on, or 0. */
static int find_shortest_run(ranking_t *ranking)
{
	int failed = ranking->node_count - 1, fits = 0;
	bool allocated = true;

	while (!fits && failed < ranking->offer_count) {
		int end = MIN(failed < ranking->node_count ? failed + 1 :
							     failed * GROWTH,
			      ranking->offer_count);

		fits = try_run(ranking, failed, end);
		if (!fits)
			failed = end;
	}
	while (fits > failed + 1) {
		int end = (failed + fits) / 2;
		int shorter = try_run(ranking, failed, end);

		allocated = shorter;
		if (shorter)
			fits = shorter;
		else
			failed = end;
	}
	return allocated ? fits : try_run(ranking, failed, fits);
}

/* Which idle node to break into matters to the switches, and not to T3. */
static bool let_switches_decide(ranking_t *ranking, int run)
{
	const sclass_offer_t *chosen = &ranking->offers[run - 1];
	int end = run;

	if (chosen->use != SCLASS_NODE_IDLE ||
	    !compat_has_switches(ranking->placement->test->job))
		return true;
	while (end < ranking->offer_count &&
	       !sclass_offer_compare(chosen, &ranking->offers[end]))
		end++;
	return end == run || try_run(ranking, run - 1, end);
}

bool placement_on_best_nodes(placement_t *placement, bitstr_t *offered)
{
	ranking_t ranking = { .placement = placement };
	bool allocated;
	int run;

	if (slurm_chooses(placement->test) || !read_job(&ranking))
		return false;
	ranking.offers =
		xcalloc(bit_set_count(offered), sizeof(sclass_offer_t));
	ranking.nodes = bit_alloc(bit_size(offered));
	rank(&ranking, offered);
	run = find_shortest_run(&ranking);
	allocated = run && let_switches_decide(&ranking, run);
	FREE_NULL_BITMAP(ranking.nodes);
	xfree(ranking.offers);
	return allocated;
}
