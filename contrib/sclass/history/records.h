/* The accounting's records of runs, and the jobs that they were. */
#ifndef SCLASS_RECORDS_H
#define SCLASS_RECORDS_H

#include "contrib/sclass/history/mapping.h"

/* Its texts are from model_text(). */
typedef struct {
	const char *id; /* equal in all runs of a job */
	const char *user, *qos, *partition;
	int64_t eligible, start; /* the start is 0 if it never ran */
	int64_t end; /* 0 if it still ran */
	int64_t time_limit; /* or NEVER */
	sclass_amount_t total;
	int nodes;
	uint32_t gpu_type;
	sclass_save_t save;
	bool is_preempted, is_unfinished, is_component;
} job_record_t;

typedef SCLASS_ARRAY(job_record_t) job_records_t;

/* Takes what it got, and the type that it asked for, from lists of TRES. */
void record_set_tres(job_record_t *record, const char *allocated,
		     const char *requested);

/* Adds the jobs, and their runs as recorded. Frees the records. 0 or -1. */
int records_add(history_t *history, job_records_t *records, mapping_t *mapping,
		sclass_error_t *err);

/* The same for what `sacct --parsable2` has printed. */
int sacct_read(history_t *history, const char *text, mapping_t *mapping,
	       sclass_error_t *err);

#endif
