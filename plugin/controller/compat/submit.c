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

#if SLURM_SINCE(24, 11)
static int add_qos_name(void *item, void *arg)
{
	const slurmdb_qos_rec_t *qos = item;
	char **names = arg;

	xstrfmtcat(*names, "%s%s", *names ? "," : "", qos->name);
	return 0;
}

char *compat_qos_list(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	char *names = NULL;

	assoc_mgr_lock(&locks);
	if (job->qos_list)
		list_for_each(job->qos_list, add_qos_name, &names);
	assoc_mgr_unlock(&locks);
	return names;
}

static int has_other_name(void *item, void *name)
{
	return xstrcasecmp(((const slurmdb_qos_rec_t *) item)->name, name) != 0;
}

/*
 * Slurm ignores an update to the QOS that the job was last tried with, and so
 * keeps the list. Its schedulers point a pending job at each member in turn,
 * so pointing it at another does no harm if the update is refused.
 */
void compat_prepare_single_qos(job_record_t *job, const char *qos)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	slurmdb_qos_rec_t *other = NULL;

	assoc_mgr_lock(&locks);
	if (job->qos_list)
		other = list_find_first(job->qos_list, has_other_name,
					(char *) qos);
	if (other)
		job->qos_ptr = other;
	assoc_mgr_unlock(&locks);
}
#else
char *compat_qos_list(const job_record_t *job)
{
	(void) job;
	return NULL;
}

void compat_prepare_single_qos(job_record_t *job, const char *qos)
{
	(void) job;
	(void) qos;
}
#endif

#if SLURM_SINCE(23, 2)
static int is_explicit_gpu(void *item, void *unused)
{
	const gres_state_t *gres = item;

	(void) unused;
	return compat_gres_is_explicit(gres) &&
	       !xstrcmp(gres->gres_name, "gpu");
}

bool compat_has_explicit_gpus(bitstr_t *nodes)
{
	const node_record_t *node;

	for (int i = 0; nodes && (node = next_node_bitmap(nodes, &i)); i++) {
		if (node->gres_list &&
		    list_find_first(node->gres_list, is_explicit_gpu, NULL))
			return true;
	}
	return false;
}
#else
bool compat_has_explicit_gpus(bitstr_t *nodes)
{
	(void) nodes;
	return false;
}
#endif

bool compat_updates_all_components(const job_desc_msg_t *desc,
				   const job_record_t *job)
{
	char *end = NULL;

	return job->het_job_id && desc->job_id_str &&
	       strtol(desc->job_id_str, &end, 10) == job->het_job_id && !*end;
}
