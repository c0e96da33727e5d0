/* When and where a job could start, for backfill. */
#include "plugin/controller/gate/shortlist.h"
#include "plugin/controller/answers/demand.h"
#include "plugin/controller/gate/timetable.h"

/* Beyond twice what the job takes, since cons_tres may refuse some. */
#define EXTRA_NODES 8

typedef struct {
	const job_test_t *test;
	sclass_demand_t demand;
	bitstr_t *offered;
	bitstr_t *ready; /* those of them that have the GPUs free */
} inquiry_t;

/* For these it matters which nodes come free together. */
static bool needs_certain_nodes(const job_record_t *job)
{
	return job->details->req_node_bitmap || job->details->contiguous ||
	       job->req_switch;
}

static bitstr_t *nodes_with_free_gpus(bitstr_t *offered, int64_t gpus)
{
	bitstr_t *nodes = bit_copy(offered);

	FOR_EACH_NODE (index, offered)
		if (node_free_gpu_count(node_record_table_ptr[index]) < gpus)
			bit_clear(nodes, index);
	return nodes;
}

/* Whether it must wait, and for nothing but what the timetable counts. */
static bool is_plain_wait(const inquiry_t *inquiry)
{
	const job_test_t *test = inquiry->test;

	return (uint32_t) bit_set_count(inquiry->ready) < test->min_nodes &&
	       test->req_nodes == test->min_nodes && !inquiry->demand.units &&
	       !test->job->resv_name && !job_wants_other_gres(test->job);
}

/* The timetable says when, and cons_tres whether the nodes would do at all. */
static int answer_by_timetable(const inquiry_t *inquiry)
{
	job_test_t test = *inquiry->test;
	time_t start;

	bit_copybits(test.nodes, inquiry->offered);
	start = timetable_keep_soonest(test.job, test.nodes, &inquiry->demand,
				       test.min_nodes);
	if ((uint32_t) bit_set_count(test.nodes) < test.min_nodes)
		return ESLURM_NODES_BUSY;
	FOR_EACH_NODE (index, test.nodes)
		if (!node_has_like_gpus(node_record_table_ptr[index]))
			return ESLURM_NODES_BUSY;
	test.mode = SELECT_MODE_TEST_ONLY;
	if (allocator_test(&test) != SLURM_SUCCESS)
		return ESLURM_NODES_BUSY;
	test.job->start_time = MAX(start, time(NULL) + 1);
	return SLURM_SUCCESS;
}

static int answer_on_few_nodes(const inquiry_t *inquiry, int64_t count)
{
	const job_test_t *test = inquiry->test;

	bit_copybits(test->nodes, inquiry->offered);
	bit_and_not(test->nodes, inquiry->ready);
	timetable_keep_soonest(test->job, test->nodes, &inquiry->demand, count);
	bit_or(test->nodes, inquiry->ready);
	return bit_ffs(test->nodes) < 0 ? ESLURM_NODES_BUSY :
					  timetable_will_run(test);
}

int shortlist_will_run(const job_test_t *test)
{
	sclass_kinds_t kinds = sclass_kinds_basic();
	inquiry_t inquiry = { test, demand_of(test->job, &kinds), NULL, NULL };
	int64_t gpus = sclass_demand_least(&inquiry.demand).of[SCLASS_GPUS];
	int64_t spread = MIN(inquiry.demand.units, inquiry.demand.max_nodes);
	int64_t count = 2 * MAX(test->req_nodes, spread) + EXTRA_NODES;
	int rc = ESLURM_NODES_BUSY;

	if (!gpus || needs_certain_nodes(test->job) ||
	    bit_set_count(test->nodes) <= count)
		return timetable_will_run(test);
	inquiry.offered = bit_copy(test->nodes);
	inquiry.ready = nodes_with_free_gpus(inquiry.offered, gpus);
	if (is_plain_wait(&inquiry))
		rc = answer_by_timetable(&inquiry);
	if (rc != SLURM_SUCCESS)
		rc = answer_on_few_nodes(&inquiry, count);
	if (rc != SLURM_SUCCESS) {
		bit_copybits(test->nodes, inquiry.offered);
		rc = timetable_will_run(test);
	}
	FREE_NULL_BITMAP(inquiry.offered);
	FREE_NULL_BITMAP(inquiry.ready);
	return rc;
}
