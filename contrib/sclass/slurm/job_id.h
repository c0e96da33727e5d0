/* Job ids as people write them, and the task lists of job arrays. */
#ifndef SCLASS_JOB_ID_H
#define SCLASS_JOB_ID_H

#include <stdbool.h>
#include <stdint.h>

#define JOB_ID_WHOLE UINT32_MAX

typedef struct {
	uint32_t job;
	uint32_t component; /* or JOB_ID_WHOLE */
	const char
		*tasks; /* a task list within the parsed text; NULL for all */
} job_id_t;

/* "12", "12_3", "12_[4-9]" or "12+1". A list that squeue has cut means all. */
bool job_id_parse(const char *text, job_id_t *id);

/* A task list is the controller's "1-9:2,12%4", or slurmdbd's mask "0x1E". */
typedef struct {
	int64_t count;
	uint32_t lowest;
} task_list_t;

task_list_t task_list_read(const char *text);

/* Stores up to `most` of them, and returns how many. */
int task_list_expand(const char *text, uint32_t *tasks, int most);

/*
 * The tasks that are also in `wanted`, or all for NULL, as plain ranges:
 * "1,3-5". NULL if there are none. Free it.
 */
char *task_list_select(const char *text, const char *wanted);

#endif
