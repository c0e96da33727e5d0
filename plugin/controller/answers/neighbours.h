/* What one job may do to another that runs: stop it, or keep it at a distance.
 */
#ifndef CONTROLLER_NEIGHBOURS_H
#define CONTROLLER_NEIGHBOURS_H

#include "plugin/controller/compat/compat.h"
#include "sclass/host.h"

/* Whether Slurm's settings let it be a victim now. P1 is not looked at. */
bool job_is_stoppable(job_record_t *leader);

/* Its grace, if it has borrowed from the reservation of `owner`; else -1. */
int64_t job_reclaim_grace(job_record_t *leader, job_record_t *owner);

/* Whether it keeps some jobs off its nodes, whatever room there is. */
bool job_is_exclusive(job_record_t *job);

/* These are the calls of sclass_host_t. */
bool answer_excludes(void *unused, uint32_t job_id, int queue,
		     uint32_t other_id, int other_queue, nodeset_t *nodes);
int64_t answer_reclaim_grace(void *unused, const sclass_attempt_t *attempt,
			     uint32_t other_id);
bool answer_can_stop(void *unused, const sclass_attempt_t *attempt,
		     uint32_t victim_id);

#endif
