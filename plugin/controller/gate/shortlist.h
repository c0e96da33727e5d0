/*
 * When and where a job could start, for backfill.
 *
 * cons_tres sorts all running jobs for each answer, and tests every node on
 * offer again for each stretch of the future. Here it sees only the nodes that
 * have the job's GPUs free, and some that come free soonest.
 */
#ifndef CONTROLLER_SHORTLIST_H
#define CONTROLLER_SHORTLIST_H

#include "plugin/controller/allocator.h"

/* allocator_test() in WILL_RUN mode. Only cons_tres ever answers "now". */
int shortlist_will_run(const job_test_t *test);

#endif
