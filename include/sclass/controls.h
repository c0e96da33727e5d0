/* What operators have ordered: pauses (C1), promotions (C2), protections (C3).
 */
#ifndef SCLASS_CONTROLS_H
#define SCLASS_CONTROLS_H

#include <stdbool.h>
#include <stdint.h>

#include "sclass/config.h"

/* The last word about a queue, or about all of them. */
typedef struct {
	int64_t at; /* Unix microseconds */
	uint32_t by; /* a uid */
	bool is_resumed; /* the queue is left out of the pause of all */
	char queue[SCLASS_MAX_NAME + 1]; /* empty for all */
} sclass_pause_t;

typedef enum {
	SCLASS_PROMOTION,
	SCLASS_PROTECTION,
} sclass_mark_kind_t;

/* Of a job that is no array, or of the tasks that share an array's record. */
#define SCLASS_ANY_TASK UINT32_MAX

/* One run of a job, by what stays the same as Slurm splits an array. */
typedef struct {
	uint32_t job; /* of the array, or of the heterogeneous job */
	uint32_t task;
	uint32_t restarts;
	uint32_t owner; /* after a crash, Slurm may use an id again */
} sclass_run_t;

typedef struct {
	sclass_mark_kind_t kind;
	sclass_run_t run;
	int64_t at;
	uint32_t by;
} sclass_mark_t;

/* Begin with zeroes. A pointer into it lasts until the next change. */
typedef struct {
	sclass_pause_t *pauses;
	int pause_count;
	sclass_mark_t *marks; /* by kind, job and task */
	int mark_count;
} sclass_controls_t;

void sclass_controls_clear(sclass_controls_t *controls);

/* The pause that holds in the queue, or NULL. "" asks for the pause of all. */
const sclass_pause_t *sclass_controls_pause(const sclass_controls_t *controls,
					    const char *queue);

/* The run's own mark, or its array's, or NULL. */
const sclass_mark_t *sclass_controls_mark(const sclass_controls_t *controls,
					  sclass_mark_kind_t kind,
					  sclass_run_t run);

/*
 * These two return whether anything has changed, or -1 if memory ran out. A
 * word about all queues replaces those about each.
 */
int sclass_controls_set_pause(sclass_controls_t *controls,
			      const sclass_pause_t *pause);
int sclass_controls_set_mark(sclass_controls_t *controls,
			     const sclass_mark_t *mark);

/* Removes the marks for which `goes` is true, and returns their number. */
int sclass_controls_remove(sclass_controls_t *controls,
			   bool (*goes)(const sclass_mark_t *mark, void *arg),
			   void *arg);

/* A stored format, of entries (entry.h). Free it. NULL if memory ran out. */
char *sclass_controls_format(const sclass_controls_t *controls);

/* Adds those of the text, and skips other entries. Returns 0 or -1. */
int sclass_controls_parse(sclass_controls_t *controls, const char *text,
			  sclass_error_t *err);

#endif
