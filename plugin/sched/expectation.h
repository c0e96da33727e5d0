/*
 * The safety net (O7), for whatever the host knows and has not told.
 *
 * A job that has room which nobody else has a right to is expected to start. If
 * the host's schedulers pass it by, it is set aside with all of its kind.
 */
#ifndef SCHED_EXPECTATION_H
#define SCHED_EXPECTATION_H

#include "plugin/sched/context.h"

/*
 * This cycle has found room for the job, and reminds the host of it. With
 * `uncontested`, which covers the footprint, it is expected to start there.
 */
void expectation_note_room(sched_t *sched, job_t *job,
			   const footprint_t *footprint,
			   const nodeset_t *uncontested);

/* If the host's own choice of nodes has failed, leaves it those with room. */
void expectation_narrow(const sched_t *sched, const record_t *record,
			nodeset_t *nodes);

/* Sets aside a job that is overdue, if there is one. */
void expectations_check(sched_t *sched);

void expectation_set_aside(sched_t *sched, job_t *job, fit_t *fit,
			   const char *cause);

/* A job has started. `record` is the one that it had, or NULL. */
void expectation_note_start(sched_t *sched, const record_t *record,
			    uint32_t job_id);

#endif
