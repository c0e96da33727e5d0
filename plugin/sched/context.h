/*
 * All that a scheduler knows. Start here; include/sclass/sched.h is its
 * outside, and doc/architecture.md draws the states.
 *
 * A pending job has a record in each of its queues. Records stand in lines, one
 * for each queue, reservation and class. Jobs with equal requests are one
 * equivalence class, and share its eligibility. Classes that differ only in
 * their time limit share a fit: the nodes that such a job could use.
 *
 *	job_events, nodes	what the host tells
 *	job, claim, victim	the three state machines
 *	line, turn, rank	order (O1-O6)
 *	eligibility, fit	who is waiting, and for which nodes
 *	gate, spare, quota	who may start where (P3, A1, A4)
 *	snapshot, plan, confirm	where a job could start, at whose cost (V1-V5)
 *	relief			who would bring it within its limits (A5)
 *	patience		whether it preempts now or later (P6)
 *	preemption, audit	claims: making, passing and ending them (P2, P3)
 *	expectation		the safety net (O7)
 *	cycle, consider, budget	one look at all of it
 *	reason			what users are told
 */
#ifndef SCHED_CONTEXT_H
#define SCHED_CONTEXT_H

#include <stdlib.h>
#include <sys/param.h>

#include "plugin/sched/table.h"
#include "sclass/sched.h"

/* Test builds check these. slurmctld must go on whatever happens. */
#ifdef SCLASS_ASSERTIONS
#include <assert.h>
#define INVARIANT(condition) assert(condition)
#else
#define INVARIANT(condition) ((void) sizeof(condition))
#endif

typedef sclass_sched_t sched_t;
typedef struct job job_t;
typedef struct line line_t;
typedef struct eq_class eq_class_t;
typedef struct record record_t;
typedef SCLASS_ARRAY(uint32_t) ids_t;

/* --- The cluster */

typedef struct {
	sclass_portion_t *capacity;
	int count;
	uint32_t weight;
	bool has_like_gpus;
	int64_t idle_gpus;
	int portions_held; /* 0 if it is idle */
} node_t;

/* The GPUs that count against one limit of sclass.conf. */
typedef struct {
	int64_t used, leaving;
} quota_usage_t;

/* All limits on the jobs of one class in one queue. */
typedef struct {
	const sclass_quota_t *limits; /* or NULL */
	uint32_t gpu_types[SCLASS_MAX_QUOTA_LIMITS]; /* of each, or 0 */
	quota_usage_t *usage; /* the context's, by a limit's id */
} quota_t;

typedef struct {
	int index;
	nodeset_t *nodes;
	bool is_paused;
	/* By class: */
	quota_t quotas[SCLASS_CLASS_COUNT];
	int64_t patience[SCLASS_CLASS_COUNT];
	int stoppable[SCLASS_CLASS_COUNT]; /* running jobs */
	int reporting[SCLASS_CLASS_COUNT]; /* those that report their saves */
	bool has_stored_claim; /* by the reason that a pending job came with */
} queue_t;

/* --- Answers, and when they need asking again (budget.c) */

typedef struct {
	uint64_t generation; /* 0 if it was never asked */
	int64_t time;
	uint64_t round;
	bool is_backlog;
} stamp_t;

typedef enum {
	TASK_ELIGIBILITY,
	TASK_PLAN,
	TASK_COUNT
} task_t;

typedef enum {
	STALE_NEW,
	STALE_BACKLOG, /* never asked, and its jobs did not arrive just now */
	STALE_CHANGED,
	STALE_OLD,
	FRESH
} staleness_t;

/* One task's part of a cycle's budget, for answers of one staleness. */
typedef struct {
	int64_t spent;
	uint64_t round; /* in which each answer is asked once at most */
	bool is_behind;
} allowance_t;

/* How far the host may be asked. */
typedef enum {
	EFFORT_NONE,
	EFFORT_GATE, /* for a moment, and with no dry run */
	EFFORT_CYCLE, /* by the allowances */
	EFFORT_FULL,
} effort_t;

