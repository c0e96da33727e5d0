/* What came of a history under one policy, summed by keys. */
#ifndef SCLASS_OUTCOME_H
#define SCLASS_OUTCOME_H

#include "contrib/sclass/simulator/model.h"

typedef struct {
	const char *policy; /* "sclass", "youngest-first" or "recorded" */
	const char *config; /* its file, or NULL */
	char *label; /* for people */
	int64_t restart_cost;
	runs_t runs;
	int64_t use_until; /* the use of GPUs counts up to this time */
} outcome_t;

typedef struct {
	bool queue, class, user;
} outcome_keys_t;

typedef struct {
	/* NULL, or no class, where it is no key. */
	const char *queue, *user;
	sclass_class_t class;
	int outcome; /* the caller's number for it */

	int64_t jobs, preemptions;
	double gpu_seconds, lost_gpu_seconds, restart_gpu_seconds;
	double use; /* of the queue's GPUs, or of all, from 0 to 1 */

	/* A job's wait is all the time that it was pending. */
	double mean_wait, mean_first_wait;
	int64_t median_wait, tail_wait, longest_wait;
} outcome_line_t;

typedef SCLASS_ARRAY(outcome_line_t) outcome_lines_t;

/* Appends a line for each set of keys that has a run. */
void outcome_sum(const model_t *model, const outcome_t *outcome, int number,
		 outcome_keys_t keys, outcome_lines_t *lines);

/* By their keys, and then by the outcome's number. */
void outcome_sort(outcome_lines_t *lines);

/* The jobs that have no run. */
int64_t outcome_count_unstarted(const model_t *model, const outcome_t *outcome);

/* When its last run ends. */
int64_t outcome_end(const outcome_t *outcome);

/* Of a queue, or with -1 of all nodes. */
int64_t outcome_capacity(const model_t *model, int queue);

#endif
