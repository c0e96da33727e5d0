/*
 * Which usages keep a job from starting, and by how much (A5).
 *
 * Which limit overrides which is for Slurm to know, so no limit is read here.
 * All counters are set to zero, and then raised as far as Slurm's test passes.
 */
#include <sys/param.h>

#include "plugin/controller/answers/party.h"
#include "plugin/controller/answers/shortfalls.h"
#include "plugin/controller/records/jobs.h"

/* Of an excess or a relief, so that no sum over all jobs overflows. */
#define MOST (UINT64_C(1) << 43)

typedef struct {
	counter_t counter;
	uint64_t value; /* the true one */
	sclass_shortfall_t name;
} suspect_t;

typedef struct {
	const party_t *party;
	bool (*passes)(const party_t *party);
	SCLASS_ARRAY(suspect_t) suspects;
	sclass_shortfalls_t *found;
} inquiry_t;

static void add_suspect(inquiry_t *inquiry, counter_t counter, uint64_t owner,
			int measure)
{
	if (counter_get(counter))
		SCLASS_APPEND(inquiry->suspects,
			      (suspect_t){ counter,
					   counter_get(counter),
					   { owner, measure, 0 } });
}

static void set_suspects(const inquiry_t *inquiry, int first, int end,
			 bool are_true)
{
	for (int i = first; i < end; i++)
		counter_set(inquiry->suspects.items[i].counter,
			    are_true ? inquiry->suspects.items[i].value : 0);
}

/* The components of a job may be over the same limit. */
static void note_shortfall(sclass_shortfalls_t *found,
			   sclass_shortfall_t shortfall)
{
	for (int i = 0; i < found->count; i++) {
		if (found->of[i].owner == shortfall.owner &&
		    found->of[i].measure == shortfall.measure) {
			found->of[i].excess =
				MAX(found->of[i].excess, shortfall.excess);
			return;
		}
	}
	if (found->count < SCLASS_MAX_SHORTFALLS)
		found->of[found->count++] = shortfall;
}

/* It leaves the counter as high as passes. */
static void measure_excess(const inquiry_t *inquiry, const suspect_t *suspect)
{
	sclass_shortfall_t shortfall = suspect->name;
	uint64_t passing = 0, failing = suspect->value;

	while (failing - passing > 1) {
		uint64_t middle = passing + (failing - passing) / 2;

		counter_set(suspect->counter, middle);
		*(inquiry->passes(inquiry->party) ? &passing : &failing) =
			middle;
	}
	counter_set(suspect->counter, passing);
	if (shortfall.measure != MEASURE_TRES + TRES_ARRAY_NODE)
		shortfall.excess =
			(int64_t) MIN(suspect->value - passing, MOST);
	note_shortfall(inquiry->found, shortfall);
}

/* These are at zero, and the test passes. Most are innocent, so it halves. */
static void raise_suspects(const inquiry_t *inquiry, int first, int end)
{
	set_suspects(inquiry, first, end, true);
	if (inquiry->passes(inquiry->party))
		return;
	set_suspects(inquiry, first, end, false);
	if (end - first == 1) {
		measure_excess(inquiry, &inquiry->suspects.items[first]);
		return;
	}
	raise_suspects(inquiry, first, (first + end) / 2);
	raise_suspects(inquiry, (first + end) / 2, end);
}

/* False if the test fails even with no usage at all. It frees the suspects. */
static bool inquire(inquiry_t *inquiry)
{
	int count = inquiry->suspects.count;
	bool has_hope;

	set_suspects(inquiry, 0, count, false);
	if ((has_hope = inquiry->passes(inquiry->party)) && count)
		raise_suspects(inquiry, 0, count);
	set_suspects(inquiry, 0, count, true);
	free(inquiry->suspects.items);
	return has_hope;
}

static bool is_within_limits(const party_t *party)
{
	return party_is_within_limits(party, NULL);
}

static bool inquire_into_limits(const parties_t *parties, const party_t *party,
				sclass_shortfalls_t *found)
{
	inquiry_t inquiry = { party, is_within_limits, .found = found };
	journal_t journal = { 0 };
	usages_t usages;
	bool has_hope;

	if (!limits_are_enforced())
		return true;
	limits_lock();
	for (const party_t *other = parties->items;
	     other < parties->items + parties->count; other++)
		if (other != party)
			usage_add_pending(&journal, other->job, other->part,
					  other->tres, 1);
	usages = usages_of(party->job, party->part);
	for (int i = 0; i < usages.count; i++)
		for (int measure = MEASURE_JOBS; measure < MEASURE_COUNT;
		     measure++)
			add_suspect(&inquiry,
				    usage_counter(&usages.items[i], measure),
				    usages.items[i].owner, measure);
	has_hope = inquire(&inquiry);
	journal_undo(&journal);
	limits_unlock();
	free(usages.items);
	return has_hope;
}

static int suspect_license(void *item, void *inquiry)
{
	licenses_t *license = item;

	if (license_owner(license))
		add_suspect(inquiry, (counter_t){ .narrow = &license->total },
			    license_owner(license), MEASURE_LICENSES);
	return 0;
}

static bool inquire_into_licenses(const parties_t *parties,
				  const party_t *party,
				  sclass_shortfalls_t *found)
{
	inquiry_t inquiry = { party, party_has_licenses, .found = found };
	journal_t journal = { 0 };
	bool has_hope;

	if (!party->job->license_list)
		return true;
	party_adjust_licenses(&journal, parties, party,
			      (sclass_job_ids_t){ 0 });
	list_for_each(party->job->license_list, suspect_license, &inquiry);
	has_hope = inquire(&inquiry);
	journal_undo(&journal);
	return has_hope;
}

void answer_shortfalls(void *unused, const sclass_booking_t *job,
		       const sclass_booking_t *claims, int count,
		       sclass_shortfalls_t *shortfalls)
{
	parties_t parties = { 0 };
	int own_count;

	(void) unused;
	parties_add(&parties, job);
	own_count = parties.count;
	for (int i = 0; i < count; i++)
		parties_add(&parties, &claims[i]);
	for (int i = 0; i < own_count; i++) {
		if (!inquire_into_limits(&parties, &parties.items[i],
					 shortfalls) ||
		    !inquire_into_licenses(&parties, &parties.items[i],
					   shortfalls)) {
			shortfalls->count = 0;
			break;
		}
	}
	free(parties.items);
}

static uint64_t relief_of(const sclass_shortfall_t *shortfall, uint32_t job_id)
{
	job_record_t *leader = find_job_record(job_id);
	uint64_t relief = 0;

	if (shortfall->measure == MEASURE_LICENSES || !leader)
		return licenses_held(job_id, shortfall->owner);
	FOR_EACH_COMPONENT (job, leader)
		if (job_is_active(job) && usage_includes(shortfall->owner, job))
			relief += usage_of_running(job, shortfall->measure);
	return relief;
}

void answer_relief(void *unused, const sclass_shortfall_t *shortfall,
		   sclass_job_ids_t jobs, int64_t *relief)
{
	(void) unused;
	limits_lock();
	for (int i = 0; i < jobs.count; i++)
		relief[i] =
			(int64_t) MIN(relief_of(shortfall, jobs.of[i]), MOST);
	limits_unlock();
}
