/* Job ids as people write them, and the task lists of job arrays. */
#ifndef SCLASS_JOB_ID_H
#define SCLASS_JOB_ID_H

#include <stdbool.h>
#include <stdint.h>

#define JOB_ID_WHOLE UINT32_MAX

typedef struct {
	uint32_t job;
	uint32_t task; /* or JOB_ID_WHOLE */
	uint32_t component; /* or JOB_ID_WHOLE */
} job_id_t;

/* "12", "12_3", "12+1", or "12_[4-9]" as squeue shows it, for all of 12. */
bool job_id_parse(const char *text, job_id_t *id);

typedef struct {
	int64_t count;
	uint32_t lowest;
	bool has_wanted;
} task_list_t;

/* The controller's "1-9:2,12%4", or the bit mask "0x1E" of slurmdbd. */
task_list_t task_list_read(const char *text, uint32_t wanted);

#endif
