/* When a job joins the line, and when it loses its place there (O2). */
#include "plugin/controller/order/arrivals.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/records/jobs.h"

/* Jobs that Slurm did not test at submission lie in a gap between noted ids. */
#define MAX_GAP 1000

typedef struct {
	uint32_t job_id;
	int64_t time;
	uint64_t terms; /* before the update; 0 if there is none */
} note_t;

static note_t *notes;
static int note_count, note_size;
static uint32_t newest_id, tested_id;
static int64_t last_stamp;

/* Never the same twice, and never back, whatever the clock does. */
static int64_t stamp(void)
{
	int64_t now = clock_read(CLOCK_REALTIME);

	last_stamp = MAX(last_stamp + 1, now);
	return last_stamp;
}

bool arrivals_is_pending(const job_record_t *job)
{
	return job && IS_JOB_PENDING(job) && !IS_JOB_REVOKED(job) &&
	       job->details &&
	       (!job->het_job_id || job->het_job_id == job->job_id);
}

sclass_why_t arrivals_hindrance(job_record_t *leader)
{
	sclass_why_t why = SCLASS_WHY_UNKNOWN;
	time_t now = time(NULL);

	FOR_EACH_COMPONENT (job, leader) {
		if (!job->priority || !IS_JOB_PENDING(job) || !job->details)
			return SCLASS_WHY_HELD;
		if (job->details->dependency && *job->details->dependency)
			why = SCLASS_WHY_DEPENDENCY;
		else if (!why && (job->details->begin_time > now ||
				  IS_JOB_COMPLETING(job)))
			why = SCLASS_WHY_BEGIN_TIME;
	}
	return why;
}

/* All whose change sends the job to the tail, as it was seen at `when`. */
static uint64_t hash_terms(job_record_t *leader, int64_t when)
{
	uint64_t hash = job_hash_request(leader);

	FOR_EACH_COMPONENT (job, leader) {
		if (!job->details)
			continue;
		hash = hash_text(hash, job->details->orig_dependency);
		/* Slurm itself moves a start time that has passed. */
		if (job->details->begin_time > when / SECOND)
			hash = hash_number(hash, job->details->begin_time);
	}
	return hash | 1;
}

static void set_since(job_record_t *job, int64_t since)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	last_stamp = MAX(last_stamp, since);
	if (facts.since == since)
		return;
	facts.since = since;
	job_set_facts(job, &facts);
}

static bool is_high(const job_record_t *job)
{
	const char *names = job->partition;
	const queue_t *queue;

	while ((queue = queue_next_in(&names)))
		if (queue_job_class(queue, job) == SCLASS_HIGH)
			return true;
	return false;
}

/* A start time keeps a place that the job has: it may be a requeue's delay. */
static ticket_t *enter(job_record_t *leader, sclass_why_t hindrance,
		       int64_t when)
{
	int64_t since = sclass_facts_read(leader->admin_comment).since;
	ticket_t *ticket;

	if (!is_high(leader) || hindrance == SCLASS_WHY_HELD ||
	    hindrance == SCLASS_WHY_DEPENDENCY)
		since = 0;
	else if (!since && !hindrance)
		since = when;
	set_since(leader, since);
	ticket = line_enter(leader);
	if (!ticket) {
		job_set_verdict(leader, &(sclass_verdict_t){ 0 });
		return NULL;
	}
	ticket->hindrance = hindrance;
	ticket->is_provisional = leader->job_id == tested_id;
	return ticket;
}

static void add_note(uint32_t job_id, int64_t when, uint64_t terms)
{
	if (note_count == note_size) {
		note_size = 2 * note_size + 16;
		xrecalloc(notes, note_size, sizeof(*notes));
	}
	notes[note_count++] = (note_t){ job_id, when, terms };
}

