/* Asking Slurm whether a pending job would start. */
#include "plugin/controller/answers/dry_run.h"
#include "plugin/controller/answers/charge.h"
#include "plugin/controller/answers/neighbours.h"
#include "plugin/controller/answers/scene.h"
#include "plugin/controller/answers/sharing.h"
#include "plugin/controller/compat/limits.h"
#include "plugin/controller/compat/reservation.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/visit.h"

typedef struct {
	bitstr_t *nodes; /* out: the chosen ones, or all that were offered */
	list_t *gone; /* NULL: the offer is only noted */
	portions_t *reserved;
	sclass_charge_t *charge;
	bool fits; /* by the last test */
	bool has_passed; /* all of select_nodes() */
	job_record_t stand_in; /* the job that has yet to be preempted */
} dry_run_t;

static dry_run_t *running;

bool dry_run_is_running(void)
{
	return running != NULL;
}

uint16_t dry_run_preempt_mode(const job_record_t *job)
{
	running->has_passed |= job == &running->stand_in;
	return PREEMPT_MODE_CANCEL;
}

/*
 * cons_tres removes one candidate at a time, and tests all nodes after each.
 * It removes a heterogeneous job in one step, so the jobs pose as one. That
 * has to run on the nodes, which a job that keeps a whole block need not.
 */
static int test_without(job_test_t *test, list_t *gone)
{
	job_details_t details = { .magic = DETAILS_MAGIC };
	job_record_t empty = { .magic = JOB_MAGIC,
			       .job_state = JOB_RUNNING,
			       .details = &details };
	job_record_t all = empty;
	int rc;

	if (list_count(gone)) {
		empty.node_bitmap = bit_copy(test->nodes);
		all.job_preempt_comp = &all;
		all.het_job_list = list_shallow_copy(gone);
		list_append(all.het_job_list, &empty);
		test->candidates = list_create(NULL);
		list_append(test->candidates, &all);
	}
	compat_allow_removals(test->job);
	rc = allocator_test(test);
	FREE_NULL_LIST(test->candidates);
	FREE_NULL_LIST(all.het_job_list);
	FREE_NULL_BITMAP(empty.node_bitmap);
	return rc;
}

static void note_reserved(portions_t *portions, const job_test_t *test)
{
	bitstr_t *cores = compat_reserved_cores(test->reserved);
	list_t *gres;

	if (portions->count)
		return;
	gres = compat_list_withheld_gres(test->job, test->reserved);
	for (int i = 0; (cores || list_count(gres)) && i < node_record_count;
	     i++) {
		const node_record_t *node = node_record_table_ptr[i];
		sclass_portion_t cpus = { i, { SCLASS_CPUS, 0 }, 0, 0 };
		int end = (int) cr_get_coremap_offset(i + 1);

		if (node && cores && end <= bit_size(cores))
			cpus.count =
				(int64_t) MAX(node->tpc, 1) *
				bit_set_count_range(
					cores, (int) cr_get_coremap_offset(i),
					end);
		/* Specialised cores are not in the node's capacity either. */
		if (cpus.count && node->cpus_efctv == node->cpus)
			SCLASS_APPEND(*portions, cpus);
		gres_add_portions(portions, gres, i, i);
	}
	FREE_NULL_LIST(gres);
}

int dry_run_test(job_test_t *test)
{
	list_t **victims = test->victims;

	/* After a failure Slurm asks if it could ever run, only to say why. */
	if (test->mode != SELECT_MODE_RUN_NOW)
		return SLURM_SUCCESS;
	if (!running->gone) {
		bit_or(running->nodes, test->nodes);
		note_reserved(running->reserved, test);
		return ESLURM_NODES_BUSY;
	}
	test->candidates = NULL;
	test->victims = NULL;
	running->fits =
		victims &&
		(uint32_t) bit_set_count(test->nodes) >= test->min_nodes &&
		test_without(test, running->gone) == SLURM_SUCCESS;
	if (!running->fits)
		return ESLURM_NODES_BUSY;
	bit_copybits(running->nodes, test->nodes);
	free(running->charge->amounts);
	*running->charge = charge_of(test->job, test->nodes);
	/* Slurm counts the same, for the limits that it tests next. */
	test->job->total_cpus =
		(uint32_t) running->charge->amounts[TRES_ARRAY_CPU];
	if (!*victims)
		*victims = list_create(NULL);
	list_append(*victims, &running->stand_in);
	return SLURM_SUCCESS;
}

/* A job's fit is kept for long, so what comes and goes must not count in it. */
static void select_nodes_dry(dry_run_t *run, job_record_t *job,
			     bitstr_t *offered, list_t *staying,
			     bool disregards_usage)
{
	scene_t *scene = scene_begin(offered, staying);
	uint16_t enforced = accounting_enforce;

	if (disregards_usage)
		accounting_enforce &= ~ACCOUNTING_ENFORCE_LIMITS;
	if (disregards_usage && !compat_wants_hres(job))
		job->license_list = NULL;
	/* As if it had preempted just now, so that Slurm signals nobody. */
	job->details->preempt_start_time = time(NULL) + YEAR_SECONDS;
	run->stand_in = (job_record_t){ .magic = JOB_MAGIC };
	running = run;
	(void) compat_select_nodes(job);
	running = NULL;
	accounting_enforce = enforced;
	free_job_resources(&job->job_resrcs);
	scene_end(scene);
}

