/* job_submit/sclass: a job's class, or its refusal. */
#include "plugin/controller/compat/submit.h"
#include "plugin/controller/controller.h"

const char plugin_name[] = "Assign priority classes";
const char plugin_type[] = "job_submit/sclass";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static const controller_t *controller;

int init(void)
{
	controller = controller_attach();
	return controller ? SLURM_SUCCESS : SLURM_ERROR;
}

void fini(void)
{
	controller = NULL;
}

int job_submit(job_desc_msg_t *desc, uint32_t uid, char **message)
{
	(void) uid;
	return controller->check_new(desc, message);
}

#if COMPAT_MODIFY_HAS_MESSAGE
int job_modify(job_desc_msg_t *desc, job_record_t *job, uint32_t uid,
	       char **message)
{
	return controller->check_update(desc, job, uid, message);
}
#else
int job_modify(job_desc_msg_t *desc, job_record_t *job, uint32_t uid)
{
	return controller->check_update(desc, job, uid, NULL);
}
#endif
