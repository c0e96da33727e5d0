/*
 * Slurm's schedulers as one pass. It tries the jobs in order, and the gate
 * keeps the rules. As in backfill, a job may overtake one that lacks room only
 * if its time limit ends before the other is planned to start on its nodes.
 */
#include "contrib/sclass/simulator/state.h"

/* Slurm's default bf_window. */
#define PLAN_SECONDS (24 * 3600)

/* Jobs that get a plan in a pass, and that are tried behind those of a lane. */
#define MOST_PLANS 16
#define BACKFILL_DEPTH 100

typedef enum {
	TRY_REFUSED, /* by the gate */
	TRY_NO_ROOM,
	TRY_TOO_LONG, /* for the gap before a plan */
	TRY_STARTED,
} result_t;

typedef struct {
	sim_t *sim;
	int planned; /* of `sim->blocked` */
	bool has_plans;
	int64_t longest_gap; /* of the last job that was too long */
} pass_t;

static void offer_queue(sim_t *sim, const sim_job_t *job, int queue,
			nodeset_t *nodes)
{
	nodeset_assign(nodes, sim_request(sim, job)->usable);
	nodeset_keep(nodes, sim->model->queues.items[queue].nodes);
}

/* Narrows `sim->offered`, and fills in `sim->spare`. */
static bool ask_gate(sim_t *sim, const sim_job_t *job, int queue, bool is_now)
{
	sclass_start_t start = {
		.job_id = sim_id(sim, job),
		.queue = sim_queue(job, queue),
		.is_now = is_now,
		.nodes = sim->offered,
		.spare = sim->spare,
	};

	sim->steps += 16;
	offer_queue(sim, job, queue, sim->offered);
	if (!sclass_sched_may_start(sim->sched, sim_stamp(sim), &start))
		return false;
	quota_narrow(sim, job, queue, &start.quota_room, sim->offered);
	quota_narrow(sim, job, queue, &start.quota_room, sim->spare);
	return !nodeset_is_empty(sim->offered) || !nodeset_is_empty(sim->spare);
}

/* When the node has so much free, if all its jobs use up their time limits. */
static int64_t free_at(const sim_t *sim, const sim_node_t *node,
		       const sclass_amount_t *each, bool is_whole)
{
	int64_t when = sim->now;

	if (is_whole && node->tenants.count)
		return node->tenants.items[node->tenants.count - 1].until;
	for (int kind = 0; kind < MODEL_KINDS; kind++) {
		int64_t lacking = each->of[kind] - node->free[kind];

		for (int i = 0; lacking > 0 && i < node->tenants.count; i++) {
			lacking -= node->tenants.items[i].holding->of[kind];
			when = MAX(when, node->tenants.items[i].until);
		}
		if (lacking > 0)
			return NEVER;
	}
	return when;
}

/* The first time from `when` on at which no reservation is in the job's way. */
static int64_t unreserved_at(const sim_t *sim, const sim_job_t *job, int node,
			     int64_t when)
{
	for (int i = 0; i < sim->model->reservations.count; i++) {
		const model_reservation_t *reservation =
			&sim->model->reservations.items[i];

		if (nodeset_has(reservation->nodes, node) &&
		    when + job->spec->time_limit > reservation->start)
			when = MAX(when, reservation->end);
	}
	return when;
}

/* The nodes that a plan takes: as few as will do, with `each` of every one. */
static int plan_size(const sim_t *sim, const sclass_demand_t *demand,
		     sclass_amount_t *each)
{
	int64_t most = 1, count = demand->min_nodes;

	*each = demand->base;
	if (!demand->units)
		return (int) count;
	NODESET_FOR_EACH (node, sim->offered)
		most = MAX(
			most,
			sim->model->nodes.items[node].capacity.of[SCLASS_GPUS]);
	count = MAX(count, howmany(demand->units, most));
	sclass_amount_add(each, &demand->unit, howmany(demand->units, count));
	return (int) count;
}

