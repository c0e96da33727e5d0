/*
 * The pending jobs. A cycle looks at every job that the scheduler knows, so it
 * hears of one only when few are ahead in its lane. Until then the job could
 * neither start nor keep anybody off a node that those do not.
 */
#include <search.h>
#include <string.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/simulator/state.h"

#define SHOWN_PER_LANE 3

static bool goes_before(const sim_job_t *a, const sim_job_t *b)
{
	int order = sclass_order_compare(&a->place, &b->place);

	if (order)
		return order < 0;
	return a->priority != b->priority ? a->priority > b->priority : a < b;
}

static int compare_lanes(const void *left, const void *right)
{
	const lane_t *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

/* High jobs keep their order whatever they ask for. */
static uint64_t lane_key(const sim_t *sim, const sim_job_t *job)
{
	const model_request_t *request = job->spec->request;
	uint64_t key = nodeset_hash(0, sim_request(sim, job)->usable);

	if (request->class != SCLASS_HIGH)
		return request->key;
	for (int i = 0; i < request->queue_count; i++)
		key = sclass_hash(key, request->queues[i]);
	return key;
}

static lane_t *lane_of(sim_t *sim, const sim_job_t *job)
{
	sim_request_t *request = sim_request(sim, job);

	if (!request->lane) {
		lane_t wanted = { .key = lane_key(sim, job) };
		lane_t **found =
			must(tsearch(&wanted, &sim->lanes, compare_lanes));

		if (*found == &wanted)
			*found = sclass_copy(&wanted, 1, sizeof(wanted));
		request->lane = *found;
	}
	return request->lane;
}

static int position_of(const sim_t *sim, const sim_job_t *job)
{
	int low = 0, high = sim->shown.count;

	while (low < high) {
		int middle = (low + high) / 2;

		if (goes_before(sim->shown.items[middle], job))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void tell(sim_t *sim, const sim_job_t *job)
{
	const model_request_t *request = job->spec->request;
	bool is_delayed = job->state == SIM_DELAYED;
	bool has_reservations = sim->model->reservations.count;
	sclass_pending_t pending = {
		.job_id = sim_id(sim, job),
		.place = job->place,
		.eligible_at = job->eligible_at,
		.priority = job->priority,
		.own_reason =
			is_delayed ? SCLASS_WHY_BEGIN_TIME : SCLASS_WHY_UNKNOWN,
		.queues = request->queues,
		.queue_count = request->queue_count,
		.request = request->key,
		.time_limit = has_reservations ? job->spec->time_limit : 0,
		.is_delayed = is_delayed,
	};

	if (!request->class)
		return;
	sclass_sched_job_pending(sim->sched, sim_stamp(sim), &pending);
	/* Only a cycle tells whether such a job is waiting at all. */
	sim->must_cycle |= !sim_request(sim, job)->is_known ||
			   sim_request(sim, job)->is_impossible ||
			   has_reservations;
	sim_request(sim, job)->is_known = true;
}

static void show(sim_t *sim, sim_job_t *job, sim_state_t state)
{
	sim_jobs_t *shown = &sim->shown;
	int at = position_of(sim, job);

	SCLASS_APPEND(*shown, job);
	memmove(&shown->items[at + 1], &shown->items[at],
		(shown->count - 1 - at) * sizeof(sim_job_t *));
	shown->items[at] = job;
	job->state = state;
	job->is_in_way = state == SIM_PENDING;
	job->lane->shown += job->is_in_way;
	tell(sim, job);
}

void backlog_show(sim_t *sim, lane_t *lane, sim_job_t *before)
{
	sim_job_t **link = before ? &before->next : &lane->first;
	sim_job_t *job = *link;

	*link = job->next;
	if (lane->last == job)
		lane->last = before;
	show(sim, job, SIM_PENDING);
}

void backlog_add(sim_t *sim, sim_job_t *job, sim_state_t state)
{
	lane_t *lane = job->lane = lane_of(sim, job);

	sim->must_pass = true;
	if (job->state == SIM_DELAYED) {
		job->state = state;
		tell(sim, job);
	} else if (state == SIM_DELAYED || job->place.was_preempted ||
		   lane->shown < SHOWN_PER_LANE ||
		   (lane->last && goes_before(job, lane->last))) {
		show(sim, job, state);
	} else {
		job->state = SIM_HIDDEN;
		job->next = NULL;
		*(lane->last ? &lane->last->next : &lane->first) = job;
		lane->last = job;
	}
}

void backlog_look_past(sim_t *sim, sim_job_t *job)
{
	lane_t *lane = job->lane;

	lane->shown -= job->is_in_way;
	job->is_in_way = false;
	if (lane->first && lane->shown < SHOWN_PER_LANE)
		backlog_show(sim, lane, NULL);
}

void backlog_remove(sim_t *sim, sim_job_t *job)
{
	sim_jobs_t *shown = &sim->shown;
	int at = position_of(sim, job);

	memmove(&shown->items[at], &shown->items[at + 1],
		(--shown->count - at) * sizeof(sim_job_t *));
	job->has_claimed = false;
	backlog_look_past(sim, job);
}
