/* Runs from the accounting, summed by queue, class, user and the like. */
#ifndef SCLASS_USAGE_SUMS_H
#define SCLASS_USAGE_SUMS_H

#include "contrib/sclass/reports/selection.h"

typedef enum {
	BY_QUEUE,
	BY_CLASS,
	BY_USER,
	BY_ACCOUNT,
	BY_GPU_TYPE,
	BY_JOB,
	BY_COUNT,
} grouping_t;

typedef struct {
	selection_t selection;
	grouping_t by[BY_COUNT];
	int by_count;
} usage_query_t;

typedef struct {
	const char *keys[BY_COUNT]; /* by grouping_t */
	sclass_class_t class;
	int64_t runs, gpu_seconds, billing_seconds;
	int64_t preemptions; /* within the window */
	int64_t saved_at; /* the last save of a run that has ended, or 0 */

	/* V6. Also of runs that were preempted after the window. */
	int64_t lost_gpu_seconds, saved_gpu_seconds, lost_billing_seconds;

	/* Of the runs that started within the window; -1 if none did. */
	int64_t mean_wait, median_wait, longest_wait;
} usage_line_t;

typedef struct {
	usage_line_t *lines; /* sorted by their keys */
	int count;
	usage_line_t total;
} usage_sums_t;

/* The keys live as long as `accounting` is open. Free `lines`. */
usage_sums_t usage_sum(const cluster_t *cluster, accounting_t *accounting,
		       const usage_query_t *query);

#endif
