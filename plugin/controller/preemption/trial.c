/* Asking Slurm whether a pending job would fit, without starting it. */
#include "plugin/controller/preemption/trial.h"
#include "plugin/controller/records/jobs.h"

typedef struct {
	bitstr_t *allowed, *chosen;
	list_t *gone; /* NULL: all jobs */
	bool fits; /* by the last test */
} trial_t;

static trial_t *running;

bool trial_is_running(void)
{
	return running != NULL;
}

/*
 * cons_tres removes one candidate at a time, and tests all nodes after each.
 * It removes a heterogeneous job in one step, so the jobs pose as one.
 */
static int test_without(job_test_t *test, list_t *gone)
{
	job_details_t details = { .magic = DETAILS_MAGIC };
	job_record_t all = { .magic = JOB_MAGIC,
			     .job_state = JOB_RUNNING,
			     .details = &details,
			     .het_job_list = gone };
	int rc;

	all.job_preempt_comp = &all;
	if (list_count(gone)) {
		test->candidates = list_create(NULL);
		list_append(test->candidates, &all);
	}
	test->mode = SELECT_MODE_RUN_NOW;
	compat_allow_removals(test->job);
	rc = allocator_test(test);
	FREE_NULL_LIST(test->candidates);
	return rc;
}

int trial_test(job_test_t *test)
{
	uint32_t priority = test->job->priority;
	int rc;

	/* After a failure Slurm asks if it could ever run, only to say why. */
	if (!test->victims)
		return SLURM_SUCCESS;
	test->candidates = NULL;
	test->victims = NULL;
	bit_and(test->nodes, running->allowed);
	if ((uint32_t) bit_set_count(test->nodes) < test->min_nodes)
		rc = ESLURM_NODES_BUSY;
	else if (running->gone)
		rc = test_without(test, running->gone);
	else
		rc = allocator_test(test);
	test->job->priority = priority;
	running->fits = rc == SLURM_SUCCESS;
	if (running->fits)
		bit_copybits(running->chosen, test->nodes);
	return rc;
}

static void put_back(bitstr_t *nodes, bitstr_t *saved)
{
	bit_copybits(nodes, saved);
	FREE_NULL_BITMAP(saved);
}

/* Returns the nodes that had the flag. cons_tres skips those by itself. */
static bitstr_t *clear_completing_flags(bitstr_t *nodes)
{
	bitstr_t *flagged = bit_alloc(bit_size(nodes));

	FOR_EACH_NODE (index, nodes) {
		node_record_t *node = node_record_table_ptr[index];

		if (node && IS_NODE_COMPLETING(node)) {
			node->node_state &= ~NODE_STATE_COMPLETING;
			bit_set(flagged, index);
		}
	}
	return flagged;
}

/* Slurm offers neither completing nodes nor those of exclusive jobs. */
static int select_on_all(job_record_t *job, bitstr_t *nodes)
{
	bitstr_t *flagged = clear_completing_flags(nodes);
	bitstr_t *completing = bit_copy(cg_node_bitmap);
	bitstr_t *shared = bit_copy(share_node_bitmap);
	int rc;

	bit_clear_all(cg_node_bitmap);
	bit_or(share_node_bitmap, nodes);
	rc = compat_select_nodes(job, true);
	put_back(cg_node_bitmap, completing);
	put_back(share_node_bitmap, shared);
	FOR_EACH_NODE (index, flagged)
		node_record_table_ptr[index]->node_state |=
			NODE_STATE_COMPLETING;
	FREE_NULL_BITMAP(flagged);
	return rc;
}

bool trial_fits(job_record_t *job, part_record_t *part, bitstr_t *nodes,
		list_t *gone)
{
	trial_t trial = { bit_copy(nodes), bit_copy(nodes), gone, false };
	job_visit_t visit;
	bool fits = job_visit(&visit, job, part);

	if (fits) {
		if (gone)
			filter_by_node_mcs(job, slurm_mcs_get_select(job),
					   trial.allowed);
		running = &trial;
		fits = select_on_all(job, nodes) == SLURM_SUCCESS && trial.fits;
		running = NULL;
		free_job_resources(&job->job_resrcs);
	}
	job_visit_end(&visit);
	if (fits)
		bit_copybits(nodes, trial.chosen);
	FREE_NULL_BITMAP(trial.allowed);
	FREE_NULL_BITMAP(trial.chosen);
	return fits;
}

bool trial_fits_when_empty(job_record_t *job, part_record_t *part,
			   bitstr_t *nodes)
{
	return trial_fits(job, part, nodes, NULL);
}
