/* Stopping victims, and what that costs (P4, V2, A3). */
#ifndef CONTROLLER_EVICTION_H
#define CONTROLLER_EVICTION_H

#include "plugin/controller/records/queues.h"

/* Whether Slurm's settings let it be a victim now. P1 is not looked at. */
bool eviction_is_allowed(job_record_t *leader, const job_record_t *preemptor);

/* V2, as by sclass_lost_work(). */
int64_t eviction_lost_work(job_record_t *leader);

/* Records and logs the decision, and signals or stops each victim. */
void eviction_start(job_record_t *const *victims, int count,
		    job_record_t *preemptor, const queue_t *queue);

/* Stops the runners of the last census whose grace is over. */
void eviction_end_graces(void);

#endif
