/* Whether limits and licenses suffice for several jobs that have not started.
 */
#include "plugin/controller/answers/limits.h"
#include "plugin/controller/answers/charge.h"
#include "plugin/controller/answers/eligibility.h"
#include "plugin/controller/answers/party.h"
#include "plugin/controller/records/jobs.h"

static bool have_same_limits(const party_t *a, const party_t *b)
{
	return a->job->assoc_ptr == b->job->assoc_ptr &&
	       a->job->qos_ptr == b->job->qos_ptr && a->part == b->part;
}

static void remove_gone(journal_t *journal, sclass_job_ids_t gone)
{
	for (int i = 0; i < gone.count; i++) {
		job_record_t *leader = find_job_record(gone.of[i]);

		if (leader)
			FOR_EACH_COMPONENT (job, leader)
				if (job_is_active(job))
					usage_remove_running(journal, job);
	}
}

/* A holder may be under a limit that the job adds to, and is exempt from. */
static bool limits_suffice(const parties_t *parties, int own_count,
			   const sclass_booking_t *booking)
{
	const party_t *all = parties->items;
	journal_t journal = { 0 };
	bool suffice = true;

	if (!limits_are_enforced())
		return true;
	limits_lock();
	remove_gone(&journal, booking->gone);
	for (int i = 0; i < parties->count; i++)
		usage_add_pending(&journal, all[i].job, all[i].part,
				  all[i].tres, 1);
	for (int i = 0; suffice && i < parties->count; i++) {
		journal_t own = { 0 };

		if (i >= own_count && (have_same_limits(&all[i], &all[0]) ||
				       have_same_limits(&all[i], &all[i - 1])))
			continue;
		usage_add_pending(&own, all[i].job, all[i].part, all[i].tres,
				  -1);
		suffice = party_is_within_limits(&all[i],
						 booking->depends_on_nodes);
		journal_undo(&own);
	}
	journal_undo(&journal);
	limits_unlock();
	return suffice;
}

static bool licenses_suffice(const parties_t *parties, const party_t *party,
			     sclass_job_ids_t gone)
{
	journal_t journal = { 0 };
	bool suffice;

	/* Slurm has tested the job's own, and has yet to count them. */
	if (party->nodes && parties->count == 1)
		return true;
	party_adjust_licenses(&journal, parties, party, gone);
	suffice = party_has_licenses(party);
	journal_undo(&journal);
	return suffice;
}

static bool throttle_suffices(const parties_t *parties)
{
	job_record_t *job = parties->items[0].job;
	int tasks = 0;

	for (int i = 1; job->array_job_id && i < parties->count; i++)
		tasks += parties->items[i].job->array_job_id ==
			 job->array_job_id;
	return !tasks || !job_is_throttled(job, tasks);
}

/* `parties` has the job's own components, and is freed. */
static bool all_suffice(parties_t *parties, const sclass_booking_t *booking,
			const sclass_booking_t *claims, int count)
{
	int own_count = parties->count;
	bool suffice = own_count;

	for (int i = 0; i < count; i++)
		parties_add(parties, &claims[i]);
	for (int i = 0; suffice && i < own_count; i++)
		suffice = licenses_suffice(parties, &parties->items[i],
					   booking->gone);
	suffice = suffice && throttle_suffices(parties) &&
		  limits_suffice(parties, own_count, booking);
	free(parties->items);
	return suffice;
}

bool answer_limits(void *unused, const sclass_booking_t *job,
		   const sclass_booking_t *claims, int count)
{
	parties_t parties = { 0 };

	(void) unused;
	parties_add(&parties, job);
	return all_suffice(&parties, job, claims, count);
}

bool limits_leave_room(job_record_t *job, bitstr_t *nodes,
		       const sclass_start_t *start)
{
	parties_t parties = { 0 };
	sclass_charge_t charge;
	bool has_room;

	if (bit_ffs(nodes) < 0 ||
	    (!start->claim_count && !limits_are_enforced()))
		return true;
	charge = charge_of(job, nodes);
	SCLASS_APPEND(parties, (party_t){ job, job->part_ptr, 0, charge.amounts,
					  .nodes = nodes });
	has_room = all_suffice(&parties,
			       &(sclass_booking_t){ .gone = start->leaving },
			       start->claims, start->claim_count);
	free(charge.amounts);
	return has_room;
}
