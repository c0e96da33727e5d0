/*
 * Which GPUs and cores a job gets on its nodes (T1, T2).
 *
 * A first allocation tells how many of each it needs on each node. The
 * allocator is then asked again with all others out of sight, so every rule of
 * Slurm's still has the last word.
 */
#include "plugin/controller/placement/private.h"

/* What is tried, in this order, until the allocator agrees. */
typedef enum {
	AIM_BEST, /* the best GPUs, and the cores for them */
	AIM_BEST_GPUS, /* the same, and it picks the cores */
	AIM_NEAR_GPUS, /* the best GPUs beside the cores it picked at first */
	AIM_FIRST, /* the GPUs that it picked at first */
	AIM_COUNT,
} aim_t;

typedef struct {
	node_gpus_t gpus;
	uint64_t aims[AIM_COUNT];
} site_t;

typedef struct {
	placement_t *placement;
	bitstr_t *nodes;
	uint32_t total_cpus;
	site_t *sites; /* the nodes with a topology */
	int site_count;
	bitstr_t **unwanted_cores; /* by node index; NULL where any will do */
	bool moves_cores;
} steering_t;

static bool is_given(uint16_t option)
{
	return option && option < NO_VAL16;
}

/* Not if the user or the site has said where the cores are to be. */
static bool may_move_cores(const job_record_t *job)
{
	const multi_core_data_t *layout = job->details->mc_ptr;

	return !(job->bit_flags & GRES_DISABLE_BIND) &&
	       !(job->details->task_dist & SLURM_DIST_SOCKMASK &
		 ~SLURM_DIST_UNKNOWN) &&
	       !compat_allocates_sockets(job) &&
	       (!layout || (!is_given(layout->sockets_per_node) &&
			    !is_given(layout->cores_per_socket) &&
			    !is_given(layout->ntasks_per_socket)));
}

static uint64_t selected(const gres_job_state_t *request, uint32_t node)
{
	if (!request->gres_bit_select || node >= request->total_node_cnt)
		return 0;
	return gpu_mask(request->gres_bit_select[node]);
}

static uint64_t selected_by_all(const placement_t *placement, uint32_t node)
{
	uint64_t gpus = 0;

	for (int i = 0; i < placement->request_count; i++)
		gpus |= selected(placement->requests[i], node);
	return gpus;
}

/* As many of each type as it has now, out of `among`. */
static uint64_t choose_gpus(const placement_t *placement, const site_t *site,
			    uint64_t among, uint64_t starved)
{
	const node_gpus_t *gpus = &site->gpus;
	sclass_gpu_choice_t choice;
	sclass_gpu_request_t request = {
		.free = gpus->free,
		.starved = starved,
		.per_socket = placement_per_socket(placement),
		.group_count = placement->request_count,
	};

	for (int i = 0; i < placement->request_count; i++) {
		const gres_job_state_t *typed = placement->requests[i];

		request.groups[i].among =
			among & node_gpus_usable(gpus, placement->test, typed);
		request.groups[i].wanted =
			sclass_gpu_count(selected(typed, gpus->node->index));
	}
	return node_gpus_choose(gpus, &request, SCLASS_SEARCH_THOROUGH,
				&choice) ?
		       choice.gpus :
		       site->aims[AIM_FIRST];
}

static uint64_t gpus_beside(const node_gpus_t *gpus, bitstr_t *cores)
{
	uint64_t beside = 0;

	FOR_EACH_GPU (gpu, gpus->all) {
		bitstr_t *near = node_gpu_cores(gpus, gpu);

		if (!near || bit_overlap_any(near, cores))
			beside |= SCLASS_GPU(gpu);
	}
	return beside;
}

/* NULL if too few are free, as when jobs share cores. */
static bitstr_t *choose_cores(const site_t *site, bitstr_t *free_cores,
			      int wanted)
{
	int count = site->gpus.node->tot_cores;
	sclass_core_t *cores = xcalloc(count, sizeof(*cores));
	bitstr_t *chosen = NULL;

	for (int i = 0; i < count; i++)
		cores[i].free = bit_test(free_cores, i);
	FOR_EACH_GPU (gpu, site->aims[AIM_BEST]) {
		bitstr_t *near = node_gpu_cores(&site->gpus, gpu);

		for (int i = 0; i < count; i++)
			if (!near || bit_test(near, i))
				cores[i].beside |= SCLASS_GPU(gpu);
	}
	if (sclass_cores_choose(cores, count, site->aims[AIM_BEST], wanted)) {
		chosen = bit_alloc(count);
		for (int i = 0; i < count; i++)
			if (cores[i].chosen)
				bit_set(chosen, i);
	}
	xfree(cores);
	return chosen;
}

static bool serve_alike(const site_t *site, bitstr_t *cores, bitstr_t *others)
{
	FOR_EACH_GPU (gpu, site->aims[AIM_BEST]) {
		bitstr_t *near = node_gpu_cores(&site->gpus, gpu);

		if (near &&
		    bit_overlap(near, cores) != bit_overlap(near, others))
			return false;
	}
	return true;
}

