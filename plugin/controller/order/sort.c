/*
 * The order in which Slurm's schedulers try jobs (O1, O4, O6, P3).
 *
 * The gate alone keeps the rules. But the main scheduler gives up a partition's
 * nodes at its first refusal, so the order decides who waits for backfill.
 */
#include "plugin/controller/order/sort.h"
#include "plugin/controller/order/arrivals.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/preemption/claims.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/order/turn.h"

enum {
	TIER_CLAIM, /* what it waited for is free */
	TIER_RESERVATION, /* Slurm, too, puts these first */
	TIER_PLAIN,
	TIER_STALLED, /* it cannot start, and must keep no nodes */
};

typedef struct {
	int tier;
	sclass_place_t place;
	bool is_head; /* the high job whose turn it is */
} rank_t;

static bool awaits_victims(const ticket_t *ticket)
{
	const claim_t *claim = claims_find(ticket->job_id);

	return claim && !claim_is_ripe(claim);
}

/* Such a job does not keep its whole partition from other queues. */
static bool keeps_few_nodes(const ticket_t *ticket)
{
	const job_record_t *job = find_job_record(ticket->job_id);

	return ticket->verdict.why == SCLASS_WHY_QUOTA ||
	       awaits_victims(ticket) ||
	       (job && job->details && job->details->req_nodes);
}

/* By the last review, since nothing may change during a sort. */
static int tier_of(const seat_t *seat)
{
	const sclass_verdict_t *verdict = &seat->ticket->verdict;
	const ticket_t *ahead;
	const claim_t *claim;

	switch (verdict->why) {
	case SCLASS_WHY_VICTIMS:
		if (!(claim = claims_find(seat->ticket->job_id)))
			return TIER_PLAIN;
		return claim_seat(claim) == seat && claim_is_ripe(claim) ?
			       TIER_CLAIM :
			       TIER_STALLED;
	case SCLASS_WHY_QUOTA:
	case SCLASS_WHY_RESERVATION:
	case SCLASS_WHY_IMPOSSIBLE:
		return TIER_STALLED;
	case SCLASS_WHY_TURN:
	case SCLASS_WHY_HIGHER_CLASS:
		ahead = line_ticket(verdict->job);
		return ahead && keeps_few_nodes(ahead) ? TIER_STALLED :
							 TIER_PLAIN;
	default:
		return TIER_PLAIN;
	}
}

/* No hook says that a sort begins, but Slurm counts the passes that have ended.
 */
static uint64_t sort_number(void)
{
	return hash_number(
		hash_number(standing_epoch(),
			    slurmctld_diag_stats.schedule_cycle_counter),
		slurmctld_diag_stats.bf_cycle_counter);
}

static rank_t rank_of(const job_queue_rec_t *record, uint64_t sort)
{
	const job_record_t *job = record->job_ptr;
	ticket_t *ticket =
		line_ticket(job->het_job_id ? job->het_job_id : job->job_id);
	seat_t *seat = ticket && !job->part_ptr_list ? ticket->seats : NULL;
	rank_t rank = { .tier = TIER_PLAIN };

	if (ticket && !seat)
		seat = line_seat(ticket, queue_find(record->part_ptr));
	if (seat && seat->ranked_in != sort) {
		seat->ranked_in = sort;
		seat->tier = tier_of(seat);
		seat->is_head = ticket->place.class == SCLASS_HIGH &&
				turn_is_head(seat);
		if (!job->het_job_id)
			arrivals_notice(ticket);
	}
	if (seat)
		rank = (rank_t){ seat->tier, ticket->place, seat->is_head };
	if (rank.tier == TIER_PLAIN && (job->resv_id || record->resv_ptr))
		rank.tier = TIER_RESERVATION;
	return rank;
}

bool sort_goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b)
{
	rank_t x, y;

	census_catch_up();
	x = rank_of(a, sort_number());
	y = rank_of(b, sort_number());
	if (x.tier != y.tier)
		return x.tier < y.tier;
	/* O6: among the heads of several queues, Slurm's priority decides. */
	if (x.is_head || y.is_head)
		return !y.is_head;
	return sclass_order_compare(&x.place, &y.place) < 0;
}
