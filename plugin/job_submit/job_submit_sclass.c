/* The entry points of job_submit/sclass. */
#include "plugin/controller/compat_submit.h"
#include "plugin/controller/controller.h"
#include "plugin/controller/submit.h"

const char plugin_name[] = "sclass job submit plugin";
const char plugin_type[] = "job_submit/sclass";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void)
{
	return controller_attach();
}

int fini(void)
{
	controller_detach();
	return SLURM_SUCCESS;
}

int job_submit(job_desc_msg_t *desc, uint32_t uid, char **message)
{
	(void) uid;
	return submit_check_new(desc, message);
}

#if COMPAT_MODIFY_HAS_MESSAGE
int job_modify(job_desc_msg_t *desc, job_record_t *job, uint32_t uid,
	       char **message)
{
	return submit_check_update(desc, job, uid, message);
}
#else
int job_modify(job_desc_msg_t *desc, job_record_t *job, uint32_t uid)
{
	return submit_check_update(desc, job, uid, NULL);
}
#endif
