/* The site's own submit plugins: what they see of a class, and set (S7). */
#ifndef CONTROLLER_SUBMIT_SITE_H
#define CONTROLLER_SUBMIT_SITE_H

#include "plugin/controller/compat/compat.h"
#include "sclass/request.h"

/* Whose word the QOS of a new job is. */
typedef enum {
	SITE_QOS_UNCHANGED, /* the user's, if it has one */
	SITE_QOS_DEFAULT, /* a plugin gave it to a job that had none */
	SITE_QOS_REPLACED, /* a plugin saw what was asked for, and changed it */
} site_qos_t;

/* Before those plugins: put the QOS that `request` asks for into `desc`. */
void site_show(job_desc_msg_t *desc, const sclass_request_t *request,
	       const sclass_target_t *target);

/* After them, in the same thread: undo that, if they have let it stand. */
site_qos_t site_take_back(job_desc_msg_t *desc, bool is_later_component);

/* The request that stands, of one that was read after site_take_back(). */
sclass_request_t site_amend(sclass_request_t request, site_qos_t qos,
			    const sclass_target_t *target);

#endif
