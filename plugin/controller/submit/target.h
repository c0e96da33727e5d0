/* The partitions that Slurm will give a request, and its user's QOS. */
#ifndef CONTROLLER_SUBMIT_TARGET_H
#define CONTROLLER_SUBMIT_TARGET_H

#include "plugin/controller/compat/compat.h"
#include "sclass/request.h"

/* Slurm refuses a longer comment or partition list, but only after us. */
#define SUBMIT_MAX_TEXT 1024

/* It points into slurmctld's records and at itself: do not keep or copy it. */
typedef struct {
	sclass_target_t policy;
	part_record_t **parts; /* as many as policy.partitions */
	sclass_partition_t *partitions;
	char *account;
	char *default_qos; /* the last answer of policy.default_qos */
	uid_t user;
	bool may_use_any_qos;
} target_t;

/*
 * `names` and `reservation` may be NULL. False if there is no such partition,
 * or none that takes jobs, which Slurm itself will refuse. Either way, release
 * the target.
 */
bool target_of_request(target_t *target, const char *names, char *reservation);

/* Where a job is now. False if its partition is gone. */
bool target_of_job(target_t *target, const job_record_t *job);

void target_release(target_t *target);

/* The QOS that Slurm would give the user there: an xstring, or NULL. */
char *target_default_qos(const target_t *target);

/* Whether sclass manages any of the partitions, or one of them is mixed. */
bool target_is_managed(const target_t *target);

/* Whether both have the same partitions, in any order. */
bool target_equals(const target_t *a, const target_t *b);

#endif