static void plan_site(steering_t *steering, site_t *site, bitstr_t *given)
{
	const placement_t *placement = steering->placement;
	const node_gpus_t *gpus = &site->gpus;
	bitstr_t *free_cores = node_free_cores(gpus->node, placement->test,
					       placement->core_table);
	uint64_t first = selected_by_all(placement, gpus->node->index);
	int core_count = bit_set_count(given);
	uint64_t starved = node_gpus_starved(
		gpus, free_cores, sclass_gpu_count(first), core_count);
	bitstr_t *cores = NULL;

	site->aims[AIM_FIRST] = first;
	site->aims[AIM_BEST] = choose_gpus(placement, site, gpus->all, starved);
	site->aims[AIM_BEST_GPUS] = site->aims[AIM_BEST];
	site->aims[AIM_NEAR_GPUS] =
		choose_gpus(placement, site, gpus_beside(gpus, given), starved);
	if (free_cores && may_move_cores(placement->test->job))
		cores = choose_cores(site, free_cores, core_count);
	if (cores) {
		steering->moves_cores |= !serve_alike(site, cores, given);
		bit_not(cores);
		steering->unwanted_cores[gpus->node->index] = cores;
	}
	FREE_NULL_BITMAP(free_cores);
}

static void plan(steering_t *steering)
{
	job_resources_t *resources = steering->placement->test->job->job_resrcs;
	int position = 0;

	FOR_EACH_NODE (i, steering->nodes) {
		const node_record_t *node = node_record_table_ptr[i];
		site_t *site = &steering->sites[steering->site_count];
		bitstr_t *given =
			copy_job_resources_node(resources, position++);

		if (given && bit_size(given) == node->tot_cores &&
		    node_has_topology(node) &&
		    node_gpus_read(node, &site->gpus)) {
			plan_site(steering, site, given);
			steering->site_count++;
		}
		FREE_NULL_BITMAP(given);
	}
}

static bool same_gpus(const steering_t *steering, aim_t a, aim_t b)
{
	for (int i = 0; i < steering->site_count; i++)
		if (steering->sites[i].aims[a] != steering->sites[i].aims[b])
			return false;
	return true;
}

/* Placement changes which GPUs and CPUs a job has, and never how many. */
static bool hit(const steering_t *steering, aim_t aim)
{
	const job_test_t *test = steering->placement->test;

	if (!bit_equal(test->nodes, steering->nodes) ||
	    test->job->total_cpus != steering->total_cpus)
		return false;
	for (int i = 0; i < steering->site_count; i++) {
		const site_t *site = &steering->sites[i];

		if (selected_by_all(steering->placement,
				    site->gpus.node->index) != site->aims[aim])
			return false;
	}
	return true;
}

static bool try_aim(const steering_t *steering, aim_t aim)
{
	job_test_t test = *steering->placement->test;
	placement_t narrowed = *steering->placement;
	const site_t *end = steering->sites + steering->site_count;
	int rc;

	narrowed.test = &test;
	if (aim == AIM_BEST)
		test.reserved =
			compat_reserve_cores(&test, steering->unwanted_cores);
	for (const site_t *site = steering->sites; site < end; site++)
		node_gpus_hide(&site->gpus, site->gpus.free & ~site->aims[aim]);
	rc = placement_try(&narrowed, steering->nodes,
			   bit_set_count(steering->nodes));
	for (const site_t *site = steering->sites; site < end; site++)
		node_gpus_unhide(&site->gpus,
				 site->gpus.free & ~site->aims[aim]);
	if (aim == AIM_BEST)
		compat_free_reserved(test.reserved);
	return rc == SLURM_SUCCESS && hit(steering, aim);
}

static bool try_aims(const steering_t *steering)
{
	if (!steering->moves_cores && same_gpus(steering, AIM_BEST, AIM_FIRST))
		return true;
	for (aim_t aim = AIM_BEST; aim < AIM_COUNT; aim++) {
		if (aim > AIM_BEST_GPUS && same_gpus(steering, aim, aim - 1))
			continue;
		if (try_aim(steering, aim))
			return true;
		log_flag(SELECT_TYPE, "sclass: %pJ: placement %d was refused",
			 steering->placement->test->job, aim);
	}
	return false;
}

bool placement_steer(placement_t *placement)
{
	job_record_t *job = placement->test->job;
	steering_t steering = {
		.placement = placement,
		.total_cpus = job->total_cpus,
	};
	bool allocated;

	if (!job->job_resrcs || !job->job_resrcs->core_bitmap)
		return true;
	steering.nodes = bit_copy(placement->test->nodes);
	steering.sites = xcalloc(bit_set_count(steering.nodes), sizeof(site_t));
	steering.unwanted_cores =
		xcalloc(node_record_count, sizeof(bitstr_t *));
	plan(&steering);
	allocated = try_aims(&steering);
	for (int i = 0; i < steering.site_count; i++)
		FREE_NULL_BITMAP(
			steering.unwanted_cores[steering.sites[i]
							.gpus.node->index]);
	xfree(steering.unwanted_cores);
	xfree(steering.sites);
	FREE_NULL_BITMAP(steering.nodes);
	return allocated;
}
