/* The class and QOS that a job gets from what it asks for (S1-S6, Q2, Q3). */
#ifndef SCLASS_REQUEST_H
#define SCLASS_REQUEST_H

#include "sclass/queue.h"

#define SCLASS_CLASS_OPTION "priority-class"
#define SCLASS_WORKLOAD_OPTION "workload"

/* The variables of a job's SPANK environment that carry the options. */
#define SCLASS_CLASS_VARIABLE "_SLURM_SPANK_OPTION_sclass_priority_class"
#define SCLASS_WORKLOAD_VARIABLE "_SLURM_SPANK_OPTION_sclass_workload"
#define SCLASS_INHERITED_VARIABLE "SCLASS_INHERITED_CLASS"

typedef enum {
	SCLASS_IN_COMMENT,
	SCLASS_IN_CLASS_OPTION,
	SCLASS_IN_WORKLOAD_OPTION,
	SCLASS_IN_QOS,
	SCLASS_SOURCE_COUNT,
} sclass_source_t;

/* S1: as with Slurm's own options, each overrides those before it. */
typedef enum {
	SCLASS_FROM_ELSEWHERE, /* neither overrides nor is overridden */
	SCLASS_FROM_SCRIPT,
	SCLASS_FROM_ENVIRONMENT,
	SCLASS_FROM_COMMAND_LINE,
} sclass_origin_t;

/* Untrusted text of any length. NULL where nothing is given. */
typedef struct {
	const char *comment;
	const char *class_option;
	const char *workload_option;
	const char *qos;
	/* A class or QOS that applies only if it can, and none is given. */
	const char *inherited;
	/* The QOS that a site's submit plugin gave a job that had none. */
	const char *site_default;
	sclass_origin_t origins[SCLASS_SOURCE_COUNT];
} sclass_request_t;

typedef struct {
	const char *name;
	const char *allow_qos;
} sclass_partition_t;

typedef enum {
	SCLASS_QOS_USABLE,
	SCLASS_QOS_DENIED, /* to this user */
	SCLASS_QOS_MISSING, /* from the accounting database */
} sclass_access_t;

/* Where a job wants to run, and what its user may use. */
typedef struct {
	const sclass_config_t *config;
	const sclass_partition_t *partitions;
	int partition_count; /* at least 1 */
	sclass_access_t (*access)(void *arg, const char *qos); /* NULL: all */
	void *arg;
	/* The DefaultQOS of the association. It may be NULL, or return NULL. */
	const char *(*default_qos)(void *arg);
} sclass_target_t;

typedef struct {
	sclass_class_t class; /* none if the partitions are not managed */
	const char *qos; /* belongs to the config; NULL without a class */
	bool is_default; /* nothing that the user gave has led to it */
	sclass_error_t warning; /* for the user; usually empty */
} sclass_decision_t;

/* Returns 0, or -1 with a refusal that names class, queue and what it allows.
 */
int sclass_request_decide(const sclass_request_t *request,
			  const sclass_target_t *target,
			  sclass_decision_t *decision, sclass_error_t *err);

/*
 * The QOS that the request asks for, even if `target` would refuse it; NULL if
 * it leaves that to a default. It belongs to the config.
 */
const char *sclass_request_asked_qos(const sclass_request_t *request,
				     const sclass_target_t *target);

/* For other refusals to end as those do: "; queue a allows low". Returns -1. */
int sclass_fail_allowing(sclass_error_t *err, const sclass_target_t *target);

/* Whether the request gives a class, valid or not. */
bool sclass_request_names_class(const sclass_request_t *request);

/* Whether it gives neither a class nor a workload. */
bool sclass_request_is_silent(const sclass_request_t *request);

/*
 * S6: a job in a queue has one QOS. Of a list with commas, this is the one of
 * the highest class that the job could have in `target`. It belongs to the
 * config; NULL if there is none.
 */
const char *sclass_request_pick_qos(const char *list,
				    const sclass_target_t *target);

/*
 * S6: the request that stands once `update` (a comment, a QOS, or neither) is
 * made to a job in `home`, whose present QOS is `stored->qos`. A class in the
 * update replaces the job's. Otherwise a class that was chosen stays, and one
 * that was only the default gives way to another default.
 */
sclass_request_t sclass_request_merge(const sclass_request_t *stored,
				      const sclass_target_t *home,
				      const sclass_request_t *update);

#endif
