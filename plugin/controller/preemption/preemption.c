/* One waiting job's case: whether it preempts, and whom (P2, P3). */
#include "plugin/controller/preemption/preemption.h"
#include "plugin/controller/order/arrivals.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/preemption/eviction.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/preemption/trial.h"
#include "plugin/controller/order/turn.h"
#include "plugin/controller/order/verdicts.h"

#define IMPOSSIBLE_LIFE (10 * SECOND)

/* A longer search that finds nothing is not made again for 50 times as long. */
#define LONG_SEARCH (25 * MILLISECOND)
#define REST_FACTOR 50

/* It may stop more jobs only where it could also have stopped the holders. */
static plan_t *plan_takeover(wish_t wish)
{
	FOR_EACH_CLAIM (claim) {
		if (!claim_is_behind(claim, wish.seat))
			continue;
		wish.takes_over = true;
		wish.may_preempt &= claim_seat(claim)->ticket->place.class <
				    wish.seat->ticket->place.class;
	}
	return wish.takes_over ? plan_find(&wish) : NULL;
}

/* The model can find a job possible that would block its queue for ever. */
static void confirm_possible(job_record_t *leader, const queue_t *queue,
			     shape_t *shape)
{
	outline_t *outline = shape->outline;
	bool fits = true;

	for (int i = 0; fits && !outline->is_confirmed && i < outline->count;
	     i++) {
		bitstr_t *nodes = bit_copy(outline->components[i].usable);

		fits = trial_fits_when_empty(job_component(leader, i),
					     queue_part(queue), nodes);
		FREE_NULL_BITMAP(nodes);
	}
	outline->is_confirmed = true;
	if (!fits)
		standing_rule_out(shape, SCLASS_WHY_IMPOSSIBLE,
				  IMPOSSIBLE_LIFE);
}

/* On its nodes a job can be larger than it asked, as with --exclusive. */
static bool is_within_limits(job_record_t *leader, const plan_t *plan,
			     shape_t *shape)
{
	const charge_t *charge = &plan->footprint.charge;
	job_visit_t visit;
	bool is_within;

	(void) job_visit(&visit, leader, queue_part(plan->seat->lane->queue));
	is_within = limits_allow(leader, charge);
	if (!is_within)
		standing_rule_out(shape, SCLASS_WHY_LIMIT, 0);
	else if (!plan->takes_over)
		is_within = claims_leave_room(leader, charge);
	job_visit_end(&visit);
	return is_within;
}

static plan_t *search(const wish_t *wish, shape_t *shape)
{
	int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID), cost;
	plan_t *plan;

	if (clock_steady() < shape->rests_until)
		return NULL;
	plan = plan_find(wish);
	if (!plan || plan->victim_count)
		plan = plan_cheaper(plan, plan_takeover(*wish));
	cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
	if (!plan && cost > LONG_SEARCH)
		shape->rests_until = clock_steady() + REST_FACTOR * cost;
	return plan;
}

static plan_t *plan_in(const seat_t *seat)
{
	job_record_t *leader = find_job_record(seat->ticket->job_id);
	wish_t wish = { .seat = seat, .may_preempt = true };
	plan_t *plan = NULL;
	shape_t *shape;

	if (!standing_is_waiting(seat, &shape) ||
	    standing_awaits_any(shape->outline->usable))
		return NULL;
	wish.outline = shape->outline;
	if (!turn_nodes(seat, shape->outline, &wish.nodes).why) {
		plan = search(&wish, shape);
		if (!plan && turn_is_head(seat))
			confirm_possible(leader, seat->lane->queue, shape);
	}
	FREE_NULL_BITMAP(wish.nodes);
	if (plan && !is_within_limits(leader, plan, shape)) {
		plan_destroy(plan);
		return NULL;
	}
	return plan;
}

plan_t *preemption_plan(ticket_t *ticket, const queue_t *queue)
{
	plan_t *best = NULL;

	for (int i = 0; i < ticket->seat_count; i++)
		if (!queue || ticket->seats[i].lane->queue == queue)
			best = plan_cheaper(best, plan_in(&ticket->seats[i]));
	return best;
}