/* Moves the node of `sim->offered` that is free soonest to `sim->spare`. */
static int64_t take_soonest(sim_t *sim)
{
	int soonest = -1;

	NODESET_FOR_EACH (node, sim->offered)
		if (soonest < 0 || sim->times[node] < sim->times[soonest])
			soonest = node;
	if (soonest < 0)
		return NEVER;
	nodeset_put(sim->offered, soonest, false);
	nodeset_put(sim->spare, soonest, true);
	return sim->times[soonest];
}

/* Like backfill, it sets whole nodes aside. */
static void plan(pass_t *pass, const sim_job_t *job)
{
	sim_t *sim = pass->sim;
	const model_request_t *request = job->spec->request;
	int64_t start = sim->now, horizon = sim->now + PLAN_SECONDS;
	sclass_amount_t each;

	if (!ask_gate(sim, job, request->queues[0], false))
		return;

	int count = plan_size(sim, &request->demand, &each);

	NODESET_FOR_EACH (index, sim->offered) {
		const sim_node_t *node = &sim->nodes[index];
		int64_t when =
			free_at(sim, node, &each, request->demand.whole_nodes);

		sim->steps++;
		sim->times[index] = unreserved_at(
			sim, job, index, MAX(when, node->planned_until));
		if (sim->times[index] > horizon)
			nodeset_put(sim->offered, index, false);
	}
	if (nodeset_count(sim->offered) < count)
		return;
	nodeset_clear(sim->spare);
	while (count--)
		start = take_soonest(sim);
	NODESET_FOR_EACH (index, sim->spare) {
		sim_node_t *node = &sim->nodes[index];

		node->planned_from = MIN(node->planned_from, start);
		node->planned_until = start + job->spec->time_limit;
	}
	pass->has_plans = true;
}

/* Fills in `sim->roomy`. */
static bool find_room(sim_t *sim, const sim_job_t *job, int queue)
{
	const model_request_t *request = job->spec->request;
	sim_request_t *known = sim_request(sim, job);

	if (known->full_at == sim->releases)
		return false;
	offer_queue(sim, job, queue, sim->roomy);
	if (model_gpus(request))
		nodeset_keep(sim->roomy, sim->with_free_gpus);
	allocator_narrow(sim, sim->nodes, &request->demand, sim->roomy);
	if (request->demand.units ?
		    allocator_place(sim, sim->nodes, &request->demand,
				    sim->roomy) :
		    nodeset_count(sim->roomy) >= request->demand.min_nodes)
		return true;
	if (request->queue_count == 1)
		known->full_at = sim->releases;
	return false;
}

/* Returns whether that took any node out of `sim->roomy`. */
static bool keep_off_plans(pass_t *pass, const sim_job_t *job)
{
	sim_t *sim = pass->sim;
	bool has_narrowed = false;

	pass->longest_gap = 0;
	while (pass->planned < sim->blocked.count && !job->has_claimed)
		plan(pass, sim->blocked.items[pass->planned++]);
	if (!pass->has_plans || job->has_claimed)
		return false;
	NODESET_FOR_EACH (node, sim->roomy) {
		int64_t from = sim->nodes[node].planned_from;

		if (from >= MIN(sim->now + job->spec->time_limit, NEVER))
			continue;
		nodeset_put(sim->roomy, node, false);
		pass->longest_gap = MAX(pass->longest_gap, from - sim->now);
		has_narrowed = true;
	}
	return has_narrowed;
}

/* Claimed nodes come last, and only with what their holders leave. */
static bool place(sim_t *sim, const sclass_demand_t *demand)
{
	nodeset_keep(sim->offered, sim->roomy);
	if (allocator_place(sim, sim->nodes, demand, sim->offered))
		return true;
	if (demand->whole_nodes)
		return false;

	sclass_amount_t most = sclass_demand_most(demand, demand->min_nodes);

	NODESET_FOR_EACH (node, sim->spare)
		if (nodeset_has(sim->roomy, node) &&
		    sclass_sched_can_spare(sim->sched, node, &most))
			nodeset_put(sim->offered, node, true);
	return allocator_place(sim, sim->nodes, demand, sim->offered);
}

