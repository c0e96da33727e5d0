/*
 * The scheduler: who waits, whose turn it is, and who is stopped for whom.
 *
 * Events come in with their time, in Unix microseconds, and actions go out. It
 * has no clock, no I/O and no state outside its context, and no lock: one
 * thread at a time may use a context. Other times are Unix seconds.
 */
#ifndef SCLASS_SCHED_H
#define SCLASS_SCHED_H

#include "sclass/host.h"
#include "sclass/order.h"

#define SCLASS_SECOND INT64_C(1000000)

typedef struct sclass_sched sclass_sched_t;

typedef struct {
	sclass_host_t host;
	int node_count;
	int queue_count; /* the most that there can be; each starts without
			    nodes */
	const sclass_config_t *config; /* it must outlive the context */
} sclass_setup_t;

/*
 * For more nodes or other settings, make a new one and tell it of all jobs. Its
 * first cycle makes the claims again that their stored reasons speak of.
 */
sclass_sched_t *sclass_sched_create(const sclass_setup_t *setup);
void sclass_sched_destroy(sclass_sched_t *sched);

/* --- Events */

typedef struct {
	const sclass_portion_t *capacity;
	int count;
	uint32_t weight;
	bool has_like_gpus; /* any of them can stand in for any other */
} sclass_node_setup_t;

typedef struct {
	nodeset_t *up; /* they take jobs */
	nodeset_t *returning; /* they will by themselves, as after a reboot */
	nodeset_t *unregistered; /* they may, but the host cannot test jobs
				    there */
	nodeset_t *completing; /* up, but for a job that is still leaving */
} sclass_node_states_t;

void sclass_sched_set_node(sclass_sched_t *sched, int64_t now, int index,
			   const sclass_node_setup_t *setup);
void sclass_sched_set_node_states(sclass_sched_t *sched, int64_t now,
				  const sclass_node_states_t *states);

typedef struct {
	const char
		*name; /* in the settings; it stays while the queue has jobs */
	bool is_paused; /* C1 */
} sclass_queue_setup_t;

void sclass_sched_set_queue(sclass_sched_t *sched, int64_t now, int queue,
			    const sclass_queue_setup_t *setup,
			    const nodeset_t *nodes);

/* A reservation or a queue's options have changed: old answers are in doubt. */
void sclass_sched_rules_changed(sclass_sched_t *sched, int64_t now);

/* What its owner has done to a pending job (O2). */
typedef enum {
	SCLASS_UNCHANGED,
	SCLASS_CHANGED_TERMS, /* such as its time limit, account or licenses */
	SCLASS_CHANGED_REQUEST, /* its queue, size, nodes, dependency, start
				   time */
} sclass_change_t;

typedef struct {
	uint32_t job_id;
	uint64_t version; /* see sclass_sched_scan_job() */
	sclass_place_t place; /* with `since` as it is stored */
	int64_t eligible_at; /* if its wait begins anew (O2, P6) */
	uint32_t priority;
	sclass_why_t own_reason;
	sclass_reason_t reason; /* as it is stored */
	sclass_change_t change;

	const int *queues; /* at least one, and none twice */
	int queue_count;
	uint64_t reservation; /* 0 for none */
	/* Equal only for requests that are known to be equal. */
	uint64_t request, time_limit;

	bool is_delayed; /* O4: preempted, and stopped by its requeue alone */
	bool is_array; /* it stands for several tasks */
	bool names_nodes;
} sclass_pending_t;

/* The job has arrived, or has changed. */
void sclass_sched_job_pending(sclass_sched_t *sched, int64_t now,
			      const sclass_pending_t *pending);

/* The array's claim is for this task, which has just arrived. */
void sclass_sched_task_split(sclass_sched_t *sched, uint32_t array_id,
			     uint32_t task_id);

