/* Setting a pending job up for Slurm's tests, and undoing what they write. */
#ifndef CONTROLLER_VISIT_H
#define CONTROLLER_VISIT_H

#include "plugin/controller/compat/compat.h"

/*
 * A way to try a job is some of these bits. The lower half is a hash of the
 * reservation's name, if that is a magnetic one or one of several.
 */
#define WAY_PREFER (UINT64_C(1) << 32)
#define WAY_TIME_MIN (UINT64_C(1) << 33)
#define WAY_NO_LICENSES (UINT64_C(1) << 34)
#define WAY_NO_RESERVATIONS (UINT64_C(1) << 35)

uint64_t way_in_reservation(const slurmctld_resv_t *reservation);

/* NULL if the way has none of its own, or that has gone. */
slurmctld_resv_t *way_reservation(uint64_t way);

typedef struct {
	job_record_t *job;
	job_record_t record;
	job_details_t details;
	list_t *reservations; /* Slurm's list, while it is hidden */
	time_t last_update;
} visit_t;

/* A visit that sets nothing up, as to a job that Slurm is testing. */
void visit_begin(visit_t *visit, job_record_t *job);

/*
 * Sets a job up in `part`, which may be NULL, as the scheduler would. Returns
 * whether the partition's own rules admit it. End the visit in either case.
 */
bool visit_in(visit_t *visit, job_record_t *job, part_record_t *part,
	      uint64_t way);

void visit_end(visit_t *visit);

/* Instead of visit_end(), if the job has started. */
void visit_keep(visit_t *visit);

/* Its time limit in minutes, or else what it would get in that partition. */
uint32_t job_minutes_in(const job_record_t *job, const part_record_t *part);

/* Whether backfill would try it with its --time-min. */
bool job_may_be_shortened(const job_record_t *job);

/* Whether it could start then without missing its deadline. */
bool job_meets_deadline(const job_record_t *job, time_t start);

#endif
