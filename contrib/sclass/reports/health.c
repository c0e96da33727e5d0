/* The metrics of sclass's own health. */
#include "contrib/sclass/reports/health.h"

#include <time.h>

#include "contrib/sclass/output/prometheus.h"
#include "contrib/sclass/slurm/job.h"

static double in_seconds(int64_t microseconds)
{
	return (double) microseconds / MICROSECONDS;
}

static double is_paused(const cluster_t *cluster, const queue_t *queue)
{
	(void) cluster;
	return queue->pause != NULL;
}

/* `at` is in Unix microseconds, or 0. The two hosts' clocks may differ. */
static double age(int64_t at)
{
	int64_t seconds = at ? time(NULL) - at / MICROSECONDS : 0;

	return seconds > 0 ? (double) seconds : 0;
}

static double age_of_pause(const cluster_t *cluster, const queue_t *queue)
{
	(void) cluster;
	return age(queue->pause ? queue->pause->at : 0);
}

static double age_of_claim(const cluster_t *cluster, const queue_t *queue)
{
	return age(status_oldest_claim(&cluster->status, queue->name));
}

static void print_by_queue(const cluster_t *cluster, const char *name,
			   const char *help,
			   double (*value)(const cluster_t *, const queue_t *))
{
	gauge_begin(name, help);
	for (int i = 0; i < cluster->queue_count; i++) {
		const queue_t *queue = &cluster->queues[i];

		if (queue_is_managed(queue))
			gauge_sample(LABELS({ "queue", queue->name }),
				     value(cluster, queue));
	}
}

void health_print(const cluster_t *cluster)
{
	const controller_status_t *status = &cluster->status;

	gauge_print("metrics_timestamp_seconds",
		    "When this page was made, as Unix time.",
		    (double) time(NULL));
	gauge_print("up", "1 if sclass answers in slurmctld.",
		    status->is_known);
	if (!status->is_known)
		return;
	gauge_print("cycle_age_seconds",
		    "Time since the last scheduling cycle ended.",
		    in_seconds(status->cycle_age));
	gauge_print("cycle_duration_seconds",
		    "For how long that cycle held slurmctld's locks.",
		    in_seconds(status->cycle_duration));
	gauge_print("longest_cycle_seconds",
		    "The longest cycle of the last one or two minutes.",
		    in_seconds(status->longest_cycle));
	gauge_print("config_rejected",
		    "1 if sclass.conf was bad when it was last loaded.",
		    *status->rejection.text != '\0');
	gauge_print(
		"config_differs",
		"1 if sclass.conf differs from the settings in force, or is bad.",
		status->file_differs);
	gauge_print(
		"config_bad",
		"1 if sclass.conf is bad now, so that slurmctld would not start.",
		*status->file_error.text != '\0');
	print_by_queue(cluster, "paused", "1 while preemption is paused.",
		       is_paused);
	print_by_queue(cluster, "paused_seconds",
		       "For how long it has been paused, or 0.", age_of_pause);
	print_by_queue(cluster, "oldest_claim_seconds",
		       "The age of the oldest claim of a preemptor, or 0.",
		       age_of_claim);
}