/* Claims what is free or being vacated, among `nodes` unless that is NULL. */
static bool claim_again(const seat_t *seat, bitstr_t *nodes)
{
	wish_t wish = { .seat = seat };
	shape_t *shape;
	plan_t *plan;

	if (!standing_is_waiting(seat, &shape))
		return false;
	wish.outline = shape->outline;
	wish.nodes = bit_copy(shape->outline->usable);
	if (nodes)
		bit_and(wish.nodes, nodes);
	plan = plan_find(&wish);
	FREE_NULL_BITMAP(wish.nodes);
	if (!plan)
		return false;
	claims_add(seat, &plan->footprint);
	plan_destroy(plan);
	return true;
}

static bool could_have_stopped(const seat_t *seat, const job_record_t *victim)
{
	const queue_t *queue = queue_find(victim->part_ptr);
	const part_record_t *part = queue_part(seat->lane->queue);

	return queue == seat->lane->queue ||
	       (sclass_may_preempt(seat->ticket->place.class,
				   queue_job_class(queue, victim), false) &&
		part && part->node_bitmap &&
		bit_overlap_any(victim->node_bitmap, part->node_bitmap));
}

void preemption_restore(ticket_t *ticket)
{
	const job_record_t *victim = find_job_record(ticket->verdict.job);
	bool has_a_clue =
		ticket->seat_count > 1 && victim && job_is_leaving(victim);

	for (int i = 0; i < ticket->seat_count; i++)
		if ((!has_a_clue ||
		     could_have_stopped(&ticket->seats[i], victim)) &&
		    claim_again(&ticket->seats[i], NULL))
			return;
}

typedef struct {
	const seat_t *seat;
	bitstr_t *nodes; /* of its claim */
} loser_t;

/* Those behind keep only what the new holder leaves of their own claims. */
static void displace(const seat_t *seat, const claim_t *taker)
{
	loser_t *losers = NULL;
	int count = 0;

	FOR_EACH_CLAIM (claim) {
		if (claim_is_behind(claim, seat) &&
		    (seat->lane->queue->quota ||
		     bit_overlap_any(claim->footprint.nodes,
				     taker->footprint.nodes))) {
			xrecalloc(losers, count + 1, sizeof(*losers));
			losers[count++] =
				(loser_t){ claim_seat(claim),
					   bit_copy(claim->footprint.nodes) };
		}
	}
	for (int i = 0; i < count; i++)
		claims_drop(losers[i].seat->ticket->job_id);
	while (count--) {
		ticket_t *ticket = losers[count].seat->ticket;

		info("sclass: the claim of JobId=%u passes to JobId=%u",
		     ticket->job_id, taker->job_id);
		(void) claim_again(losers[count].seat, losers[count].nodes);
		FREE_NULL_BITMAP(losers[count].nodes);
		verdict_publish(ticket);
	}
	xfree(losers);
}

/* So that the array's next task need not wait for this one's victims. */
static const seat_t *split_off_task(job_record_t *job, const seat_t *seat)
{
	uint32_t array_id = job->job_id;

	compat_split_task(job);
	arrivals_note(job->job_id);
	arrivals_note(array_id);
	arrivals_flush();
	return line_seat(line_ticket(job->job_id), seat->lane->queue);
}

void preemption_carry_out(plan_t *plan)
{
	const seat_t *seat = plan->seat;
	job_record_t *job = find_job_record(seat->ticket->job_id);
	const claim_t *claim;

	if (job_is_array(job) && !(seat = split_off_task(job, seat)))
		return;
	claim = claims_add(seat, &plan->footprint);
	if (plan->victim_count) {
		seat->ticket->verdict = (sclass_verdict_t){
			.why = SCLASS_WHY_VICTIMS,
			.job = plan->victims[0]->job_id,
		};
		job_set_verdict(job, &seat->ticket->verdict);
		eviction_start(plan->victims, plan->victim_count, job,
			       seat->lane->queue);
	}
	if (plan->takes_over)
		displace(seat, claim);
	claims_update();
	standing_end_epoch();
	verdict_publish(seat->ticket);
}
