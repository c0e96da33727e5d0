/* What Slurm's schedulers check before they look for nodes. */
#include "plugin/controller/answers/eligibility.h"
#include "plugin/controller/actions/launch.h"
#include "plugin/controller/compat/limits.h"
#include "plugin/controller/compat/reservation.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/request.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/records/visit.h"

/* The last two places are for the ways that only name a reason. */
#define MAX_REAL_WAYS (SCLASS_MAX_WAYS - 2)

bool job_is_throttled(job_record_t *job, int others)
{
	const job_record_t *array =
		job->array_job_id ? find_job_record(job->array_job_id) : NULL;
	bool may_start;
	visit_t visit;

	if (!array || !array->array_recs || !array->array_recs->max_run_tasks)
		return false;
	visit_begin(&visit, job);
	array->array_recs->tot_run_tasks += others;
	may_start = job_array_start_test(job);
	array->array_recs->tot_run_tasks -= others;
	visit_end(&visit);
	return !may_start;
}

/* job_independent() cannot be asked, since it acts on what it finds. */
static sclass_why_t component_reason(job_record_t *job)
{
	const job_details_t *details = job->details;

	if (!job->priority || !IS_JOB_PENDING(job) || !details)
		return SCLASS_WHY_HELD;
	if (details->dependency && *details->dependency)
		return SCLASS_WHY_DEPENDENCY;
	if (details->begin_time > time(NULL) || IS_JOB_COMPLETING(job) ||
	    details->prolog_running ||
	    (job->step_list && list_count(job->step_list)))
		return SCLASS_WHY_BEGIN_TIME;
	/* A job without nodes only makes or removes a burst buffer. */
	if ((!details->min_nodes && !details->max_nodes) ||
	    (job->burst_buffer && bb_g_job_test_stage_in(job, true) != 1))
		return SCLASS_WHY_BURST_BUFFER;
	if (job_is_throttled(job, 0))
		return SCLASS_WHY_THROTTLE;
	return job->state_reason == FAIL_ACCOUNT ||
			       job->state_reason == FAIL_QOS ?
		       SCLASS_WHY_LIMIT :
		       SCLASS_WHY_UNKNOWN;
}

sclass_why_t job_own_reason(job_record_t *leader)
{
	sclass_why_t first = SCLASS_WHY_UNKNOWN;

	FOR_EACH_COMPONENT (job, leader) {
		sclass_why_t why = component_reason(job);

		if (why && (!first || why < first))
			first = why;
	}
	return first;
}

sclass_why_t answer_own_reason(void *unused, uint32_t job_id)
{
	job_record_t *job = find_job_record(job_id);

	(void) unused;
	return job_is_pending_leader(job) ? job_own_reason(job) :
					    SCLASS_WHY_HELD;
}

static sclass_why_t test_node_count(job_record_t *job)
{
	uint32_t least, wanted, most;

	switch (get_node_cnts(job, job->qos_ptr ? job->qos_ptr->flags : 0,
			      job->part_ptr, &least, &wanted, &most)) {
	case SLURM_SUCCESS:
		return SCLASS_WHY_UNKNOWN;
	case ESLURM_ACCOUNTING_POLICY:
		return SCLASS_WHY_LIMIT;
	default:
		return SCLASS_WHY_IMPOSSIBLE;
	}
}

static sclass_why_t test_visited(const visit_t *visit, bool disregards_usage)
{
	job_record_t *job = visit->job;
	uint32_t time_limit = job->time_limit;
	bool is_runnable;

	if (!(job->part_ptr->state_up & PARTITION_SCHED))
		return SCLASS_WHY_IMPOSSIBLE;
	if (job_test_resv_now(job) != SLURM_SUCCESS)
		return SCLASS_WHY_RESERVATION;
	if (disregards_usage)
		return test_node_count(job);
	if (license_job_test(job, time(NULL), true) != SLURM_SUCCESS)
		return SCLASS_WHY_LICENSES;
	/* Backfill asks this before it shortens the time limit. */
	job->time_limit = visit->record.time_limit;
	is_runnable = acct_policy_job_runnable_pre_select(job, false);
	job->time_limit = time_limit;
	return is_runnable ? test_node_count(job) : SCLASS_WHY_LIMIT;
}

/* A time limit matters to the job's nodes only through reservations. */
static uint64_t hash_allowed(uint64_t key, job_record_t *job)
{
	allowed_t allowed;

	if (!resv_list || !list_count(resv_list))
		return key;
	allowed = compat_test_reservations(job, time(NULL));
	if (allowed.nodes)
		bit_and(allowed.nodes, job->part_ptr->node_bitmap);
	key = hash_bitmap(hash_bitmap(key, allowed.nodes), allowed.cores);
	FREE_NULL_BITMAP(allowed.nodes);
	FREE_NULL_BITMAP(allowed.cores);
	return sclass_hash(key, allowed.gres_count);
}

