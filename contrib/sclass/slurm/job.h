/* The controller's jobs, with its own facts and reasons. */
#ifndef SCLASS_JOB_H
#define SCLASS_JOB_H

#include "contrib/sclass/slurm/cluster.h"
#include "contrib/sclass/slurm/job_id.h"
#include "contrib/sclass/output/text.h"
#include "sclass/facts.h"
#include "sclass/order.h"

#define MICROSECONDS 1000000

typedef enum {
	PHASE_RUNNING, /* or suspended */
	PHASE_PENDING,
	PHASE_OVER,
} phase_t;

/* One record: a job, a component, a task, or an array's pending tasks. */
typedef struct {
	const slurm_job_info_t *info;
	phase_t phase;
	const queue_t *queue; /* the first of several; NULL if unknown */
	int64_t gpus; /* of each task */
	int64_t tasks;
	sclass_place_t place;
	sclass_facts_t facts;
	const sclass_mark_t *promotion, *protection; /* C2, C3; or NULL */

	/* Of a pending job. From Slurm's reason, if the controller has none. */
	sclass_reason_t reason;
} job_t;

typedef struct {
	job_info_msg_t *message;
	job_t *jobs; /* by job id */
	int count;
} job_list_t;

/* One RPC. `details` as for api_jobs(). */
void job_list_load(job_list_t *list, const cluster_t *cluster, bool details);
void job_list_destroy(job_list_t *list);

/* NULL if it is gone, or hidden by PrivateData. */
const job_t *job_list_find(const job_list_t *list, uint32_t job_id);

/* Running jobs, then pending ones as they may start, then the rest. Free it. */
const job_t **job_list_in_order(const job_list_t *list);

/* The job points to `info`. */
job_t job_from_info(const cluster_t *cluster, const slurm_job_info_t *info);

/* How many jobs it stands for. A heterogeneous job counts in its first. */
int64_t job_count(const job_t *job);

/* What Slurm's own reason amounts to. It never tells whose turn it is. */
sclass_why_t job_why_by_slurm(const job_t *job);

/* In the policy's sense. A job without a reason counts as waiting. */
bool job_is_waiting(const job_t *job);

/* Whether it was told to make way, and its grace is running. */
bool job_is_leaving(const job_t *job);

/* P4: whether a preemption under this PreemptMode would requeue it. */
bool job_runs_again(const job_t *job, uint16_t mode);

bool job_has_whole_nodes(const job_t *job);

/* The job that it waits on, or makes way for. Else 0. */
uint32_t job_other_job(const job_t *job);

/* Seconds that it has waited, or waited before it ran. Else -1. */
int64_t job_wait(const job_t *job, time_t now);

/* V6, of a job that runs or has ended. Else -1, as for one that has not saved.
 */
int64_t job_saved_at(const job_t *job);

/* V6: seconds that it has run since then, or since its start. Else -1. */
int64_t job_unsaved(const job_t *job, time_t now);

/* As task_list_select(), of the tasks of an array that this record holds. */
char *job_select_tasks(const job_t *job, const char *wanted);

bool job_matches(const job_t *job, const job_id_t *id);

/* As squeue shows it. Free it. */
char *job_name_id(const job_t *job);

/* The same for the job that a reason or a fact names. Free it. */
char *job_list_name_id(const job_list_t *list, uint32_t job_id);

/* "running", "pending", "completed", "preempted", ... */
const char *job_state_name(const job_t *job);

/* The word of its reason, "grace" while it is leaving, else NULL. */
const char *job_reason(const job_t *job);

/* As in squeue's REASON column, but one word. */
const char *job_slurm_reason(const job_t *job);

#endif