typedef struct {
	effort_t effort;
	int64_t total, began_at; /* of this cycle, on the work clock */
	int64_t gate_spent; /* since the last change */
	allowance_t allowances[TASK_COUNT][FRESH];
	uint64_t rounds;
	int dry_runs; /* in this cycle */
	bool is_explaining; /* the decisions of this cycle have been made */
	sclass_backlog_t backlog;
} budget_t;

/* --- What pending jobs need (fit.c, eligibility.c) */

/* A request in one of the ways in which it is tried. */
typedef struct {
	sclass_way_t way;
	sclass_request_model_t model;
	bool is_possible; /* in the emptied queue */
	nodeset_t *usable; /* by any component */
	sclass_need_t need; /* the least, of the quota */
	sclass_stock_t stock; /* on the usable nodes */
	sclass_charge_t *charges; /* the least, by component */
} option_t;

/* Why the last look at a waiting job came to nothing. */
typedef enum {
	OUTCOME_NO_ROOM, /* whoever is stopped */
	OUTCOME_NOT_YET, /* there is room, or a way to make it, but not for now
			  */
	OUTCOME_NOT_THIS_JOB, /* for a job with another time limit there may be
			       */
	OUTCOME_CUT_OFF, /* the budget ran out in the middle of the search */
} outcome_t;

/* A dry run of a search that was cut off, for when it goes on. */
typedef struct {
	uint64_t key, usage;
	int64_t time;
	sclass_answer_t answer;
	nodeset_t *nodes;
	sclass_charge_t charge;
} memo_t;

typedef struct {
	entry_t entry;
	line_t *line;
	int users; /* equivalence classes */
	stamp_t found;
	uint64_t edition; /* of its charges, among all fits */
	uint64_t layout; /* in which it was found */
	int64_t doubted_at;
	sclass_why_t reason; /* SCLASS_WHY_UNKNOWN if any option is possible */
	bool is_volatile;
	bool is_revised; /* by what a plan has shown */
	int count;
	option_t *options;
	nodeset_t *usable; /* in any possible option */

	/* O7 */
	int64_t set_aside_until;
	int set_aside_count, failed_claims;

	/* The last plan. */
	stamp_t planned;
	outcome_t outcome;
	uint64_t planned_on; /* a hash of the nodes that it was allowed */
	sclass_why_t
		deferral; /* patience or a pause, if that was all that it met */
	uint64_t saves; /* by then */
	int64_t rests_until; /* after a search that was long and in vain */
	SCLASS_ARRAY(memo_t) memos;

	uint64_t walk; /* the last one that has dealt with it */
	uint64_t considered_in; /* a cycle */
	uint64_t explained_in; /* a revision */
	sclass_reason_t explanation; /* why its waiting jobs have not started */
} fit_t;

struct eq_class {
	entry_t entry;
	line_t *line;
	uint64_t request; /* without the time limit */
	record_t *members; /* those with no reason of their own */
	int index; /* in its line's classes, while it has members */
	int64_t joined_at; /* by its newest member; 0 before the first cycle */
	stamp_t examined;
	uint64_t layout; /* in which that was */
	sclass_why_t reason; /* its queue's rules, a limit, licenses... */
	fit_t *fit; /* or NULL */
	sclass_why_t lack; /* what to call it if its limits fail */
	bool limit_depends_on_nodes;
	uint64_t limits_for; /* an edition of it */
	stamp_t refused; /* a plan that has failed for these jobs alone */
};

/* --- Order (line.c, turn.c, rank.c) */

typedef enum {
	TIER_CLAIM, /* what it waited for is free */
	TIER_EXPECTED,
	TIER_RESERVATION, /* Slurm, too, puts these first */
	TIER_PLAIN,
	TIER_STALLED, /* it cannot start, and must keep no nodes */
} tier_t;

struct record {
	job_t *job;
	line_t *line;
	eq_class_t *eq_class; /* NULL while the job is ineligible */
	record_t *previous, *next; /* among its members */
	int index; /* in its line, while that is unsorted */
	uint64_t ranked_in; /* a sort */
	tier_t tier;
	bool is_head;
};

/* The jobs whose end would lower the usage of one limit. */
typedef struct {
	sclass_shortfall_t shortfall;
	ids_t ids;
} relievers_t;