typedef struct {
	job_record_t *leader;
	part_record_t *part;
	sclass_ways_t *ways;
	sclass_why_t why; /* the last way has failed */
} listing_t;

static void add_way(listing_t *listing, uint64_t way)
{
	sclass_ways_t *ways = listing->ways;
	uint64_t key = sclass_hash(ways->key, way);

	for (int i = 0; i < ways->count; i++)
		if (ways->of[i].id == way)
			return;
	FOR_EACH_COMPONENT (job, listing->leader) {
		visit_t visit;

		listing->why =
			visit_in(&visit, job, listing->part, way) ?
				test_visited(&visit, ways->disregards_usage) :
				SCLASS_WHY_IMPOSSIBLE;
		if (!listing->why)
			key = hash_allowed(key, job);
		visit_end(&visit);
		if (listing->why)
			return;
	}
	if (ways->count == MAX_REAL_WAYS)
		return;
	ways->key = key;
	ways->of[ways->count++] = (sclass_way_t){
		.id = way,
		.needs_backfill =
			launch_starter(listing->leader, way) == BY_BACKFILL,
	};
}

static int add_recorded_way(void *item, void *arg)
{
	const job_queue_rec_t *record = item;

	add_way(arg, way_in_reservation(record->resv_ptr) |
			     (compat_uses_prefer(record) ? WAY_PREFER : 0));
	return 0;
}

static int add_records_in(void *reservation, void *arg)
{
	job_queue_req_t *request = arg;

	request->resv_ptr = reservation;
	job_queue_append_internal(request);
	return 0;
}

static int add_shortest_way(void *item, void *arg)
{
	const job_queue_rec_t *record = item;

	add_way(arg, way_in_reservation(record->resv_ptr) | WAY_TIME_MIN);
	return 0;
}

/* Those that Slurm would put into its queue for the job, reservations first. */
static list_t *list_queue_records(job_record_t *job, part_record_t *part)
{
	job_queue_req_t request = { .job_ptr = job,
				    .job_queue = list_create(xfree_ptr),
				    .part_ptr = part };

	if (job->resv_list) {
		list_for_each(job->resv_list, add_records_in, &request);
		return request.job_queue;
	}
	if (!job_reservation(job) && !job->het_job_id)
		job_resv_append_magnetic(&request);
	add_records_in(NULL, &request);
	return request.job_queue;
}

static void add_what_if(sclass_ways_t *ways, uint64_t way, sclass_why_t without)
{
	ways->of[ways->count++] = (sclass_way_t){ way, false, without };
	ways->key = sclass_hash(ways->key, way);
}

sclass_why_t answer_ways(void *unused, uint32_t job_id, int queue,
			 sclass_ways_t *ways)
{
	listing_t listing = { find_job_record(job_id),
			      queue_part(queue_at(queue)), ways,
			      SCLASS_WHY_IMPOSSIBLE };
	bool has_time_min = false, wants_hres = false;
	list_t *records;

	(void) unused;
	if (!listing.part || !job_is_pending_leader(listing.leader))
		return SCLASS_WHY_IMPOSSIBLE;
	FOR_EACH_COMPONENT (job, listing.leader) {
		has_time_min |= job_may_be_shortened(job);
		wants_hres |= compat_wants_hres(job);
		if (job != listing.leader && job->details->prefer)
			add_way(&listing, WAY_PREFER);
	}
	records = list_queue_records(listing.leader, listing.part);
	list_for_each(records, add_recorded_way, &listing);
	if (has_time_min && !xstrcmp(slurm_conf.schedtype, "sched/backfill"))
		list_for_each(records, add_shortest_way, &listing);
	FREE_NULL_LIST(records);
	if (!ways->count)
		return listing.why;
	if (wants_hres)
		add_what_if(ways, WAY_NO_LICENSES, SCLASS_WHY_LICENSES);
	if (resv_list && list_count(resv_list))
		add_what_if(ways, WAY_NO_RESERVATIONS, SCLASS_WHY_RESERVATION);
	return SCLASS_WHY_UNKNOWN;
}

void answer_nodes_at(void *unused, const sclass_attempt_t *attempt,
		     int component, int64_t when, nodeset_t *nodes)
{
	job_record_t *job =
		job_component(find_job_record(attempt->job_id), component);
	bool is_in_time = job_meets_deadline(job, when);
	allowed_t allowed = { 0 };
	nodeset_t *left;
	visit_t visit;

	(void) unused;
	if (visit_in(&visit, job, queue_part(queue_at(attempt->queue)),
		     attempt->way) &&
	    is_in_time)
		allowed = compat_test_reservations(job, when);
	visit_end(&visit);
	left = nodeset_from_bitmap(allowed.nodes);
	nodeset_keep(nodes, left);
	free(left);
	FREE_NULL_BITMAP(allowed.nodes);
	FREE_NULL_BITMAP(allowed.cores);
}
