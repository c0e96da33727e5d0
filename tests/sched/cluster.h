/* A cluster in memory: the host that scripts drive. README.md has the commands.
 */
#ifndef TESTS_SCHED_CLUSTER_H
#define TESTS_SCHED_CLUSTER_H

#include "sclass/sched.h"

#define MAX_NODES 16
#define MAX_QUEUES 8
#define MAX_USERS 8
#define MAX_NAME 16
#define NEVER INT64_MAX

/* Nodes and queues go by their bits. */
typedef uint32_t mask_t;

#define BIT(index) ((mask_t) 1 << (index))
#define FOR_EACH_BIT(index, mask)                                              \
	for (int index = 0; (mask) >> (index); (index)++)                      \
		if ((mask) >> (index) &1)

typedef struct {
	char name[MAX_NAME];
	mask_t nodes;
	bool is_paused;
} queue_t;

typedef enum {
	PENDING,
	RUNNING,
	ENDED
} state_t;

typedef struct {
	char name[MAX_NAME];
	uint32_t id;
	state_t state;

	/* As it was submitted: */
	sclass_class_t class;
	mask_t queues, allowed;
	int gpus, node_count; /* GPUs on each of so many nodes */
	int user, licenses;
	bool reports; /* its saves */
	int64_t seconds; /* that it runs */
	int64_t saves_in; /* it exits so long after its signal */
	int64_t latest_start;
	bool is_exclusive; /* it shares nodes with its user's jobs alone */
	bool is_jinxed; /* the scheduler never starts it, and does not tell */
	bool is_shunned; /* the host wrongly answers that it has no room */

	bool is_held, is_protected;
	int64_t promoted_at, saved_at;
	int64_t has_licenses_until; /* while it is completing, on: */
	mask_t left_nodes;
	int64_t begins_at; /* after a requeue */
	int queue;
	mask_t nodes;
	int64_t started_at, ends_at,
		grace_ends_at; /* the last is 0 unless leaving */

	/* What the scheduler has had stored: */
	int64_t since;
	sclass_reason_t reason;
	int preemptions, set_aside, misjudged;
	uint32_t preempted_by;

	/* For the rules: */
	int64_t arrival; /* O2, as the rules count it */
	int64_t stalled_at, told_at;
	bool may_have_claim, has_stopped_victims;
} job_t;

typedef struct {
	int node_count, gpus[MAX_NODES];
	mask_t up;
	int64_t completing_until[MAX_NODES];
	int queue_count;
	queue_t queues[MAX_QUEUES];
	char settings[1024]; /* sclass.conf */
	sclass_config_t *config; /* with the scheduler */
	int limits[MAX_USERS]; /* GPUs; 0 for none */
	int licenses;
	int64_t graces[SCLASS_CLASS_COUNT], requeue_delay, epilog, budget;

	SCLASS_ARRAY(job_t *) all; /* by id, from 1 */
	SCLASS_ARRAY(job_t *) live;
	sclass_sched_t *sched; /* from the first job on */
	int64_t now, stamp, work_done;
	uint64_t passes;
	bool must_pass, must_cycle, is_acting, is_traced;
	bool has_freed; /* a victim has gone since the last cycle decided */
	bool has_lost_node; /* since then; who waits may have changed */
	int preemptions;
	char fault[256]; /* the first */
} cluster_t;

#define FOR_EACH_JOB(job, cluster)                                             \
	for (job_t * job, **job##_at = (cluster)->live.items;                  \
	     job##_at &&                                                       \
	     job##_at < (cluster)->live.items + (cluster)->live.count &&       \
	     (job = *job##_at, true);                                          \
	     job##_at++)

static inline job_t *job_by_id(const cluster_t *cluster, uint32_t id)
{
	return cluster->all.items[id - 1];
}

__attribute__((format(printf, 2, 3))) void fault(cluster_t *cluster,
						 const char *format, ...);

/* --- cluster.c: what happens */

void cluster_init(cluster_t *cluster);
void cluster_release(cluster_t *cluster);

/* A new scheduler, which hears of all jobs. */
void cluster_restart(cluster_t *cluster);

void cluster_submit(cluster_t *cluster, const job_t *submitted);
void cluster_tell_pending(cluster_t *cluster, job_t *job,
			  sclass_change_t change);
void cluster_tell_running(cluster_t *cluster, const job_t *job);
void cluster_tell_queue(cluster_t *cluster, int index);
void cluster_tell_nodes(cluster_t *cluster);

/* With `requeues`, a job that runs is pending again. */
void cluster_end(cluster_t *cluster, job_t *job, sclass_end_t end,
		 bool requeues);

/* One pass of the host's own scheduler. */
void cluster_pass(cluster_t *cluster);

/* Cycles and passes, until neither has more to do. */
void cluster_settle(cluster_t *cluster);

void cluster_tick(cluster_t *cluster);

/* --- answers.c: what the host knows */

sclass_host_t host_for(cluster_t *cluster);
sclass_why_t own_reason_of(const cluster_t *cluster, const job_t *job);
mask_t mask_of(const nodeset_t *nodes);
nodeset_t *nodeset_of(const cluster_t *cluster, mask_t nodes);
mask_t completing_nodes(const cluster_t *cluster);

/* The first `count` of these, or 0 if they are fewer. */
mask_t first_nodes(mask_t nodes, int count);

static inline int total_gpus(const job_t *job)
{
	return job->gpus * job->node_count;
}

bool are_incompatible(const job_t *a, const job_t *b);

/* The nodes where it has room beside the running jobs that `stays`. */
typedef bool stays_t(const job_t *running, const void *arg);
mask_t roomy_nodes(const cluster_t *cluster, const job_t *job, stays_t *stays,
		   const void *arg);
bool always_stays(const job_t *running, const void *arg);

/* Whether its user's limit and the licenses suffice beside those. */
bool is_in_limits(const cluster_t *cluster, const job_t *job, stays_t *stays,
		  const void *arg);

static inline bool holds_licenses(const cluster_t *cluster, const job_t *job)
{
	return job->licenses &&
	       (job->state == RUNNING ||
		(job->has_licenses_until > cluster->now && job->left_nodes));
}

/* --- rules.c: doc/policy.md, with no code of the scheduler's */

void check_start(cluster_t *cluster, job_t *job, int queue, mask_t nodes);
void check_action(cluster_t *cluster, const sclass_action_t *action);
void check_at_rest(cluster_t *cluster);

#endif
