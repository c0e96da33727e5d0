/* A victim that submits its own script again must not be requeued too (P4). */
#ifndef CONTROLLER_VICTIM_SUCCESSOR_H
#define CONTROLLER_VICTIM_SUCCESSOR_H

#include "plugin/controller/compat/compat.h"
#include "sclass/error.h"

/*
 * For a job that is being submitted, under job_submit's locks. If it is the
 * successor of a victim in its grace, it is marked as such. If that victim has
 * been requeued already, the result is an error.
 */
int successor_check_new(job_desc_msg_t *desc, sclass_error_t *err);

/* Whether Slurm has accepted a successor of this victim. */
bool successor_exists(const job_record_t *victim);

/* When the victim's run has ended. */
void successor_forget(const job_record_t *victim);

#endif
