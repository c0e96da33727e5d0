/*
 * All that a simulation knows. It stands in for Slurm, and leaves each rule of
 * the policy to the scheduler.
 *
 *	simulator	time, events in and actions out
 *	setup		what is there before any job
 *	timers		what happens next
 *	backlog		the pending jobs, and which of them the scheduler knows
 *	pass		Slurm's own scheduler, and backfill
 *	allocator	cons_tres: room on nodes
 *	answers, quota	what the scheduler asks
 */
#ifndef SCLASS_SIMULATOR_STATE_H
#define SCLASS_SIMULATOR_STATE_H

#include <stdlib.h>
#include <sys/param.h>

#include "contrib/sclass/simulator/simulator.h"

typedef struct sim_job sim_job_t;
typedef SCLASS_ARRAY(sim_job_t *) sim_jobs_t;
typedef SCLASS_ARRAY(holding_t) holdings_t;

typedef enum {
	SIM_FUTURE,
	SIM_HIDDEN, /* pending behind others, and unknown to the scheduler */
	SIM_DELAYED, /* by its requeue */
	SIM_PENDING,
	SIM_RUNNING,
	SIM_ENDED,
} sim_state_t;

/* Pending jobs of which none can have its turn before the one ahead of it. */
typedef struct {
	uint64_t key;
	sim_job_t *first, *last; /* of the hidden ones */
	int shown; /* known to the scheduler, and in the way of those */
	uint64_t blocked_in; /* the last pass to find one without room */
	int64_t longest_gap; /* that the pass found before a plan */
} lane_t;

struct sim_job {
	const model_job_t *spec;
	lane_t *lane;
	sim_job_t *next; /* in its lane */
	sim_state_t state;
	sclass_place_t place;
	uint32_t priority;
	int awaited; /* jobs that have yet to end */
	bool is_in_way; /* it counts as shown in its lane */
	bool has_claimed; /* since it last ran */
	bool is_leaving;
	int64_t pending_since, eligible_at;
	int64_t work_left;
	int64_t due_at; /* its one timer that counts */

	/* While it runs: */
	int run;
	int holding_count;
	holding_t *holdings;
	int64_t ends_at, limit_at;
	int64_t saved_at, next_save_at; /* as it reports them */
};

typedef struct {
	int64_t time;
	sim_job_t *job;
} sim_timer_t;

typedef SCLASS_ARRAY(sim_timer_t) timers_t;

typedef struct {
	const sim_job_t *job;
	const holding_t *holding;
	int64_t until; /* by its time limit */
} tenant_t;

typedef struct {
	int64_t free[MODEL_KINDS];
	SCLASS_ARRAY(tenant_t) tenants; /* the first to leave first */
	int64_t planned_from, planned_until; /* by backfill */
} sim_node_t;

typedef struct {
	lane_t *lane;
	nodeset_t *usable; /* up, suitable and large enough, in any queue */
	uint64_t full_at; /* the count of releases at which it had no room */
	bool is_known; /* to a cycle */
	bool is_impossible;
} sim_request_t;

typedef struct {
	const model_t *model;
	const sim_options_t *options;
	sclass_sched_t *sched;
	int64_t now, steps;
	runs_t runs;

	sim_job_t *jobs; /* a job's id is its index plus 1 */
	sim_request_t *requests;
	sim_node_t *nodes;
	nodeset_t *with_free_gpus;
	uint64_t releases, passes;

	sim_jobs_t shown; /* the pending jobs that are not hidden, in order */
	void *lanes;
	sim_jobs_t *dependants; /* by job, or NULL if none has any */
	timers_t timers, saves;
	int64_t cycle_at; /* when the scheduler wants one, whatever happens */
	int running_jobs;
	bool has_time_limits;
	bool must_pass, must_cycle;

	/* Scratch. */
	nodeset_t *offered, *spare, *roomy, *left;
	holdings_t placed;
	SCLASS_ARRAY(sclass_portion_t) portions;
	sim_node_t *trial_nodes;
	int64_t *times;
	sim_jobs_t blocked;
	SCLASS_ARRAY(lane_t *) too_long;
} sim_t;

static inline uint32_t sim_id(const sim_t *sim, const sim_job_t *job)
{
	return (uint32_t) (job - sim->jobs) + 1;
}

static inline sim_job_t *sim_job(const sim_t *sim, uint32_t id)
{
	return &sim->jobs[id - 1];
}

static inline sim_request_t *sim_request(const sim_t *sim, const sim_job_t *job)
{
	return &sim->requests[job->spec->request->index];
}

static inline int64_t sim_stamp(const sim_t *sim)
{
	return sim->now * SCLASS_SECOND;
}

/* To the scheduler, the queue of a job without a class is unmanaged. */
static inline int sim_queue(const sim_job_t *job, int queue)
{
	return job->place.class ? queue : -1;
}

/* --- simulator.c */

/* On the nodes in `sim->placed`. */
void sim_start(sim_t *sim, sim_job_t *job, int queue);
void sim_carry_out(sim_t *sim);

/* --- setup.c */

void sim_set_up(sim_t *sim);
void sim_tear_down(sim_t *sim);

/* --- timers.c */

void timers_add(timers_t *timers, int64_t time, sim_job_t *job);

/* NEVER if there is none. */
int64_t timers_next(const timers_t *timers);
sim_timer_t timers_take(timers_t *timers);

/* --- backlog.c */

/* It is eligible, or with `state` SIM_DELAYED will be. */
void backlog_add(sim_t *sim, sim_job_t *job, sim_state_t state);

/* A job that is shown starts, or never will. */
void backlog_remove(sim_t *sim, sim_job_t *job);

/* It no longer keeps the next of its lane from a turn. */
void backlog_look_past(sim_t *sim, sim_job_t *job);

/* Out of turn: the hidden job after `before`, or with NULL the first. */
void backlog_show(sim_t *sim, lane_t *lane, sim_job_t *before);

/* --- pass.c */

void sim_pass(sim_t *sim);

/* --- allocator.c */

/* Leaves the nodes that have the least that the demand takes of any. */
void allocator_narrow(sim_t *sim, const sim_node_t *nodes,
		      const sclass_demand_t *demand, nodeset_t *offered);

/* Fills in `sim->placed` from nodes that were narrowed so. */
bool allocator_place(sim_t *sim, const sim_node_t *nodes,
		     const sclass_demand_t *demand, const nodeset_t *offered);

void allocator_take(sim_t *sim, const sim_job_t *job);
void allocator_release(sim_t *sim, const sim_job_t *job);

/* --- answers.c */

sclass_host_t sim_host(sim_t *sim);

/* A bit for each reservation that a run from `start` on would meet. */
uint64_t reservations_met(const sim_t *sim, const sim_job_t *job,
			  int64_t start);
void reservations_remove(const sim_t *sim, uint64_t met, nodeset_t *nodes);

/* --- quota.c */

/* Adds the least that the job needs of its queue's quota. */
void quota_add_need(const sim_t *sim, const sim_job_t *job, int queue,
		    const nodeset_t *nodes, sclass_need_t *need);

/* Leaves the nodes on whose GPUs the job would be within `room`. */
void quota_narrow(const sim_t *sim, const sim_job_t *job, int queue,
		  const sclass_tally_t *room, nodeset_t *nodes);

#endif
