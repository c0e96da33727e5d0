/* Whether limits and licenses suffice for several jobs that have not started.
 */
#include "plugin/controller/answers/limits.h"
#include "plugin/controller/answers/charge.h"
#include "plugin/controller/answers/eligibility.h"
#include "plugin/controller/compat/limits.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/visit.h"

/* One component, as it would run. */
typedef struct {
	job_record_t *job;
	part_record_t *part;
	uint64_t way;
	const uint64_t *tres;
	bitstr_t *nodes; /* if Slurm is testing it, and so has set it up */
} party_t;

typedef SCLASS_ARRAY(party_t) parties_t;

static void add_parties(parties_t *parties, const sclass_booking_t *booking)
{
	job_record_t *leader = find_job_record(booking->attempt.job_id);
	part_record_t *part = queue_part(queue_at(booking->attempt.queue));

	for (int i = 0; leader && part && i < booking->count; i++) {
		job_record_t *job = job_component(leader, i);
		const sclass_charge_t *charge = &booking->charges[i];

		if (job && IS_JOB_PENDING(job) && job->details &&
		    job->tres_req_cnt)
			SCLASS_APPEND(
				*parties,
				(party_t){ job, part, booking->attempt.way,
					   charge->count == slurmctld_tres_cnt ?
						   charge->amounts :
						   job->tres_req_cnt,
					   NULL });
	}
}

static void add_tres(uint64_t *used, const uint64_t *tres, int64_t factor)
{
	for (int i = 0; used && i < slurmctld_tres_cnt; i++)
		if (tres[i] < NO_CONSUME_VAL64 && i != TRES_ARRAY_ENERGY)
			used[i] += factor * tres[i];
}

static void book_in_qos(slurmdb_qos_rec_t *qos, const party_t *party, int sign,
			int64_t seconds)
{
	slurmdb_qos_usage_t *usage = qos->usage;
	slurmdb_used_limits_t *each[] = {
		acct_policy_get_user_used_limits(&usage->user_limit_list,
						 party->job->user_id),
		acct_policy_get_acct_used_limits(&usage->acct_limit_list,
						 party->job->assoc_ptr->acct),
	};

	usage->grp_used_jobs += sign;
	add_tres(usage->grp_used_tres, party->tres, sign);
	for (int i = 0; i < slurmctld_tres_cnt; i++)
		if (party->tres[i] < NO_CONSUME_VAL64)
			usage->grp_used_tres_run_secs[i] +=
				seconds * party->tres[i];
	for (size_t i = 0; i < ARRAY_SIZE(each); i++) {
		each[i]->jobs += sign;
		add_tres(each[i]->tres, party->tres, sign);
		add_tres(compat_run_seconds(each[i]), party->tres, seconds);
	}
}

/* acct_policy_job_begin() cannot be undone: the job would lose its age. */
static void book(const party_t *party, int sign)
{
	const job_record_t *job = party->job;
	int64_t seconds =
		sign * 60 * (int64_t) job_minutes_in(job, party->part);

	if (!job->assoc_ptr)
		return;
	if (job->qos_ptr)
		book_in_qos(job->qos_ptr, party, sign, seconds);
	if (party->part->qos_ptr && party->part->qos_ptr != job->qos_ptr)
		book_in_qos(party->part->qos_ptr, party, sign, seconds);
	for (slurmdb_assoc_rec_t *assoc = job->assoc_ptr; assoc;
	     assoc = assoc->usage->parent_assoc_ptr) {
		assoc->usage->used_jobs += sign;
		add_tres(assoc->usage->grp_used_tres, party->tres, sign);
		add_tres(assoc->usage->grp_used_tres_run_secs, party->tres,
			 seconds);
	}
}

/* Those count a node once, however many of their jobs run there. */
static bool is_limit_on_nodes(uint32_t reason)
{
	return reason == WAIT_ASSOC_GRP_NODE || reason == WAIT_QOS_GRP_NODE ||
	       reason == WAIT_QOS_MAX_NODE_PER_USER ||
	       reason == WAIT_QOS_MAX_NODE_PER_ACCT;
}

/* With all parties booked. */
static bool is_runnable(const party_t *party, bool *depends_on_nodes)
{
	job_record_t *job = party->job;
	uint64_t *tres =
		sclass_copy(party->tres, slurmctld_tres_cnt, sizeof(*tres));
	bool runnable;
	visit_t visit;

	book(party, -1);
	visit_begin(&visit, job);
	job->part_ptr = party->part;
	if ((party->way & WAY_TIME_MIN) && job->time_min)
		job->time_limit = job->time_min;
	runnable = acct_policy_job_runnable_pre_select(job, true) &&
		   acct_policy_job_runnable_post_select(job, tres, true);
	if (!runnable && depends_on_nodes &&
	    is_limit_on_nodes(job->state_reason))
		*depends_on_nodes = true;
	visit_end(&visit);
	book(party, 1);
	free(tres);
	return runnable;
}

