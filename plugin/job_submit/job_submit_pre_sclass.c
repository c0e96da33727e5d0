/* job_submit/pre_sclass: shows the site's own plugins a class as a QOS (S7). */
#include "plugin/controller/compat/submit.h"
#include "plugin/controller/controller.h"

const char plugin_name[] = "Show priority classes to later plugins";
const char plugin_type[] = "job_submit/pre_sclass";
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
	(void) message;
	controller->show_new(desc);
	return SLURM_SUCCESS;
}

#if COMPAT_MODIFY_HAS_MESSAGE
int job_modify(job_desc_msg_t *desc, job_record_t *job, uint32_t uid,
	       char **message __attribute__((unused)))
#else
int job_modify(job_desc_msg_t *desc, job_record_t *job, uint32_t uid)
#endif
{
	controller->show_update(desc, job, uid);
	return SLURM_SUCCESS;
}
