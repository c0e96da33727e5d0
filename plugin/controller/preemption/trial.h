/*
 * Asking Slurm whether a pending job would fit, without starting it.
 *
 * A trial goes through select_nodes(), so that features, weights, reservations
 * and topology count as they do for a start. It must not run inside one.
 */
#ifndef CONTROLLER_TRIAL_H
#define CONTROLLER_TRIAL_H

#include "plugin/controller/allocator.h"

/*
 * Whether the job fits on `nodes` once the `gone` jobs, all active, have left,
 * and the completing ones too. If so, `nodes` is left with those that it takes.
 */
bool trial_fits(job_record_t *job, part_record_t *part, bitstr_t *nodes,
		list_t *gone);

/* The same with all jobs gone. */
bool trial_fits_when_empty(job_record_t *job, part_record_t *part,
			   bitstr_t *nodes);

/* While one runs, select_p_job_test() must go to trial_test(). */
bool trial_is_running(void);
int trial_test(job_test_t *test);

#endif
