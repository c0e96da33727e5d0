/* Who holds each queue's GPUs and who waits for them. */
#ifndef SCLASS_QUEUE_STATS_H
#define SCLASS_QUEUE_STATS_H

#include "contrib/sclass/slurm/job.h"

#define STATS_UNKNOWN (-1)

typedef struct {
	int64_t running_jobs, used_gpus;
	int64_t pending_jobs; /* waiting or not */
	int64_t waiting_jobs, waiting_gpus, oldest_wait;
	int64_t set_aside_jobs, promoted_jobs, protected_jobs;
	int64_t times_set_aside, misjudged_jobs; /* of ended jobs too */
	int64_t preempted_runs, preempted_gpu_seconds;
} class_stats_t;

typedef struct {
	class_stats_t of[SCLASS_CLASS_COUNT]; /* the queue's own jobs */
	class_stats_t all;

	/*
	 * The GPUs of its nodes: all.used_gpus and the other four add up to
	 * `gpus`. STATS_UNKNOWN, but for `lent`, if PrivateData hides nodes.
	 */
	int64_t gpus;
	int64_t lent; /* to jobs of a more widely shared kind of queue */
	int64_t other; /* held by any other job, or one that is hidden */
	int64_t free;
	int64_t unavailable; /* idle on a node that takes no jobs */

	/* GPUs held on its nodes by jobs of any queue. */
	int64_t on_nodes[SCLASS_CLASS_COUNT];
} queue_stats_t;

/* One RPC. The list needs its details. One entry for each queue. Free it. */
queue_stats_t *queue_stats_take(const cluster_t *cluster,
				const job_list_t *list);

/*
 * From slurmdbd, since the controller soon forgets a job that has ended. False,
 * after a line on stderr, if it fails or does not answer in time.
 */
bool queue_stats_add_preemptions(const cluster_t *cluster,
				 queue_stats_t *by_queue, time_t since);

#endif
