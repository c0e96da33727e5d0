/* What reservations keep from a job, in each of Slurm's releases. */
#ifndef CONTROLLER_COMPAT_RESERVATION_H
#define CONTROLLER_COMPAT_RESERVATION_H

#include "plugin/controller/compat/compat.h"

typedef struct {
	bitstr_t *nodes; /* those that it may use; NULL if it cannot start */
	bitstr_t *cores; /* those that it may not, or NULL */
	int gres_count; /* the kinds of GRES that it may not all have */
} allowed_t;

/* job_test_resv() for a start at that time. Free both bitmaps. */
allowed_t compat_test_reservations(job_record_t *job, time_t when);

/* Of what a job's test was given, or NULL. */
bitstr_t *compat_reserved_cores(reserved_t *reserved);

/* The reserved GRES that cons_tres keeps from this job, as a new list. */
list_t *compat_list_withheld_gres(const job_record_t *job,
				  const reserved_t *reserved);

#endif
