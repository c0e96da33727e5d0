/*
 * The order in which Slurm's schedulers try jobs (O1, O4, O6, P3).
 *
 * The gate alone keeps the rules. But the main scheduler gives up a partition's
 * nodes at its first refusal, so the order decides who waits for backfill.
 */
#include "plugin/controller/sort.h"
#include "plugin/controller/arrivals.h"
#include "plugin/controller/census.h"
#include "plugin/controller/claims.h"
#include "plugin/controller/turn.h"

enum {
	TIER_CLAIM, /* what it waited for is free */
	TIER_RESERVATION, /* Slurm, too, puts these first */
	TIER_PLAIN,
	TIER_STALLED, /* it will be refused, and must keep no nodes */
};

typedef struct {
	int tier;
	sclass_place_t place;
	bool is_head; /* the high job whose turn it is */
} rank_t;

/* Such a job, when it fails, does not take its whole partition along. */
static bool keeps_few_nodes(const ticket_t *ticket)
{
	const job_record_t *job = find_job_record(ticket->job_id);

	return ticket->verdict.why == SCLASS_WHY_QUOTA ||
	       (job && job->details && job->details->req_nodes);
}

/* By the last review, since nothing may change during a sort. */
static bool is_stalled(const ticket_t *ticket)
{
	const ticket_t *ahead;

	switch (ticket->verdict.why) {
	case SCLASS_WHY_QUOTA:
	case SCLASS_WHY_RESERVATION:
	case SCLASS_WHY_IMPOSSIBLE:
		return true;
	case SCLASS_WHY_TURN:
	case SCLASS_WHY_HIGHER_CLASS:
		ahead = line_ticket(ticket->verdict.job);
		return ahead && keeps_few_nodes(ahead);
	default:
		return false;
	}
}

static rank_t rank_of(const job_queue_rec_t *record)
{
	const job_record_t *job = record->job_ptr;
	ticket_t *ticket =
		line_ticket(job->het_job_id ? job->het_job_id : job->job_id);
	rank_t rank = { .tier = job->resv_id || record->resv_ptr ?
					TIER_RESERVATION :
					TIER_PLAIN };
	const claim_t *claim;
	const seat_t *seat;

	if (!ticket)
		return rank;
	seat = job->part_ptr_list ?
		       line_seat(ticket, queue_find(record->part_ptr)) :
		       &ticket->seats[0];
	if (!seat)
		return rank;
	if (!job->het_job_id)
		arrivals_notice(ticket);
	rank.place = ticket->place;
	rank.is_head = rank.place.class == SCLASS_HIGH && turn_is_head(seat);
	if (ticket->verdict.why == SCLASS_WHY_VICTIMS &&
	    (claim = claims_find(ticket->job_id)) && claim_is_ripe(claim))
		rank.tier = claim_seat(claim) == seat ? TIER_CLAIM : rank.tier;
	else if (is_stalled(ticket))
		rank.tier = TIER_STALLED;
	return rank;
}

bool sort_goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b)
{
	rank_t x, y;

	census_catch_up();
	x = rank_of(a);
	y = rank_of(b);
	if (x.tier != y.tier)
		return x.tier < y.tier;
	/* O6: among the heads of several queues, Slurm's priority decides. */
	if (x.is_head || y.is_head)
		return !y.is_head;
	return sclass_order_compare(&x.place, &y.place) < 0;
}
