/* Jobs that have arrived or are being updated. */
#include "plugin/controller/events/arrivals.h"
#include "plugin/controller/actions/actions.h"
#include "plugin/controller/agent.h"
#include "plugin/controller/answers/eligibility.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/events/pending.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/request.h"

/* Jobs that Slurm did not test at submission lie in a gap between noted ids. */
#define MAX_GAP 1000
#define MAX_PROBES 8

typedef struct {
	uint32_t job_id;
	int64_t time;
	uint64_t request, terms; /* before the update; 0 if there is none */
	uint64_t promoted; /* the same, of what a promotion is for */
	bool awaits_completion;
} note_t;

static SCLASS_ARRAY(note_t) notes;
static uint32_t newest_id, tested_id;

/* All whose change sends the job to the back, as it was seen at `when`. */
static uint64_t hash_request(job_record_t *leader, int64_t when)
{
	uint64_t hash = request_hash_size(leader);

	FOR_EACH_COMPONENT (job, leader) {
		if (!job->details)
			continue;
		hash = hash_text(hash, job->details->orig_dependency);
		/* Slurm itself moves a start time that has passed. */
		if (job->details->begin_time > when / SECOND)
			hash = sclass_hash(hash, job->details->begin_time);
	}
	return hash | 1;
}

static uint64_t hash_terms(job_record_t *leader)
{
	return sclass_hash(request_hash(leader),
			   request_hash_time_limit(leader));
}

/* C2: its class, queue and size. */
static uint64_t hash_promoted(job_record_t *leader)
{
	return sclass_hash(request_hash_size(leader), leader->qos_id) | 1;
}

void arrivals_note(uint32_t job_id)
{
	if (notes.count && notes.items[notes.count - 1].job_id == job_id)
		return;
	if (job_id > newest_id && job_id - newest_id <= MAX_GAP)
		while (++newest_id < job_id)
			SCLASS_APPEND(notes, (note_t){ .job_id = newest_id,
						       .time = clock_stamp() });
	/* Ids start over at MaxJobId. */
	if (job_id > newest_id || newest_id - job_id > slurm_conf.max_job_cnt)
		newest_id = job_id;
	SCLASS_APPEND(notes,
		      (note_t){ .job_id = job_id, .time = clock_stamp() });
}

void arrivals_note_update(sclass_sched_t *sched, job_record_t *job)
{
	job_record_t *leader = job_leader(job);
	int64_t when;

	if (sched)
		arrivals_flush(sched);
	when = clock_stamp();
	if (job_is_pending_leader(leader))
		SCLASS_APPEND(notes, (note_t){ leader->job_id, when,
					       hash_request(leader, when),
					       hash_terms(leader),
					       hash_promoted(leader), false });
}

void arrivals_note_victim(uint32_t job_id)
{
	SCLASS_APPEND(notes, (note_t){ .job_id = job_id,
				       .time = clock_stamp(),
				       .awaits_completion = true });
}

static sclass_change_t change_since(const note_t *note, job_record_t *leader)
{
	if (!note->request)
		return SCLASS_UNCHANGED;
	if (note->request != hash_request(leader, note->time))
		return SCLASS_CHANGED_REQUEST;
	return note->terms != hash_terms(leader) ? SCLASS_CHANGED_TERMS :
						   SCLASS_UNCHANGED;
}

static void tell(sclass_sched_t *sched, const note_t *note,
		 job_record_t *leader, bool is_tested)
{
	if (note->promoted && note->promoted != hash_promoted(leader))
		controls_note_change(leader);
	pending_tell(sched, leader,
		     &(news_t){ job_own_reason(leader),
				change_since(note, leader), note->time,
				is_tested });
}

/* False if it has to wait. */
static bool follow(sclass_sched_t *sched, const note_t *note)
{
	job_record_t *job = find_job_record(note->job_id);
	bool is_tested = note->job_id == tested_id;

	if ((is_tested && note->request) ||
	    (note->awaits_completion && job && IS_JOB_COMPLETING(job) &&
	     clock_now() - note->time < 60 * SECOND))
		return false;
	if (job && job_first_active(job_leader(job)))
		return true;
	if (job && job_is_pending_leader(job))
		tell(sched, note, job, is_tested);
	else
		sclass_sched_job_ended(sched, clock_now(), note->job_id,
				       SCLASS_END_UNKNOWN);
	return !is_tested || !job_is_pending_leader(job);
}

/* Slurm does not test each job as it arrives. A refused one leaves a gap. */
static void note_untested(void)
{
	for (uint32_t id = newest_id + 1;
	     newest_id && id - newest_id <= MAX_PROBES; id++)
		if (find_job_record(id))
			arrivals_note(id);
}

void arrivals_flush(sclass_sched_t *sched)
{
	int kept = 0;

	note_untested();
	for (int i = 0; i < notes.count; i++) {
		if (!follow(sched, &notes.items[i]))
			notes.items[kept++] = notes.items[i];
		/* So that the next note finds the job's place stored. */
		actions_carry_out(sched);
	}
	notes.count = kept;
}

void arrivals_set_tested(uint32_t job_id)
{
	tested_id = job_id;
}

bool arrivals_admit(sclass_sched_t *sched, job_record_t *leader)
{
	/* Backfill tries a component although another may be ineligible. */
	sclass_why_t own_reason = leader->het_job_id ? job_own_reason(leader) :
						       SCLASS_WHY_UNKNOWN;

	for (int i = 0; i < notes.count; i++)
		if (notes.items[i].job_id == leader->job_id &&
		    notes.items[i].request)
			return false;
	if (sclass_sched_version(sched, leader->job_id) ==
	    pending_version(leader, own_reason))
		return true;
	pending_tell(
		sched, leader,
		&(news_t){ own_reason, SCLASS_UNCHANGED, clock_stamp(), true });
	actions_carry_out(sched);
	arrivals_note(leader->job_id);
	agent_wake();
	return true;
}
