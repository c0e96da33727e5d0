/* A job's situation in sentences. */
#ifndef SCLASS_EXPLAIN_H
#define SCLASS_EXPLAIN_H

#include "contrib/sclass/slurm/job.h"
#include "contrib/sclass/slurm/rights.h"

typedef struct {
	const cluster_t *cluster;
	const job_list_t *list;
	const rights_t *rights;
	time_t now;
	job_id_t asked; /* advice changes nothing outside it */
} explain_context_t;

/* Free each. All but `situation` may be NULL. */
typedef struct {
	char *situation;
	char *history; /* of its preemptions */
	char *exposure; /* what could preempt it, and what would follow */
	char *preemptors; /* those classes, with commas */
	char *quota; /* that it waits for, as sclass.conf has it */
	char *advice;
	char *command; /* that does what the advice says */
} explanation_t;

/* `id` is what to call the job. */
explanation_t explain(const explain_context_t *context, const job_t *job,
		      const char *id);
void explanation_destroy(explanation_t *explanation);

/* Appends to `situation`, from its verb on, and sets `advice` and `command`. */
void explain_pending(const explain_context_t *context, const job_t *job,
		     explanation_t *out);

/* "job 12 (high, 4 GPUs)", or "job 12" if it is hidden or gone. Free it. */
char *explain_other_job(const explain_context_t *context, const job_t *job,
			uint32_t other);

#endif