static result_t try_in(pass_t *pass, sim_job_t *job, int queue)
{
	sim_t *sim = pass->sim;

	if (!find_room(sim, job, queue))
		return TRY_NO_ROOM;
	if (!ask_gate(sim, job, queue, true))
		return TRY_REFUSED;

	int planned = pass->planned;
	bool is_narrowed = keep_off_plans(pass, job);

	/* Planning has asked the gate about others. */
	if (pass->planned != planned && !nodeset_is_empty(sim->roomy))
		(void) ask_gate(sim, job, queue, true);
	reservations_remove(sim, reservations_met(sim, job, sim->now),
			    sim->roomy);
	if (nodeset_is_empty(sim->roomy) ||
	    !place(sim, &job->spec->request->demand))
		return is_narrowed ? TRY_TOO_LONG : TRY_NO_ROOM;
	sim_start(sim, job, queue);
	return TRY_STARTED;
}

static result_t try_job(pass_t *pass, sim_job_t *job)
{
	const model_request_t *request = job->spec->request;
	result_t best = TRY_REFUSED;

	for (int i = 0; best != TRY_STARTED && i < request->queue_count; i++) {
		result_t result = try_in(pass, job, request->queues[i]);

		best = MAX(best, result);
	}
	return best;
}

static void note_failure(pass_t *pass, sim_job_t *job, result_t result)
{
	sim_t *sim = pass->sim;

	if (result == TRY_REFUSED || job->lane->blocked_in == sim->passes)
		return;
	job->lane->blocked_in = sim->passes;
	if (sim->has_time_limits && !job->has_claimed &&
	    sim->blocked.count < MOST_PLANS)
		SCLASS_APPEND(sim->blocked, job);
	if (result == TRY_TOO_LONG && job->place.class != SCLASS_HIGH) {
		job->lane->longest_gap = pass->longest_gap;
		SCLASS_APPEND(sim->too_long, job->lane);
	}
}

/* A hidden job may be short enough where those ahead of it are not. */
static void fill_gaps(pass_t *pass, lane_t *lane)
{
	sim_t *sim = pass->sim;
	sim_job_t *before = NULL, *job = lane->first;

	for (int i = 0; job && i < BACKFILL_DEPTH; i++) {
		sim_job_t *next = job->next;

		if (job->spec->time_limit > lane->longest_gap) {
			before = job;
		} else if (!find_room(sim, job,
				      job->spec->request->queues[0])) {
			return;
		} else {
			(void) keep_off_plans(pass, job);
			if (!allocator_place(sim, sim->nodes,
					     &job->spec->request->demand,
					     sim->roomy) ||
			    lane->shown > BACKFILL_DEPTH) {
				before = job;
			} else {
				backlog_show(sim, lane, before);
				if (try_job(pass, job) != TRY_STARTED)
					return;
			}
		}
		job = next;
	}
}

void sim_pass(sim_t *sim)
{
	pass_t pass = { .sim = sim };

	sim->must_pass = false;
	sim->passes++;
	sim->blocked.count = sim->too_long.count = 0;
	/* A job that starts leaves the array, and those it shows come later. */
	for (int at = 0; at < sim->shown.count;) {
		sim_job_t *job = sim->shown.items[at];
		result_t result = job->state == SIM_PENDING ?
					  try_job(&pass, job) :
					  TRY_REFUSED;

		sim->steps++;
		if (result == TRY_STARTED)
			continue;
		note_failure(&pass, job, result);
		at++;
	}
	for (int i = 0; i < sim->too_long.count; i++)
		fill_gaps(&pass, sim->too_long.items[i]);
	for (int i = 0; pass.has_plans && i < sim->model->nodes.count; i++) {
		sim->nodes[i].planned_from = NEVER;
		sim->nodes[i].planned_until = 0;
	}
	sim_carry_out(sim);
}
