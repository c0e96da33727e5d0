/* Steers the allocator to the best nodes, GPUs and cores (T1-T3). */
#include "plugin/controller/answers/limits.h"
#include "plugin/controller/placement/placement.h"
#include "plugin/controller/placement/private.h"

static int add_request(void *item, void *arg)
{
	gres_state_t *gres = item;
	placement_t *placement = arg;

	if (gres->plugin_id != gpu_gres_id())
		return 0;
	if (placement->request_count == SCLASS_MAX_GPU_GROUPS)
		return -1;
	placement->requests[placement->request_count++] = gres->gres_data;
	return 0;
}

static bool has_topology(bitstr_t *nodes)
{
	FOR_EACH_NODE (i, nodes)
		if (node_has_topology(node_record_table_ptr[i]))
			return true;
	return false;
}

/* A job that takes whole nodes gets all their GPUs and cores in any case. */
static bool has_a_choice(placement_t *placement)
{
	job_record_t *job = placement->test->job;

	return job->details && job->gres_list_req &&
	       !compat_wants_whole_nodes(job) &&
	       list_for_each(job->gres_list_req, add_request, placement) >= 0 &&
	       placement->request_count && has_topology(placement->test->nodes);
}

int placement_per_socket(const placement_t *placement)
{
	uint64_t gpus = 0;

	for (int i = 0; i < placement->request_count; i++)
		gpus += placement->requests[i]->gres_per_socket;
	return (int) MIN(gpus, SCLASS_MAX_GPUS);
}

int placement_try(placement_t *placement, bitstr_t *nodes, uint32_t count)
{
	job_test_t test = *placement->test;
	job_record_t *job = test.job;
	uint32_t priority = job->priority, reason = job->state_reason;
	int rc;

	bit_copybits(test.nodes, nodes);
	test.min_nodes = test.max_nodes = test.req_nodes = count;
	rc = allocator_test(&test);
	/* It holds a job whose tasks it cannot lay out: not for our attempt. */
	job->priority = priority;
	job->state_reason = reason;
	return rc;
}

static int allocate_anywhere(job_test_t *test, bitstr_t *offered)
{
	/* cons_tres has noted its liking for the nodes that it has tested. */
	FOR_EACH_NODE (index, offered)
		node_record_table_ptr[index]->sched_weight |= 0xff;
	bit_copybits(test->nodes, offered);
	return allocator_test(test);
}

int placement_allocate(job_test_t *test)
{
	placement_t placement = { .test = test };
	bitstr_t *offered;
	int rc = SLURM_SUCCESS;

	if (!has_a_choice(&placement))
		return allocator_test(test);
	placement.core_table = compat_core_table();
	offered = bit_copy(test->nodes);
	/* A limit on nodes may allow cons_tres's choice, and not ours. */
	if (!placement_on_best_nodes(&placement, offered) ||
	    !limits_leave_room(test->job, test->nodes, &(sclass_start_t){ 0 }))
		rc = allocate_anywhere(test, offered);
	if (rc == SLURM_SUCCESS && !placement_steer(&placement))
		rc = allocate_anywhere(test, offered);
	FREE_NULL_BITMAP(offered);
	return rc;
}

int64_t placement_link_score(const node_record_t *node, uint64_t free_gpus,
			     int wanted)
{
	sclass_gpu_request_t request = { .group_count = 1 };
	sclass_gpu_choice_t choice;
	node_gpus_t gpus;

	if (!node_has_topology(node) || !node_gpus_read(node, &gpus))
		return 0;
	request.free = free_gpus & gpus.all;
	request.groups[0].among = request.free;
	request.groups[0].wanted = wanted;
	if (!node_gpus_choose(&gpus, &request, SCLASS_SEARCH_QUICK, &choice))
		return 0;
	return sclass_gpus_quality(&choice);
}