static bool have_same_limits(const party_t *a, const party_t *b)
{
	return a->job->assoc_ptr == b->job->assoc_ptr &&
	       a->job->qos_ptr == b->job->qos_ptr && a->part == b->part;
}

/* A holder may be under a limit that the job adds to, and is exempt from. */
static bool limits_suffice(const parties_t *parties, int own_count,
			   bool *depends_on_nodes)
{
	assoc_mgr_lock_t locks = { .assoc = WRITE_LOCK,
				   .qos = WRITE_LOCK,
				   .tres = READ_LOCK };
	const party_t *all = parties->items;
	bool suffice = true;

	if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS))
		return true;
	assoc_mgr_lock(&locks);
	for (int i = 0; i < parties->count; i++)
		book(&all[i], 1);
	for (int i = 0; suffice && i < parties->count; i++)
		if (i < own_count || (!have_same_limits(&all[i], &all[0]) &&
				      !have_same_limits(&all[i], &all[i - 1])))
			suffice = is_runnable(&all[i], depends_on_nodes);
	for (int i = 0; i < parties->count; i++)
		book(&all[i], -1);
	assoc_mgr_unlock(&locks);
	return suffice;
}

typedef struct {
	const parties_t *parties;
	const job_record_t *job;
	int sign;
} inflation_t;

static int has_name(void *item, void *name)
{
	return !xstrcmp(((licenses_t *) item)->name, name);
}

static int add_others_licenses(void *item, void *arg)
{
	const inflation_t *inflation = arg;
	licenses_t *license = item;

	for (int i = 0; i < inflation->parties->count; i++) {
		const job_record_t *other = inflation->parties->items[i].job;
		const licenses_t *theirs =
			other != inflation->job && other->license_list ?
				list_find_first(other->license_list, has_name,
						license->name) :
				NULL;

		license->total += theirs ? inflation->sign * theirs->total : 0;
	}
	return 0;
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

/* The job is tested as if it asked for the others' licenses too. */
static bool licenses_suffice(const parties_t *parties, const party_t *party)
{
	job_record_t *job = party->job;
	inflation_t inflation = { parties, job, 1 };
	bool suffice;
	visit_t visit;

	if (!job->license_list || parties->count == 1)
		return true;
	if (party->nodes)
		visit_begin(&visit, job);
	else
		(void) visit_in(&visit, job, party->part, party->way);
	list_for_each(job->license_list, add_others_licenses, &inflation);
	suffice = license_job_test(job, time(NULL), true) == SLURM_SUCCESS &&
		  (!compat_wants_hres(job) || hres_suffice(party));
	inflation.sign = -1;
	list_for_each(job->license_list, add_others_licenses, &inflation);
	visit_end(&visit);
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
static bool all_suffice(parties_t *parties, const sclass_booking_t *claims,
			int count, bool *depends_on_nodes)
{
	int own_count = parties->count;
	bool suffice = own_count;

	for (int i = 0; i < count; i++)
		add_parties(parties, &claims[i]);
	for (int i = 0; suffice && i < own_count; i++)
		suffice = licenses_suffice(parties, &parties->items[i]);
	suffice = suffice && throttle_suffices(parties) &&
		  limits_suffice(parties, own_count, depends_on_nodes);
	free(parties->items);
	return suffice;
}

bool answer_limits(void *unused, const sclass_booking_t *job,
		   const sclass_booking_t *claims, int count)
{
	parties_t parties = { 0 };

	(void) unused;
	add_parties(&parties, job);
	return all_suffice(&parties, claims, count, job->depends_on_nodes);
}

bool limits_leave_room(job_record_t *job, bitstr_t *nodes,
		       const sclass_booking_t *claims, int count)
{
	parties_t parties = { 0 };
	sclass_charge_t charge;
	bool has_room;

	if (bit_ffs(nodes) < 0 ||
	    (!count && !(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS)))
		return true;
	charge = charge_of(job, nodes);
	SCLASS_APPEND(parties, (party_t){ job, job->part_ptr, 0, charge.amounts,
					  nodes });
	has_room = all_suffice(&parties, claims, count, NULL);
	free(charge.amounts);
	return has_room;
}