static int has_count(void *item, void *unused)
{
	(void) unused;
	return ((job_feature_t *) item)->count > 0;
}

void dry_run_list_nodes(job_record_t *job, bitstr_t *nodes,
			portions_t *reserved)
{
	job_details_t *details = job->details;
	list_t *features = details->feature_list_use;
	list_t *licenses = job->license_list;
	dry_run_t run = { bit_alloc(node_record_count), .reserved = reserved };

	/* Slurm would stop at the first feature, and other nodes may join
	 * those. */
	if (features && list_find_first(features, has_count, NULL))
		details->feature_list_use = NULL;
	select_nodes_dry(&run, job, nodes, NULL, true);
	details->feature_list_use = features;
	job->license_list = licenses;
	bit_and(nodes, run.nodes);
	FREE_NULL_BITMAP(run.nodes);
}

static list_t *list_jobs(const uint32_t *ids, int count)
{
	list_t *jobs = list_create(NULL);

	for (int i = 0; i < count; i++) {
		job_record_t *leader = find_job_record(ids[i]);

		if (leader)
			FOR_EACH_COMPONENT (job, leader)
				if (job_is_active(job))
					list_append(jobs, job);
	}
	return jobs;
}

typedef SCLASS_ARRAY(list_t *) stash_t;

static int hide_licenses(void *item, void *stash)
{
	job_record_t *job = item;

	SCLASS_APPEND(*(stash_t *) stash, job->license_list);
	job->license_list = NULL;
	return 0;
}

static int show_licenses(void *item, void *arg)
{
	stash_t *stash = arg;

	((job_record_t *) item)->license_list = stash->items[stash->count++];
	return 0;
}

/* cons_tres must not count on the hierarchical resources of those that have
 * gone. */
static void try_without(dry_run_t *dry, job_record_t *job,
			const sclass_dry_run_t *run)
{
	list_t *staying = list_jobs(run->staying, run->staying_count);
	bitstr_t *offered = bit_copy(dry->nodes);
	stash_t stash = { 0 };

	dry->gone = list_jobs(run->gone, run->gone_count);
	list_for_each(dry->gone, hide_licenses, &stash);
	if (sharing_narrow(job, staying, offered))
		select_nodes_dry(dry, job, offered, staying,
				 run->is_hypothetical || run->disregards_usage);
	stash.count = 0;
	list_for_each(dry->gone, show_licenses, &stash);
	free(stash.items);
	FREE_NULL_LIST(dry->gone);
	FREE_NULL_LIST(staying);
	FREE_NULL_BITMAP(offered);
}

sclass_answer_t answer_dry_run(void *unused, sclass_dry_run_t *run)
{
	job_record_t *job = job_component(find_job_record(run->attempt.job_id),
					  run->component);
	dry_run_t dry = { bitmap_from_nodeset(run->nodes),
			  .charge = &run->charge };
	nodeset_t *chosen;
	visit_t visit;

	(void) unused;
	if (visit_in(&visit, job, queue_part(queue_at(run->attempt.queue)),
		     run->attempt.way))
		try_without(&dry, job, run);
	visit_end(&visit);
	chosen = nodeset_from_bitmap(dry.nodes);
	nodeset_keep(run->nodes, chosen);
	free(chosen);
	FREE_NULL_BITMAP(dry.nodes);
	if (!dry.fits)
		return SCLASS_NO_ROOM;
	return dry.has_passed ? SCLASS_STARTS : SCLASS_OVER_LIMIT;
}

typedef struct {
	bitstr_t *nodes;
	SCLASS_ARRAY(uint32_t) ids;
} present_t;

static int add_if_present(void *item, void *arg)
{
	job_record_t *job = item;
	present_t *present = arg;

	if (job_is_active(job) &&
	    bit_overlap_any(job->node_bitmap, present->nodes))
		SCLASS_APPEND(present->ids, job_leader(job)->job_id);
	return 0;
}

sclass_answer_t dry_run_as_things_are(sclass_dry_run_t *run)
{
	present_t present = { .nodes = bitmap_from_nodeset(run->nodes) };
	sclass_answer_t answer = SCLASS_NO_ROOM;

	list_for_each(job_list, add_if_present, &present);
	run->staying = present.ids.items;
	run->staying_count = present.ids.count;
	run->gone_count = 0;
	if (bit_super_set(present.nodes, avail_node_bitmap) &&
	    !bit_overlap_any(present.nodes, cg_node_bitmap))
		answer = answer_dry_run(NULL, run);
	run->staying = NULL;
	free(present.ids.items);
	FREE_NULL_BITMAP(present.nodes);
	return answer;
}