struct line {
	queue_t *queue;
	uint64_t reservation;
	sclass_class_t class;
	SCLASS_ARRAY(record_t *) records;
	bool is_unsorted;
	SCLASS_ARRAY(eq_class_t *) classes;
	int users; /* equivalence classes and fits that point here */
	SCLASS_ARRAY(record_t *) delayed;
	uint64_t stalled_in; /* the last pass to find a claim that is not ready
			      */

	int cursor; /* no record before it is waiting */
	uint64_t cursor_for; /* a rewind */
	int next_to_explain;
	const record_t *head; /* only to be compared, and only in that sort: */
	uint64_t ranked_in;

	SCLASS_ARRAY(relievers_t) relievers; /* that its jobs may stop */
	uint64_t relievers_for; /* a usage */

	uint64_t wants_for; /* a revision */
	nodeset_t *usable; /* by any waiting job */
	nodeset_t
		*wanted; /* by one that waits for more than quota or its turn */
};

/* --- Claims (claim.c) */

/* What one component would take. */
typedef struct {
	nodeset_t *nodes;
	sclass_amount_t each; /* at most, on any of them */
	bool is_whole;
} share_t;

/* What a job would take. */
typedef struct {
	queue_t *queue;
	const quota_t *quota;
	sclass_way_t way;
	sclass_kinds_t kinds;
	bool is_exclusive, is_tied_to_sockets;
	int count;
	share_t *shares;
	sclass_charge_t *charges;
	nodeset_t *nodes; /* of all shares */
	sclass_need_t need;
	sclass_stock_t stock; /* on those nodes */
	ids_t awaited; /* victims that are in its way */
	bool awaits_limits; /* and so their licenses too */
	int64_t free_at; /* when the last of their graces ends, or 0 */
} footprint_t;

typedef enum {
	CLAIM_NEW,
	CLAIM_PROVISIONAL, /* nobody was stopped: it binds only jobs behind it
			    */
	CLAIM_WAITING, /* for its victims to leave, or the claims ahead of it */
	CLAIM_READY,
	CLAIM_ENDED,
} claim_state_t;

typedef struct {
	claim_state_t state; /* changed by claim_set_state() alone */
	job_t *job;
	int64_t made_at;
	footprint_t footprint;
	bool has_victims; /* its own, or those of a claim that it has taken over
			   */
} claim_t;

/* --- Jobs (job.c, victim.c) */

typedef enum {
	JOB_NEW,
	JOB_INELIGIBLE, /* by something of its own, such as a hold */
	JOB_DELAYED, /* O4: by its requeue alone, after it was preempted */
	JOB_QUEUED,
	JOB_EXPECTED, /* O7: nothing should keep it from starting */
	JOB_RUNNING,
	JOB_GONE,
} job_state_t;

typedef enum {
	VICTIM_NONE,
	VICTIM_SIGNALLED, /* in its grace */
	VICTIM_STOPPED,
} victim_state_t;

typedef struct {
	sclass_running_t facts; /* it owns the portions */
	queue_t *queue; /* or NULL */
	const quota_t *quota; /* never NULL */
	sclass_tally_t held; /* of that quota */
	victim_state_t victim; /* changed by victim_set_state() alone */
	int index; /* among the running jobs */
} run_t;

/* See sclass_sched_job_completing(). */
typedef struct {
	uint32_t id, preempted_by;
	nodeset_t *nodes; /* where it may still be completing */
} completing_t;

/* Where a pending job was last found to have room. */
typedef struct {
	queue_t *queue;
	nodeset_t *nodes;
	int64_t since, wake_at;
	uint64_t cycle; /* the last that found so */
	const line_t *line; /* as whose head it was considered */
	uint64_t head_in; /* the last cycle in which it still was that */

	/* While it is expected: */
	nodeset_t *uncontested;
	bool needs_backfill;
	int64_t expected_since;
	uint64_t main_passes, backfill_passes; /* by then */
} room_t;

struct job {
	entry_t entry;
	uint32_t id;
	job_state_t state; /* changed by job_set_state() alone */
	uint64_t version, scanned_in;
	sclass_place_t place;
	claim_t *claim; /* or NULL */
	run_t *run; /* while it runs */

