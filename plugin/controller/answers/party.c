/* Slurm's tests of limits and licenses, for a component that has not started.
 */
#include <sys/param.h>

#include "plugin/controller/answers/party.h"
#include "plugin/controller/compat/limits.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/request.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/records/visit.h"

static assoc_mgr_lock_t locks = { .assoc = WRITE_LOCK,
				  .qos = WRITE_LOCK,
				  .tres = READ_LOCK };

void limits_lock(void)
{
	assoc_mgr_lock(&locks);
}

void limits_unlock(void)
{
	assoc_mgr_unlock(&locks);
}

void parties_add(parties_t *parties, const sclass_booking_t *booking)
{
	job_record_t *leader = find_job_record(booking->attempt.job_id);
	part_record_t *part = queue_part(queue_at(booking->attempt.queue));
	int index = -1;

	if (!leader || !part)
		return;
	FOR_EACH_COMPONENT (job, leader) {
		party_t party = { job, part, booking->attempt.way,
				  job->tres_req_cnt,
				  .planned = job->het_job_id ? NULL :
							       booking->nodes };

		if (++index < booking->count &&
		    booking->charges[index].count == slurmctld_tres_cnt)
			party.tres = booking->charges[index].amounts;
		if (IS_JOB_PENDING(job) && job->details && job->tres_req_cnt)
			SCLASS_APPEND(*parties, party);
	}
}

/* Those count a node once, however many of their jobs run there. */
static bool is_limit_on_nodes(uint32_t reason)
{
	return reason == WAIT_ASSOC_GRP_NODE || reason == WAIT_QOS_GRP_NODE ||
	       reason == WAIT_QOS_MAX_NODE_PER_USER ||
	       reason == WAIT_QOS_MAX_NODE_PER_ACCT;
}

bool party_is_within_limits(const party_t *party, bool *depends_on_nodes)
{
	job_record_t *job = party->job;
	job_resources_t *resources = job->job_resrcs, planned = { 0 };
	uint64_t *tres =
		sclass_copy(party->tres, slurmctld_tres_cnt, sizeof(*tres));
	bool runnable;
	visit_t visit;

	visit_begin(&visit, job);
	job->part_ptr = party->part;
	if ((party->way & WAY_TIME_MIN) && job_may_be_shortened(job))
		job->time_limit = job->time_min;
	if (party->planned)
		planned.node_bitmap = bitmap_from_nodeset(party->planned);
	if (!party->nodes)
		job->job_resrcs = party->planned ? &planned : NULL;
	runnable = acct_policy_job_runnable_pre_select(job, true) &&
		   acct_policy_job_runnable_post_select(job, tres, true);
	if (!runnable && depends_on_nodes &&
	    is_limit_on_nodes(job->state_reason))
		*depends_on_nodes = true;
	job->job_resrcs = resources;
	visit_end(&visit);
	FREE_NULL_BITMAP(planned.node_bitmap);
	free(tres);
	return runnable;
}

uint64_t license_owner(const licenses_t *license)
{
	return compat_is_hres(license) ? 0 : hash_text(0, license->name) | 1;
}

static int has_owner(void *item, void *owner)
{
	return license_owner(item) == *(uint64_t *) owner;
}

uint64_t licenses_held(uint32_t job_id, uint64_t owner)
{
	job_record_t *leader = owner ? find_job_record(job_id) : NULL;
	uint64_t count = 0;

	if (!leader)
		return 0;
	FOR_EACH_COMPONENT (job, leader) {
		const licenses_t *license =
			job->license_list && (job_is_active(job) ||
					      IS_JOB_COMPLETING(job)) ?
				list_find_first(job->license_list, has_owner,
						&owner) :
				NULL;

		count += license ? license->total : 0;
	}
	return count;
}

typedef struct {
	journal_t *journal;
	const parties_t *parties;
	const party_t *party;
	sclass_job_ids_t gone;
} adjustment_t;

static int has_name(void *item, void *name)
{
	return !xstrcmp(((licenses_t *) item)->name, name);
}

static int adjust_license(void *item, void *arg)
{
	const adjustment_t *adjustment = arg;
	licenses_t *license = item;
	uint64_t total = license->total, owner = license_owner(license);

	for (int i = 0; i < adjustment->parties->count; i++) {
		const job_record_t *other = adjustment->parties->items[i].job;
		const licenses_t *theirs =
			other != adjustment->party->job && other->license_list ?
				list_find_first(other->license_list, has_name,
						license->name) :
				NULL;

		total += theirs ? theirs->total : 0;
	}
	for (int i = 0; total && i < adjustment->gone.count; i++)
		if (adjustment->gone.of[i] !=
		    job_leader(adjustment->party->job)->job_id)
			total -= MIN(
				licenses_held(adjustment->gone.of[i], owner),
				total);
	journal_set(adjustment->journal,
		    (counter_t){ .narrow = &license->total }, total);
	return 0;
}

void party_adjust_licenses(journal_t *journal, const parties_t *parties,
			   const party_t *party, sclass_job_ids_t gone)
{
	adjustment_t adjustment = { journal, parties, party, gone };

	if (party->job->license_list)
		list_for_each(party->job->license_list, adjust_license,
			      &adjustment);
}

static bool hres_suffice(const party_t *party)
{
	bitstr_t *nodes = bit_copy(party->nodes ? party->nodes :
						  party->part->node_bitmap);
	bool suffice;

	compat_filter_by_hres(party->job, nodes);
	suffice = party->nodes ? bit_equal(nodes, party->nodes) :
				 bit_ffs(nodes) >= 0;
	FREE_NULL_BITMAP(nodes);
	return suffice;
}

bool party_has_licenses(const party_t *party)
{
	job_record_t *job = party->job;
	bool suffice;
	visit_t visit;

	if (!job->license_list)
		return true;
	if (party->nodes)
		visit_begin(&visit, job);
	else
		(void) visit_in(&visit, job, party->part, party->way);
	suffice = license_job_test(job, time(NULL), true) == SLURM_SUCCESS &&
		  (!compat_wants_hres(job) || hres_suffice(party));
	visit_end(&visit);
	return suffice;
}