/* All components of a job that hold resources, with a class or without. */
typedef struct {
	uint32_t job_id;
	uint32_t array_id; /* the id that it was pending under, if another */
	uint64_t version;
	int queue;
	sclass_class_t class;
	const sclass_portion_t *portions;
	int portion_count;

	int64_t milli_gpus; /* V2 */
	int64_t start_time, suspended_seconds;
	int64_t saved_at; /* see sclass_sched_job_saved() */
	int64_t end_time; /* of its time limit, or of its grace */
	int64_t grace;
	uint32_t preempted_by; /* if it is leaving, and that is known */

	bool is_leaving; /* it is in its grace */
	bool is_stoppable; /* as far as its own settings go */
	bool is_exclusive;
	bool is_borrower; /* it may run in others' reservations */
	bool reports_saves; /* V5: it has, or has said that it will */
	bool is_partial; /* further components are about to start */
} sclass_running_t;

/* The job has started, or has changed. */
void sclass_sched_job_running(sclass_sched_t *sched, int64_t now,
			      const sclass_running_t *running);

/* V5: the running job has saved at that Unix time. */
void sclass_sched_job_saved(sclass_sched_t *sched, int64_t now, uint32_t job_id,
			    int64_t saved_at);

typedef enum {
	SCLASS_END_OWN, /* it has finished, or a user has ended or requeued it
			 */
	SCLASS_END_FORCED, /* by a preemption or a node's failure */
	SCLASS_END_UNKNOWN,
} sclass_end_t;

/* The job holds nothing any more, or is no longer pending in a queue. */
void sclass_sched_job_ended(sclass_sched_t *sched, int64_t now, uint32_t job_id,
			    sclass_end_t end);

/*
 * A job that has ended is still completing on these nodes. That matters if it
 * has licenses (A5), and to a new scheduler if it was preempted (P3).
 */
void sclass_sched_job_completing(sclass_sched_t *sched, int64_t now,
				 uint32_t job_id, uint32_t preempted_by,
				 const nodeset_t *nodes);

/*
 * A scan finds what no event has told. Name each job in between; a job that is
 * not named has ended. If its `version` is not that of its last event, the
 * answer is false, and the job needs a new event.
 */
void sclass_sched_begin_scan(sclass_sched_t *sched);
bool sclass_sched_scan_job(sclass_sched_t *sched, uint32_t job_id,
			   uint64_t version, uint32_t priority);
void sclass_sched_end_scan(sclass_sched_t *sched, int64_t now);

/* The version of the job's last event; 0 if it needs one in any case. */
uint64_t sclass_sched_version(const sclass_sched_t *sched, uint32_t job_id);

/* --- Queries */

typedef struct {
	uint32_t job_id;
	int component;
	int queue;
	bool is_now; /* and not in backfill's plan for later */
	bool skips_sort; /* it would start as it is submitted */
	bool is_exclusive;

	nodeset_t *nodes; /* in: those on offer; out: those that it may have */
	/* Out: claimed nodes with something to spare, if `nodes` will not do.
	 */
	nodeset_t *spare;
	sclass_tally_t quota_room; /* out: in sclass_config_job_quota() */
	/* Out: the claims whose limits and licenses it must leave room for. */
	const sclass_booking_t *claims;
	int claim_count;
	sclass_job_ids_t leaving; /* out: those claims count on their end */
} sclass_start_t;

/*
 * The gate: may this job start, and where? It makes no call to describe() or
 * dry_run(), and asks nothing about this job, which the host may be testing.
 */
bool sclass_sched_may_start(sclass_sched_t *sched, int64_t now,
			    sclass_start_t *start);

/* Right after that: whether so much of one of its `spare` nodes is spare. */
bool sclass_sched_can_spare(const sclass_sched_t *sched, int node,
			    const sclass_amount_t *amount);

/* A job's position among all that the host's schedulers try. */
typedef struct {
	int tier;
	sclass_place_t place;
	bool is_head; /* the high job whose turn it is */
	bool is_ineligible; /* by its last event */
} sclass_rank_t;

