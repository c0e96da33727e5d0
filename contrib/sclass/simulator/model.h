/*
 * What a simulation plays: nodes, queues and jobs. A trace, the accounting or
 * the controller's present state fills it in. Times are in seconds.
 */
#ifndef SCLASS_MODEL_H
#define SCLASS_MODEL_H

#include "sclass/sched.h"

#define NEVER (INT64_MAX / 4)

#define MODEL_MAX_JOBS 2000000
#define MODEL_MAX_NODES 20000
#define MODEL_MAX_QUEUES 1000
#define MODEL_MAX_RESERVATIONS 64

/* Of an amount, only CPUs, memory and GPUs count. */
#define MODEL_KINDS (SCLASS_GPUS + 1)

typedef struct {
	sclass_amount_t capacity;
	uint32_t gpu_type; /* from model_gpu_type(), or 0 */
	uint32_t weight;
	bool is_down;
} model_node_t;

typedef struct {
	const char *name;
	nodeset_t *nodes;
	sclass_class_t default_class;
	bool is_paused;
} model_queue_t;

/* No job runs on these nodes in [start, end). */
typedef struct {
	nodeset_t *nodes;
	int64_t start, end;
} model_reservation_t;

/* Jobs that ask for the same share one of these. */
typedef struct {
	uint64_t key;
	int index;
	const int *queues;
	int queue_count;
	sclass_class_t class;
	sclass_demand_t demand; /* its unit, if it has one, is one GPU */
	const nodeset_t *nodes; /* that suit it, or NULL for all */
	uint32_t gpu_type; /* that it names, or 0 */
} model_request_t;

typedef struct {
	int node;
	int64_t of[MODEL_KINDS];
} holding_t;

/* What has happened to a job before the simulation begins. */
typedef struct {
	sclass_place_t place;
	uint32_t priority;
	int64_t eligible_at; /* if it is already */
	int64_t begins_at; /* it is not eligible before */
	/* The jobs, by index, whose end it waits for. */
	SCLASS_ARRAY(int) awaited;

	/* If it runs: */
	SCLASS_ARRAY(holding_t) holdings;
	int64_t started_at, ends_at, saved_at;
	bool is_leaving;
} model_past_t;

typedef struct {
	const model_request_t *request;
	const char *user; /* from model_text(), or NULL */
	model_past_t *past; /* or NULL; the model frees it */
	int64_t submit;
	int64_t seconds; /* of work, or NEVER */
	int64_t time_limit; /* or NEVER */
	int32_t save_every; /* 0: after a preemption it starts afresh */
	int32_t grace;
	int32_t exempt_seconds; /* of each run */
	bool reports_saves;
	bool is_protected;
	bool is_cancelled; /* by a preemption, and not requeued */
} model_job_t;

typedef struct {
	SCLASS_ARRAY(model_node_t) nodes; /* all of them before any queue */
	SCLASS_ARRAY(model_queue_t) queues;
	SCLASS_ARRAY(model_reservation_t) reservations; /* by `start` */
	SCLASS_ARRAY(model_request_t *) requests;
	SCLASS_ARRAY(model_job_t) jobs; /* by `submit` */
	void *request_tree, *text_tree;
} model_t;

/* One run of a job: in a simulation, or as it was recorded. */
typedef struct {
	int job, queue;
	int64_t pending_since, start, end; /* `end` may be NEVER */
	int64_t lost_seconds;
	int preempted_by; /* an index plus 1, if that is known */
	bool is_preempted;
} run_t;

typedef SCLASS_ARRAY(run_t) runs_t;

void model_destroy(model_t *model);

/* A copy that lives as long as the model. Equal texts give one pointer. */
const char *model_text(model_t *model, const char *text);

/* The same for a request, with all that it points to. */
const model_request_t *model_request(model_t *model,
				     const model_request_t *request);

/* The index of a queue, or -1. */
int model_find_queue(const model_t *model, const char *name);

/* It has no nodes yet. Returns its index. */
int model_add_queue(model_t *model, const char *name);

/* A number for the type's name, which ends at `length`. */
uint32_t model_gpu_type(const char *name, size_t length);

/* `total` over so many nodes, of which each has the same if that can be. */
sclass_demand_t model_demand(const sclass_amount_t *total, int min_nodes,
			     int max_nodes);

int64_t model_gpus(const model_request_t *request);

#endif
