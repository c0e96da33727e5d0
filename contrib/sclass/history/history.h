/* A site and its jobs, on their way into a model, and what did not fit. */
#ifndef SCLASS_HISTORY_H
#define SCLASS_HISTORY_H

#include "contrib/sclass/simulator/model.h"

#define GPUS_PER_PLAIN_NODE 8

/* Jobs that the model has differently, or not at all. */
typedef enum {
	GAP_NEVER_RAN,
	GAP_NO_QUEUE,
	GAP_NO_GPUS,
	GAP_UNFINISHED,
	GAP_OVER_LIMIT,
	GAP_COMPONENT,
	GAP_NO_CLASS,
	GAP_DEFAULT_CLASS,
	GAP_COUNT,
} gap_t;

typedef struct {
	model_t model;
	runs_t recorded; /* what really happened, if that is known */
	bool has_plain_nodes; /* which have only GPUs, and are in every queue */
	const char *default_queue;
	bool has_dates;
	int64_t seconds; /* of all jobs together */
	int64_t gaps[GAP_COUNT];
} history_t;

/* A job's request as a trace or the accounting has it. */
typedef struct {
	const char *queue;
	sclass_class_t class;
	sclass_amount_t total;
	int nodes; /* 0 for as few as will do */
	uint32_t gpu_type;
} wanted_t;

void history_destroy(history_t *history);

void history_add_plain_nodes(history_t *history, int count);

/*
 * Adds the job with that request, and returns 1; or counts it among the gaps,
 * and returns 0. -1 beyond a limit of the model.
 */
int history_add_job(history_t *history, model_job_t job, const wanted_t *wanted,
		    sclass_error_t *err);

/* The words after "3 jobs" or "1 job". */
const char *history_gap_text(gap_t gap);

#endif
