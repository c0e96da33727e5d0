/* What submission and the settings need of Slurm, in all of its releases. */
#include <stdlib.h>

#include "plugin/controller/compat/submit.h"

bool compat_is_reconfigure(void)
{
#if SLURM_SINCE(23, 11)
	/* The old controller sets it for the one that it executes. */
	return getenv("SLURMCTLD_RECONF") != NULL;
#else
	/* A starting controller loads its plugins before it takes requests. */
	return slurmctld_config.thread_id_rpc != 0;
#endif
}

char *compat_state_path(const char *name)
{
	const slurm_conf_t *conf = slurm_conf_lock();
	char *path = xstrdup_printf("%s/%s", conf->state_save_location, name);

	slurm_conf_unlock();
	return path;
}

char *compat_qos_name(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	char *name;

	assoc_mgr_lock(&locks);
	name = job->qos_ptr ? xstrdup(job->qos_ptr->name) : NULL;
	assoc_mgr_unlock(&locks);
	return name;
}

bool compat_updates_all_components(const job_desc_msg_t *desc,
				   const job_record_t *job)
{
	char *end = NULL;

	return job->het_job_id && desc->job_id_str &&
	       strtol(desc->job_id_str, &end, 10) == job->het_job_id && !*end;
}
