/*
 * When pending jobs are expected to start: the controller's present state,
 * played forward in this process, with time limits as the ends of jobs.
 */
#ifndef SCLASS_FORECAST_H
#define SCLASS_FORECAST_H

#include "contrib/sclass/simulator/model.h"
#include "contrib/sclass/slurm/job.h"
#include "contrib/sclass/slurm/rights.h"

typedef struct {
	const cluster_t *cluster;
	const job_list_t *list;
	const rights_t *rights;
	time_t now;
	const char *obstacle; /* why there is no forecast at all, or NULL */

	node_info_msg_t *nodes;
	model_t model;
	SCLASS_ARRAY(const job_t *) origins; /* by the model's job */
	bool is_cut_short; /* the model lacks the last jobs in line */
	int *first_task; /* by the list's job: its index in the model, or -1 */
	int64_t *starts; /* by the model's job; 0 if there is none */
	void *suitable; /* sets of nodes, by what jobs ask of them */
} forecast_t;

/* A job that is not submitted. */
typedef struct {
	int64_t start; /* or -1 */
	SCLASS_ARRAY(const job_t *) victims;
	int64_t gpus, lost_gpu_seconds; /* of those */
} prospect_t;

/* Two RPCs. All that it is given must outlive it. */
void forecast_load(forecast_t *forecast, const cluster_t *cluster,
		   const job_list_t *list, const rights_t *rights);
void forecast_destroy(forecast_t *forecast);

/* Plays until the pending jobs for which this holds have started. */
typedef bool job_test_t(const job_t *job, const void *arg);
void forecast_play(forecast_t *forecast, job_test_t *is_awaited,
		   const void *arg);

/* After that: Unix time, or -1. Of an array, the task that is `nth` in line. */
int64_t forecast_start(const forecast_t *forecast, const job_t *job,
		       int64_t nth);

/* For each job alone, at the back of its line. Free the victims' items. */
void forecast_prospects(forecast_t *forecast, const job_t *jobs, int count,
			prospect_t *prospects);

/* --- present.c */

void present_add_jobs(forecast_t *forecast);

/* False if one of its queues is not known. */
bool present_describe(forecast_t *forecast, const job_t *job, model_job_t *out);

/* --- request.c */

/* NULL if one of its queues is not known. */
const model_request_t *request_of(forecast_t *forecast, const job_t *job);
void requests_forget(forecast_t *forecast);

#endif