void arrivals_note(uint32_t job_id)
{
	if (note_count && notes[note_count - 1].job_id == job_id)
		return;
	if (job_id > newest_id && job_id - newest_id <= MAX_GAP)
		while (++newest_id < job_id)
			if (!line_ticket(newest_id))
				add_note(newest_id, stamp(), 0);
	/* Ids start over at MaxJobId. */
	if (job_id > newest_id || newest_id - job_id > slurm_conf.max_job_cnt)
		newest_id = job_id;
	add_note(job_id, stamp(), 0);
}

void arrivals_note_update(job_record_t *job)
{
	job_record_t *leader = job_leader(job);
	int64_t when;

	arrivals_flush();
	when = stamp();
	if (arrivals_is_pending(leader))
		add_note(leader->job_id, when, hash_terms(leader, when));
}

static void follow_note(const note_t *note)
{
	job_record_t *job = find_job_record(note->job_id);

	if (!arrivals_is_pending(job)) {
		line_leave(note->job_id);
		return;
	}
	if (note->terms && note->terms != hash_terms(job, note->time))
		set_since(job, 0);
	enter(job, arrivals_hindrance(job), note->time);
}

void arrivals_flush(void)
{
	int kept = 0;

	for (int i = 0; i < note_count; i++) {
		if (notes[i].terms && notes[i].job_id == tested_id)
			notes[kept++] = notes[i];
		else
			follow_note(&notes[i]);
	}
	note_count = kept;
}

void arrivals_set_tested(uint32_t job_id)
{
	tested_id = job_id;
}

bool arrivals_owes_update(void)
{
	return note_count > 0;
}

void arrivals_notice(ticket_t *ticket)
{
	if (ticket->hindrance && !ticket->noticed)
		ticket->noticed = stamp();
}

static int64_t arrival_time(const ticket_t *ticket)
{
	return ticket && ticket->noticed ? ticket->noticed : stamp();
}

/* A job with a list of QOS changes class without an update. */
static bool is_current(const ticket_t *ticket, const job_record_t *leader,
		       sclass_why_t hindrance)
{
	return ticket && ticket->hindrance == hindrance &&
	       ticket->qos_id == leader->qos_id &&
	       (!ticket->is_provisional || ticket->job_id == tested_id);
}

ticket_t *arrivals_admit(job_record_t *leader)
{
	ticket_t *ticket = line_ticket(leader->job_id);
	sclass_why_t hindrance = SCLASS_WHY_UNKNOWN;

	if (!arrivals_is_pending(leader))
		return NULL;
	/* Backfill tries a component although another may be hindered. */
	if (leader->het_job_id)
		hindrance = arrivals_hindrance(leader);
	if (is_current(ticket, leader, hindrance))
		return ticket;
	return enter(leader, hindrance, arrival_time(ticket));
}

/* For a job from before sclass: the end of the second that Slurm recorded. */
static int64_t eligible_time(const job_record_t *job)
{
	int64_t now = stamp();
	time_t begin = job->details->begin_time;

	return begin ? MIN((begin + 1) * SECOND - 1, now) : now;
}

ticket_t *arrivals_check(job_record_t *leader, bool is_recount)
{
	ticket_t *ticket = line_ticket(leader->job_id);
	sclass_why_t hindrance = arrivals_hindrance(leader);

	if (is_current(ticket, leader, hindrance)) {
		ticket->priority = leader->priority;
		ticket->noticed = 0;
		return ticket;
	}
	return enter(leader, hindrance,
		     is_recount ? eligible_time(leader) : arrival_time(ticket));
}

void arrivals_job_ending(job_record_t *job)
{
	bool is_requeued_by_slurm =
		job->details && job->details->requeue && job->batch_flag &&
		(IS_JOB_NODE_FAILED(job) ||
		 (IS_JOB_PENDING(job) && !IS_JOB_REQUEUED(job)));

	if (job->admin_comment && !is_requeued_by_slurm && !job->preempt_time)
		set_since(job, 0);
}
