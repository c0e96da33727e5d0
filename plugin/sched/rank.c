/*
 * The order in which the host's schedulers try jobs (O1, O4, O6, P3).
 *
 * The gate alone keeps the rules. But Slurm's main scheduler gives up a queue's
 * nodes at its first refusal, and both try only so many jobs. So those that are
 * known to start go first, and those that are known not to go last.
 */
#include "plugin/sched/claim.h"
#include "plugin/sched/eligibility.h"
#include "plugin/sched/job.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/turn.h"

static bool is_known_to_lack_room(const sched_t *sched, const job_t *job)
{
	for (int i = 0; i < job->record_count; i++) {
		const fit_t *fit = record_fit(&job->records[i]);

		if (!fit || fit->outcome != OUTCOME_NO_ROOM ||
		    fit->planned.generation != sched->generation.release)
			return false;
	}
	return true;
}

/* A4: room in a joint quota must go to the higher class as soon as it is there.
 */
static bool lacks_quota(const sched_t *sched, const job_t *job)
{
	for (int i = 0;
	     job->reason.why == SCLASS_WHY_QUOTA && i < job->record_count; i++)
		if (quota_is_lacking(sched, &job->records[i]))
			return true;
	return false;
}

/* Whether the jobs that wait behind it would be tried in vain, or do harm. */
static bool stalls_others(const sched_t *sched, const job_t *job)
{
	if (!job_is_pending(job) || !job_is_eligible(job))
		return false;
	if (job->claim)
		return job->claim->state != CLAIM_READY &&
		       claim_awaits_nodes(sched, job->claim);
	return lacks_quota(sched, job) || job->names_nodes ||
	       is_known_to_lack_room(sched, job);
}

static bool is_stalled(sched_t *sched, const record_t *record)
{
	const job_t *job = record->job;

	switch (record_eligibility(sched, record)) {
	case SCLASS_WHY_RESOURCES:
		break;
	case SCLASS_WHY_RESERVATION:
	case SCLASS_WHY_IMPOSSIBLE:
	case SCLASS_WHY_SET_ASIDE:
		return true;
	default:
		/* An end may have freed its limit, and must not cost it its
		 * rank. */
		return !job->own_reason &&
		       !record->eq_class->limit_depends_on_nodes &&
		       record->eq_class->examined.generation ==
			       sched->generation.release;
	}
	if (job->reason.why == SCLASS_WHY_TURN ||
	    job->reason.why == SCLASS_WHY_HIGHER_CLASS)
		return stalls_others(sched, job_by_id(sched, job->reason.job));
	return lacks_quota(sched, job);
}

static tier_t tier_of(sched_t *sched, const record_t *record)
{
	const job_t *job = record->job;

	if (claim_is_firm(job->claim))
		return job->claim->state == CLAIM_READY &&
				       claim_record(job->claim) == record ?
			       TIER_CLAIM :
			       TIER_STALLED;
	/* A job that has arrived since may have a better right to that room. */
	if (job->state == JOB_EXPECTED &&
	    job->room->queue == record->line->queue &&
	    job->place.class >= sched->newest_class)
		return TIER_EXPECTED;
	return is_stalled(sched, record) ? TIER_STALLED : TIER_PLAIN;
}

static bool is_head(sched_t *sched, const record_t *record)
{
	line_t *line = record->line;

	if (line->class != SCLASS_HIGH)
		return false;
	if (line->ranked_in != sched->sorts)
		line->head = turn_known_head(sched, line);
	line->ranked_in = sched->sorts;
	return line->head == record;
}

void sclass_sched_begin_sort(sclass_sched_t *sched, int64_t now)
{
	sched->now = now;
	sched->sorts++;
	claims_advance(sched);
}

sclass_rank_t sclass_sched_rank(sclass_sched_t *sched, uint32_t job_id,
				int queue, bool has_reservation)
{
	const job_t *job = job_by_id(sched, job_id);
	record_t *record =
		job && queue == SCLASS_ITS_QUEUE ? job->records : NULL;
	sclass_rank_t rank = { .tier = TIER_PLAIN };

	INVARIANT(sched->budget.effort == EFFORT_NONE);
	if (queue >= 0)
		record = job_record_in(job, &sched->queues[queue]);
	if (record && record->ranked_in != sched->sorts) {
		record->ranked_in = sched->sorts;
		record->tier = tier_of(sched, record);
		record->is_head = is_head(sched, record);
	}
	if (record)
		rank = (sclass_rank_t){ record->tier, record->job->place,
					record->is_head,
					record->job->own_reason };
	if (rank.tier == TIER_PLAIN && has_reservation)
		rank.tier = TIER_RESERVATION;
	return rank;
}

bool sclass_rank_goes_before(const sclass_rank_t *a, const sclass_rank_t *b)
{
	if (a->tier != b->tier)
		return a->tier < b->tier;
	/* O6: among the heads of several queues, the host's priority decides.
	 */
	if (a->is_head || b->is_head)
		return !b->is_head;
	return sclass_order_compare(&a->place, &b->place) < 0;
}

bool sclass_sched_notice(sclass_sched_t *sched, uint32_t job_id)
{
	job_t *job = job_by_id(sched, job_id);

	if (!job || job->is_noticed)
		return false;
	return job->is_noticed = true;
}
