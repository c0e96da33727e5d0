/*
 * What the scheduler asks of its host, which alone knows the jobs' requests and
 * the site's rules. In slurmctld, Slurm's code gives the answers.
 *
 * No call may change a job or send an event. Queues go by their index, where -1
 * is a partition that is not managed. A heterogeneous job goes by its first id.
 */
#ifndef SCLASS_HOST_H
#define SCLASS_HOST_H

#include "sclass/facts.h"
#include "sclass/memory.h"
#include "sclass/nodeset.h"
#include "sclass/resources.h"

#define SCLASS_MAX_WAYS 32

/*
 * One way to try a job in a queue: with its preferred features or without, in
 * one of its reservations, with its shortest time limit...
 */
typedef struct {
	uint64_t id; /* means something to the host alone */
	bool needs_backfill; /* no other scheduler tries it */
	/* If set, it is no real way, but the job with this reason set aside. */
	sclass_why_t without;
} sclass_way_t;

typedef struct {
	bool disregards_usage; /* in: of limits and licenses */
	int count;
	sclass_way_t
		of[SCLASS_MAX_WAYS]; /* the best first, the real ones first */
	/* Equal where the time limit makes no difference to the job's nodes. */
	uint64_t key;
} sclass_ways_t;

/* A job as it is tried. */
typedef struct {
	uint32_t job_id;
	int queue;
	uint64_t way;
} sclass_attempt_t;

typedef struct {
	/* It may accept what the host would refuse, and never the reverse. */
	sclass_demand_t demand;
	nodeset_t *usable;
	nodeset_t *required; /* or NULL */
	SCLASS_ARRAY(sclass_portion_t) reserved; /* for others, by node */
} sclass_component_t;

/* The scheduler frees all that it points to. */
typedef struct {
	sclass_kinds_t kinds;
	int count;
	sclass_component_t *components;
	bool is_exclusive; /* see excludes() */
	bool is_tied_to_sockets; /* not any cores of a node will do */
	bool reclaims; /* see reclaim_grace() */
	bool is_volatile; /* whether it could run changes as others do */
	uint32_t protected_id; /* a job that must not be its victim, or 0 */
} sclass_request_model_t;

/*
 * What one component would add to the usage of limits. Opaque, but freed. It is
 * empty where no dry run could be made.
 */
typedef struct {
	int count;
	uint64_t *amounts;
} sclass_charge_t;

typedef struct {
	const uint32_t *of;
	int count;
} sclass_job_ids_t;

/* A pending job, as it would count against limits and licenses. */
typedef struct {
	sclass_attempt_t attempt;
	int count; /* 0 while the job is known by its request alone */
	const sclass_charge_t *charges; /* by component */
	/* Or NULL. A limit on nodes may count some of them already. */
	const nodeset_t *nodes;
	sclass_job_ids_t
		gone; /* running or completing jobs that count no more */
	/* Or NULL. Set when a limit fails that might pass on other nodes. */
	bool *depends_on_nodes;
} sclass_booking_t;

/* A5: a limit or a license whose usage is too high for a job. */
typedef struct {
	uint64_t owner; /* these two mean something to the host alone */
	int measure;
	int64_t excess; /* at least; 0 where it depends on the job's nodes */
} sclass_shortfall_t;

typedef struct {
	int count;
	sclass_shortfall_t of[SCLASS_MAX_SHORTFALLS];
} sclass_shortfalls_t;

typedef struct {
	sclass_attempt_t attempt;
	int component;
	nodeset_t *nodes; /* in: those on offer; out: those that it takes */
	/* The running jobs that matter there. Completing ones count as gone. */
	const uint32_t *gone, *staying;
	int gone_count, staying_count;
	/* The queue is emptied, and its nodes are back, only in thought. */
	bool is_hypothetical;
	bool disregards_usage; /* of limits and licenses */
	sclass_charge_t charge; /* out, if there is room */
} sclass_dry_run_t;

typedef enum {
	SCLASS_NO_ROOM,
	SCLASS_OVER_LIMIT, /* there is room, but it may not have it */
	SCLASS_STARTS,
} sclass_answer_t;

typedef struct {
	void *arg;

	/* What stops this very job now, if anything. A job that has gone is
	 * held. */
	sclass_why_t (*own_reason)(void *arg, uint32_t job_id);

	/* What stops all jobs with its request. If nothing, fills in `ways`. */
	sclass_why_t (*list_ways)(void *arg, uint32_t job_id, int queue,
				  sclass_ways_t *ways);

	/* What it needs, and which of `nodes` it could use if they were idle.
	 */
	void (*describe)(void *arg, const sclass_attempt_t *attempt,
			 const nodeset_t *nodes, sclass_request_model_t *model);

	/* Would it start without these jobs? */
	sclass_answer_t (*dry_run)(void *arg, sclass_dry_run_t *run);

	/* Whether this very victim may still be stopped. NULL if events are
	 * never late. */
	bool (*can_stop)(void *arg, const sclass_attempt_t *attempt,
			 uint32_t victim_id);

	/* Leaves in `nodes` those on which it may still start at Unix time
	 * `when`. */
	void (*narrow_to_time)(void *arg, const sclass_attempt_t *attempt,
			       int component, int64_t when, nodeset_t *nodes);

	/* Whether limits and licenses suffice for it and all these claims. */
	bool (*is_within_limits)(void *arg, const sclass_booking_t *job,
				 const sclass_booking_t *claims, int count);

	/* Where they do not. It lists none if no lower usage would help. */
	void (*list_shortfalls)(void *arg, const sclass_booking_t *job,
				const sclass_booking_t *claims, int count,
				sclass_shortfalls_t *shortfalls);

	/* For each job: the most by which its end would lower that usage. */
	void (*count_relief)(void *arg, const sclass_shortfall_t *shortfall,
			     sclass_job_ids_t jobs, int64_t *relief);

	/* As in sclass_resource_t, for a type that a quota names. */
	uint32_t (*gpu_type)(void *arg, const char *name);

	/* Adds the least GPUs that it needs on `count` of these nodes. */
	void (*add_quota_need)(void *arg, const sclass_attempt_t *attempt,
			       int component, const nodeset_t *nodes, int count,
			       sclass_need_t *need);

	/*
	 * Whether two jobs, of which one is exclusive, cannot be neighbours
	 * however small they are. If so, it turns `nodes`, those of the other,
	 * into all that the first is kept off.
	 */
	bool (*excludes)(void *arg, uint32_t job_id, int queue,
			 uint32_t other_id, int other_queue, nodeset_t *nodes);

	/* Seconds, if the other has borrowed from its reservation; else -1. */
	int64_t (*reclaim_grace)(void *arg, const sclass_attempt_t *attempt,
				 uint32_t other_id);

	/* T1: how well `count` of these GPUs are linked; more is better. */
	int64_t (*link_score)(void *arg, int node, uint64_t gpus, int count);

	/* Microseconds, for budgets alone. A host that is in no hurry says 0.
	 */
	int64_t (*work_clock)(void *arg);

	/* One line on a decision, while a cycle is traced. */
	void (*trace)(void *arg, const char *text);
} sclass_host_t;

#endif
