/* The order in which Slurm's schedulers try jobs (O1, O4, O6, P3). */
#ifndef CONTROLLER_SORT_H
#define CONTROLLER_SORT_H

#include "plugin/controller/compat/compat.h"

/* A strict weak order. Where it leaves two jobs equal, Slurm's own decides. */
bool sort_goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b);

#endif
