/*
 * Asking Slurm whether a pending job would start, along the path of a real
 * start.
 *
 * select_nodes() runs as it does for the scheduler, since its test mode skips
 * too much. Once it has passed its last test, it is told that a job has yet to
 * be preempted, which makes it return before it has changed anything.
 */
#ifndef CONTROLLER_DRY_RUN_H
#define CONTROLLER_DRY_RUN_H

#include "plugin/controller/allocator.h"
#include "plugin/controller/records/resources.h"

/* The call of sclass_host_t. */
sclass_answer_t answer_dry_run(void *unused, sclass_dry_run_t *run);

/* The same with all jobs staying, whatever its lists say. */
sclass_answer_t dry_run_as_things_are(sclass_dry_run_t *run);

/*
 * Leaves in `nodes` those that Slurm would offer a visited job if they were
 * idle, and appends what reservations have of them.
 */
void dry_run_list_nodes(job_record_t *job, bitstr_t *nodes,
			portions_t *reserved);

/* While one is running, the plugins' hooks belong to these two. */
bool dry_run_is_running(void);
int dry_run_test(job_test_t *test);
uint16_t dry_run_preempt_mode(const job_record_t *job);

#endif
