/* How full each quota is, and who waits for it (A1, A4). */
#ifndef SCLASS_QUOTAS_H
#define SCLASS_QUOTAS_H

#include "contrib/sclass/output/table.h"
#include "contrib/sclass/slurm/job.h"

typedef struct {
	const sclass_quota_line_t *line; /* NULL after the last */
	/* For each of its limits; -1 if PrivateData hides jobs. */
	int64_t used[SCLASS_MAX_QUOTA_LIMITS];
	int64_t waiting_jobs;
	bool binds; /* a job waits for it, or a limit is reached */
} quota_stats_t;

/* In the order of sclass.conf. The list needs its details. Free it. */
quota_stats_t *quota_stats_take(const cluster_t *cluster,
				const job_list_t *list);

/* The quota that a job waits for; NULL if none, or if there is no telling. */
const sclass_quota_line_t *quota_awaited_by(const cluster_t *cluster,
					    const job_t *job);

/* Whether it names any queue of a list with commas. */
bool quota_names_any(const sclass_quota_line_t *line, const char *queues);

/* Free each of these. */

/* "main,research" */
char *quota_queues(const sclass_quota_line_t *line);

/* "Queue=main Class=high GPUs=8"; NULL for NULL. */
char *quota_name(const sclass_quota_line_t *line);

/*
 * "16,h100:8", or with `typed_only` "h100:8" or NULL. With `used`, that stands
 * in the place of each limit.
 */
char *quota_amounts(const sclass_quota_t *quota, const int64_t *used,
		    bool typed_only);

/* The same for its limit on all types, or -1. */
int64_t quota_total(const sclass_quota_t *quota, const int64_t *used);

/* A table of those that name one of `queues`, or of all for NULL. */
void quotas_show(const quota_stats_t *quotas, const char *queues,
		 const output_t *output);

#endif
