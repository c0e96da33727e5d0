/* What Slurm's schedulers check before they look for nodes. */
#ifndef CONTROLLER_ELIGIBILITY_H
#define CONTROLLER_ELIGIBILITY_H

#include "plugin/controller/compat/compat.h"
#include "sclass/host.h"

/* What stops this very job, which is pending, whatever it asks for. */
sclass_why_t job_own_reason(job_record_t *leader);

/* Whether its array's throttle stops it, once `others` more tasks run. */
bool job_is_throttled(job_record_t *job, int others);

/* These are the calls of sclass_host_t. */
sclass_why_t answer_own_reason(void *unused, uint32_t job_id);
sclass_why_t answer_ways(void *unused, uint32_t job_id, int queue,
			 sclass_ways_t *ways);
void answer_nodes_at(void *unused, const sclass_attempt_t *attempt,
		     int component, int64_t when, nodeset_t *nodes);

#endif