	/* While it is pending: */
	uint32_t priority;
	int64_t eligible_time; /* P6: 0 unless it is queued or expected */
	sclass_why_t own_reason;
	sclass_reason_t reason; /* as the host has stored it */
	uint64_t request, time_limit;
	room_t *room; /* or NULL */
	bool is_array, names_nodes;
	bool is_noticed, is_considered;
	int record_count;
	record_t *records;
};

/* --- The context */

struct sclass_sched {
	sclass_host_t host;
	const sclass_config_t *config;
	int64_t now; /* of the last event */

	int node_count;
	node_t *nodes;
	sclass_node_states_t states;
	nodeset_t *available; /* up, returning or unregistered */
	int queue_count;
	queue_t *queues;
	quota_usage_t *quota_usage;

	table_t jobs, eq_classes, fits;
	int pending_count;
	/* Each is an array by class, for one queue and one reservation. */
	SCLASS_ARRAY(line_t *) lines;
	SCLASS_ARRAY(job_t *) running;
	SCLASS_ARRAY(job_t *) leaving;
	SCLASS_ARRAY(completing_t) completing;
	SCLASS_ARRAY(job_t *) with_room;
	SCLASS_ARRAY(claim_t *) claims; /* in their holders' order */
	uint64_t claims_advanced_for; /* a usage */
	bool has_restored_claims;

	/* Counters, each of which also moves those below it; see note_change().
	 */
	struct {
		uint64_t layout; /* nodes, reservations, the queues' options */
		uint64_t release; /* something may have come free */
		uint64_t usage; /* something was taken */
		uint64_t revision; /* who is waiting */
	} generation;
	uint64_t widened_in; /* the last layout that may let more jobs run */
	uint64_t rewinds, walks, editions, sorts, scans, cycles, saves;
	int64_t patience_ends_at; /* the soonest, as of the last cycle */
	bool is_scanning;
	int edits_in_scan;
	sclass_class_t
		newest_class; /* the highest to arrive since the last cycle */
	/* By class: the release as of which delayed jobs had their chance, or
	 * 0. */
	uint64_t delayed_seen_for[SCLASS_CLASS_COUNT];
	bool has_guessed; /* the gate lacked an answer */
	bool owes_retry; /* and so may have refused a job that could start */
	bool owes_wake;
	bool has_new_waiter; /* an answer has just made a job waiting */

	sclass_cycle_t cycle;
	budget_t budget;
	struct snapshot *spare; /* of the claimed nodes */
	sclass_node_t *spare_nodes; /* the same for the last job at the gate */
	uint64_t spare_for; /* a usage */
	SCLASS_ARRAY(sclass_booking_t) bookings;
	ids_t gone; /* for those */

	SCLASS_ARRAY(sclass_action_t) actions;
	int next_action;
	sclass_action_t action; /* the one that the host has in hand */
};

typedef enum {
	CHANGE_LAYOUT,
	CHANGE_RELEASE,
	CHANGE_USAGE,
	CHANGE_REVISION,
} change_t;

void note_change(sched_t *sched, change_t change);

static inline int64_t now_seconds(const sched_t *sched)
{
	return sched->now / SCLASS_SECOND;
}

/* Takes over what the action points to. */
void emit(sched_t *sched, sclass_action_t action);

__attribute__((format(printf, 2, 3))) void trace(const sched_t *sched,
						 const char *format, ...);

#define ASK_HOST(sched, call, ...)                                             \
	((sched)->host.call((sched)->host.arg, ##__VA_ARGS__))

#define FOR_EACH(type, item, array)                                            \
	for (type * item, **item##_at = (array).items;                         \
	     item##_at && item##_at < (array).items + (array).count &&         \
	     (item = *item##_at, true);                                        \
	     item##_at++)

/* Takes an item out of an array of pointers, and keeps the order. */
#define REMOVE_ITEM(array, item)                                               \
	remove_pointer((void **) (array).items, &(array).count, item)

void remove_pointer(void **items, int *count, const void *item);

#endif