/* As the queue of a job that has just one. */
#define SCLASS_ITS_QUEUE (-2)

/* Ranks hold from here to the next event, cycle or call of the gate. */
void sclass_sched_begin_sort(sclass_sched_t *sched, int64_t now);
sclass_rank_t sclass_sched_rank(sclass_sched_t *sched, uint32_t job_id,
				int queue, bool has_reservation);

/* A strict weak order. Between equals, the host's priority decides. */
bool sclass_rank_goes_before(const sclass_rank_t *a, const sclass_rank_t *b);

/* For a ineligible job that is being sorted: true once, for a new event. */
bool sclass_sched_notice(sclass_sched_t *sched, uint32_t job_id);

/*
 * V4: whom a pending job would stop now, and where it would run. Returns the
 * number of victims, with their ids to free.
 */
int sclass_sched_preview(sclass_sched_t *sched, int64_t now, uint32_t job_id,
			 uint32_t **victims, nodeset_t *nodes);

/* Whether any job is pending, or a victim is leaving. */
bool sclass_sched_has_work(const sclass_sched_t *sched);

/* False while a cycle could only renew reasons: the gate alone will do. */
bool sclass_sched_needs_cycle(const sclass_sched_t *sched);

/* When the oldest claim in that queue was made, or 0. Provisional ones aside.
 */
int64_t sclass_sched_oldest_claim(const sclass_sched_t *sched, int queue);

/* After a cycle: the Unix time at which a grace or patience ends next, or
 * INT64_MAX. */
int64_t sclass_sched_next_deadline(const sclass_sched_t *sched);

/* --- The cycle */

typedef struct {
	int64_t budget; /* on the host's work clock; 0 for none */
	/* How many passes the host's schedulers have finished so far. */
	uint64_t main_passes, backfill_passes;
	const nodeset_t *wanted_by_classless; /* pending jobs; or NULL */
	bool is_traced;
} sclass_cycle_t;

/* What the budget has left undone. */
typedef enum {
	SCLASS_BACKLOG_NONE, /* at most answers that are merely old */
	SCLASS_BACKLOG_CHANGES,
	SCLASS_BACKLOG_NEW_JOBS,
} sclass_backlog_t;

/* Run it after events, and each second while there is work. */
sclass_backlog_t sclass_sched_cycle(sclass_sched_t *sched, int64_t now,
				    const sclass_cycle_t *cycle);

/* --- Actions */

typedef enum {
	SCLASS_STORE_SINCE, /* O2 */
	SCLASS_STORE_REASON,
	/* The job has a claim: split its task off an array, and signal
	 * `victims`. */
	SCLASS_CLAIM,
	SCLASS_STOP, /* this victim's grace is over */
	/* The job should start now, on `nodes`: wake the scheduler. */
	SCLASS_START,
	SCLASS_WAKE, /* some job may be able to start */
	SCLASS_REQUEST_CYCLE,
	/* For the record: */
	SCLASS_CLAIM_ENDED, /* by `cause` */
	SCLASS_CLAIM_PASSED, /* to `other_id` */
	SCLASS_SET_ASIDE, /* O7, for `seconds`, by `cause` */
	SCLASS_MISJUDGED, /* O7 */
} sclass_action_kind_t;

typedef struct {
	sclass_action_kind_t kind;
	sclass_attempt_t job;
	uint32_t other_id;
	int64_t since, seconds;
	sclass_reason_t reason;
	const char *cause;
	uint32_t *victims;
	int victim_count;
	nodeset_t **nodes; /* by component, up to a NULL */
} sclass_action_t;

/*
 * After any event, query or cycle: the next action, until there is none. It
 * lasts until the next call. Acting on it may send events.
 */
const sclass_action_t *sclass_sched_next_action(sclass_sched_t *sched);

#endif
