/* Where a new job's options were written (S1). */
#ifndef CONTROLLER_SUBMIT_ORIGIN_H
#define CONTROLLER_SUBMIT_ORIGIN_H

#include "plugin/controller/compat/compat.h"
#include "sclass/request.h"

/* scrontab drops SPANK's options: put ours back from the #SCRON lines. */
void submit_restore_cron_options(job_desc_msg_t *desc);

/*
 * Sets the origins of the request, which is that of `desc`. Only the first
 * component of a batch job comes with the script: `follows_script` says that
 * this is a later one.
 */
void submit_find_origins(sclass_request_t *request, const job_desc_msg_t *desc,
			 bool follows_script);

/*
 * Whether the job's user has certainly written neither the QOS of `desc` nor
 * any class's. An option that srun or salloc took from the environment is not
 * seen.
 */
bool submit_user_gave_no_qos(const job_desc_msg_t *desc);

#endif
