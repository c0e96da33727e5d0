/* One look at all queues: graces, claims, preemptions and verdicts. */
#include <stdlib.h>

#include "plugin/controller/preemption/audit.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/preemption/eviction.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/order/launch.h"
#include "plugin/controller/preemption/preemption.h"
#include "plugin/controller/preemption/review.h"
#include "plugin/controller/preemption/spare.h"
#include "plugin/controller/order/turn.h"
#include "plugin/controller/order/verdicts.h"

/* For the jobs behind the head of their row; they go on in the next review. */
#define BUDGET (30 * MILLISECOND)

/* Seconds that Slurm gets to start a job with room, before others claim it. */
#define HEAD_START 3

#define MAX_FAILURES 64

typedef struct {
	uint64_t number;
	time_t now;
	int64_t deadline;
	bitstr_t *spoken_for; /* by heads that need no victim */
	bool has_work;
} review_t;

static bool knows_claims;

void review_forget(void)
{
	knows_claims = false;
	claims_clear();
	spare_forget(NULL);
	census_reset();
	standing_expect_nodes();
}

bool review_knows_claims(void)
{
	return knows_claims;
}

static bool is_being_vacated(bitstr_t *nodes)
{
	int count;
	const runner_t *runners = census_runners(&count);

	for (int i = 0; i < count; i++)
		if (runners[i].job->preempt_time &&
		    runners[i].job->node_bitmap &&
		    bit_overlap_any(runners[i].job->node_bitmap, nodes))
			return true;
	return bit_overlap_any(nodes, cg_node_bitmap);
}

/* The job needs no victim, so starting it is for Slurm's schedulers. */
static void leave_to_slurm(review_t *review, seat_t *seat, const plan_t *plan)
{
	bool must_wait = is_being_vacated(plan->footprint.nodes);

	if (!seat->fits_since)
		seat->fits_since = seat->nudge_at = review->now;
	if (must_wait || review->now - seat->fits_since < HEAD_START)
		bit_or(review->spoken_for, plan->footprint.nodes);
	/* Ever more rarely, since Slurm may have its reasons. */
	if (review->now >= seat->nudge_at) {
		seat->nudge_at = 2 * review->now - seat->fits_since + 1;
		review->has_work = true;
	}
	launch_if_unsorted(plan->seat);
}

/* Returns whether it has made a claim. */
static bool consider(review_t *review, seat_t *seat, bool is_head)
{
	plan_t *plan = preemption_plan(seat->ticket, NULL);
	bool has_room = plan && !plan->victim_count && !plan->takes_over;
	bool claims =
		plan && !has_room &&
		!bit_overlap_any(plan->footprint.nodes, review->spoken_for);

	seat->ticket->is_reviewed = true;
	if (has_room && is_head)
		leave_to_slurm(review, seat, plan);
	else
		seat->fits_since = 0;
	if (claims) {
		preemption_carry_out(plan);
		review->has_work = true;
	}
	plan_destroy(plan);
	return claims;
}

/* A plan can show that a head is not waiting after all. */
static void consider_head(review_t *review, row_t *row)
{
	seat_t *head, *last = NULL;

	while ((head = turn_head(row)) && head != last &&
	       !claims_find(head->ticket->job_id)) {
		if (consider(review, head, true) ||
		    clock_steady() > review->deadline)
			return;
		last = head;
	}
}

static bool has_claims_behind(const seat_t *seat)
{
	FOR_EACH_CLAIM (claim)
		if (claim_is_behind(claim, seat))
			return true;
	return false;
}

/* Jobs of one row that were waiting, and got no claim, in this review. */
typedef struct {
	int count;
	struct {
		uint64_t key;
		bitstr_t *usable; /* their shape's */
	} of[MAX_FAILURES];
} failures_t;

static uint64_t failure_key(const seat_t *seat)
{
	return hash_number(seat->ticket->request, seat->ticket->circumstances);
}

/* A time limit matters to a plan only through the nodes that it rules out. */
static bool has_failed_twin(const failures_t *failures, const seat_t *seat,
			    const shape_t *shape)
{
	if (seat->ticket->seat_count > 1 || shape->outline->count > 1)
		return false;
	for (int i = 0; i < failures->count; i++)
		if (failures->of[i].key == failure_key(seat) &&
		    bit_equal(failures->of[i].usable, shape->outline->usable))
			return true;
	return false;
}

static void add_failure(failures_t *failures, const seat_t *seat)
{
	shape_t *shape;

	/* Where a limit has stopped it, a shorter job may well pass. */
	if (failures->count == MAX_FAILURES || claims_first() ||
	    !standing_is_waiting(seat, &shape))
		return;
	failures->of[failures->count].key = failure_key(seat);
	failures->of[failures->count++].usable = shape->outline->usable;
}

/* Below high it is every job's turn, as far as its own class goes. */
static void consider_rest(review_t *review, row_t *row)
{
	const seat_t *head = turn_head(row);
	failures_t failures = { 0 };

	if (!head ||
	    (!has_claims_behind(head) &&
	     !census_has_victim(head->lane->queue, head->ticket->place.class)))
		return;
	for (int done = 0; row->next_plan < row->count; row->next_plan++) {
		seat_t *seat = row->seats[row->next_plan];
		shape_t *shape;

		if (done++ && clock_steady() > review->deadline)
			return;
		if (seat == head || !standing_is_waiting(seat, &shape) ||
		    shape->failed_in == review->number ||
		    has_failed_twin(&failures, seat, shape) ||
		    claims_find(seat->ticket->job_id))
			continue;
		if (consider(review, seat, false))
			continue;
		shape->failed_in = review->number;
		add_failure(&failures, seat);
	}
	row->next_plan = 0;
}

static int compare_heads(const void *a, const void *b)
{
	const ticket_t *x = (*(seat_t *const *) a)->ticket;
	const ticket_t *y = (*(seat_t *const *) b)->ticket;

	if (x->priority != y->priority)
		return x->priority > y->priority ? -1 : 1;
	return line_compare(x, y);
}

/* O6: between queues, Slurm's priority says whose case comes first. */
static void consider_class(review_t *review, sclass_class_t class)
{
	seat_t **heads = xcalloc(line_lane_count() + 1, sizeof(seat_t *));
	int count = 0;

	for (int i = 0; i < line_lane_count(); i++)
		if ((heads[count] = turn_head(&line_lane(i)->rows[class])))
			count++;
	qsort(heads, count, sizeof(seat_t *), compare_heads);
	for (int i = 0; i < count; i++)
		consider_head(review, line_row(heads[i]));
	for (int i = 0; class != SCLASS_HIGH && i < count; i++)
		consider_rest(review, line_row(heads[i]));
	xfree(heads);
}

bool review_run(void)
{
	static uint64_t number;
	review_t review = { .number = ++number, .now = time(NULL) };

	census_take();
	standing_review();
	eviction_end_graces();
	if (!knows_claims) {
		audit_restore();
		knows_claims = review.has_work = true;
	}
	review.has_work |= audit_claims();

	review.deadline = clock_steady() + BUDGET;
	review.spoken_for = bit_alloc(node_record_count);
	for (int class = SCLASS_HIGH; class > SCLASS_NO_CLASS; class --)
		consider_class(&review, class);
	FREE_NULL_BITMAP(review.spoken_for);

	spare_update();
	verdicts_publish();
	return review.has_work;
}
