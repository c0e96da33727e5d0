/* The cluster's settings and queues. */
#include "contrib/sclass/slurm/cluster.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/output/text.h"

static void read_config_beside(cluster_t *cluster, const char *slurm_conf)
{
	char *copy = must(strdup(slurm_conf));

	cluster->folder = must(strdup(dirname(copy)));
	free(copy);

	char *path = text_format("%s/sclass.conf", cluster->folder);
	sclass_error_t error;

	cluster->config = sclass_config_read(path, &error);
	if (!cluster->config) {
		cluster->config_error = error;
		cluster->config = must(sclass_config_read(NULL, &error));
	}
	free(path);
}

static void read_config(cluster_t *cluster)
{
	const char *slurm_conf = getenv("SLURM_CONF");

	/* A configless slurmd points jobs at its cache, without sclass.conf. */
	if (cluster->conf &&
	    (!slurm_conf || strstr(slurm_conf, "/conf-cache/")))
		slurm_conf = cluster->conf->slurm_conf;
	read_config_beside(cluster,
			   slurm_conf ? slurm_conf : "/etc/slurm/slurm.conf");
}

static void read_queues(cluster_t *cluster, partition_info_msg_t *partitions)
{
	cluster->partitions = partitions;
	if (!cluster->partitions)
		return;
	cluster->queue_count = (int) cluster->partitions->record_count;
	cluster->queues = must_allocate(cluster->queue_count, sizeof(queue_t));
	for (int i = 0; i < cluster->queue_count; i++) {
		const partition_info_t *partition =
			&cluster->partitions->partition_array[i];

		cluster->queues[i] = (queue_t){
			.name = partition->name,
			.partition = partition,
			.policy = sclass_queue_from_allow_qos(
				cluster->config, partition->allow_qos),
		};
		if (queue_is_managed(&cluster->queues[i]))
			cluster->queues[i].pause = sclass_controls_pause(
				&cluster->status.controls, partition->name);
	}
}

void cluster_load_offline(cluster_t *cluster)
{
	*cluster = (cluster_t){ 0 };
	read_config(cluster);
}

void cluster_load_proposed(cluster_t *cluster, const char *slurm_conf,
			   slurm_conf_t *conf, partition_info_msg_t *partitions)
{
	*cluster = (cluster_t){ .conf = conf };
	read_config_beside(cluster, slurm_conf);
	read_queues(cluster, partitions);
}

static bool ask_controller(cluster_t *cluster)
{
	*cluster = (cluster_t){ .conf = api_try_conf() };
	if (cluster->conf && strstr(cluster->conf->select_type, "sclass"))
		status_load(&cluster->status);
	return cluster->conf;
}

bool cluster_try_load(cluster_t *cluster)
{
	bool is_up = ask_controller(cluster);
	int error = errno;

	read_config(cluster);
	if (is_up)
		read_queues(cluster, api_partitions());
	errno = error;
	return is_up;
}

void cluster_warn_unless_in_force(const cluster_t *cluster)
{
	if (!cluster->status.is_known || *cluster->config_error.text)
		return;

	char *file = must(sclass_config_format(cluster->config));
	char *in_force = must(sclass_config_format(cluster->status.config));

	if (strcmp(file, in_force) != 0)
		command_fail(
			STATUS_OK,
			"warning: this is about %s/sclass.conf, which differs from the settings in force; 'sclass quotas' shows those",
			cluster->folder);
	free(file);
	free(in_force);
}

static void warn_of_file(const cluster_t *cluster)
{
	const controller_status_t *status = &cluster->status;

	if (*cluster->config_error.text)
		command_fail(
			STATUS_OK,
			"warning: showing default classes and no quotas: %s",
			cluster->config_error.text);
	else if (*status->file_error.text)
		command_fail(
			STATUS_OK,
			"warning: showing the settings in force; sclass.conf differs, and is bad: %s",
			status->file_error.text);
	else if (status->file_differs)
		command_fail(
			STATUS_OK,
			"warning: showing the settings in force; sclass.conf differs, and takes effect at 'scontrol reconfigure'");
}

void cluster_load(cluster_t *cluster)
{
	if (!ask_controller(cluster))
		api_fail("slurmctld", errno);
	if (cluster->status.is_known)
		cluster->config = cluster->status.config;
	else
		read_config(cluster);
	read_queues(cluster, api_partitions());
	warn_of_file(cluster);
}

void cluster_destroy(cluster_t *cluster)
{
	free(cluster->queues);
	free(cluster->folder);
	if (cluster->config != cluster->status.config)
		sclass_config_destroy(cluster->config);
	status_destroy(&cluster->status);
	slurm_free_partition_info_msg(cluster->partitions);
	compat_free_conf(cluster->conf);
}

bool cluster_has_classes(const cluster_t *cluster)
{
	for (int i = 0; i < cluster->queue_count; i++)
		if (cluster->queues[i].policy.kind != SCLASS_KIND_UNMANAGED)
			return true;
	return false;
}

void cluster_need_queues(const cluster_t *cluster)
{
	if (!cluster->partitions)
		command_exit(
			STATUS_FAILED,
			"PrivateData hides this cluster's queues from you");
}

void cluster_need_named_queues(const cluster_t *cluster, const char *list)
{
	for (const char *at = list; at && cluster->partitions;
	     at = text_list_next(at))
		if (!cluster_queue(cluster, at))
			command_exit(
				STATUS_NOT_FOUND,
				"no queue '%.*s'; 'sclass queues' lists them",
				(int) strcspn(at, ","), at);
}

const queue_t *cluster_queue(const cluster_t *cluster, const char *list)
{
	size_t length = list ? strcspn(list, ",") : 0;

	for (int i = 0; length && i < cluster->queue_count; i++) {
		const queue_t *queue = &cluster->queues[i];

		if (!strncmp(queue->name, list, length) && !queue->name[length])
			return queue;
	}
	return NULL;
}

sclass_class_t cluster_job_class(const cluster_t *cluster, const char *queues,
				 const char *qos)
{
	const queue_t *queue = cluster_queue(cluster, queues);
	sclass_class_t class = qos ? sclass_config_class(cluster->config, qos) :
				     SCLASS_NO_CLASS;

	return queue ? sclass_queue_job_class(&queue->policy, class) : class;
}

const sclass_quota_t *cluster_quota(const cluster_t *cluster,
				    const queue_t *queue)
{
	if (!queue || !queue_is_managed(queue))
		return NULL;
	return sclass_config_quota(cluster->config, queue->name);
}

bool cluster_hides_jobs(const cluster_t *cluster)
{
	return cluster->conf->private_data & PRIVATE_DATA_JOBS &&
	       !cluster->status.is_operator && getuid() &&
	       getuid() != cluster->conf->slurm_user_id;
}

bool queue_is_managed(const queue_t *queue)
{
	return queue->policy.default_class != SCLASS_NO_CLASS;
}

bool queue_is_shown(const queue_t *queue, bool all, const char *wanted)
{
	if (wanted)
		return text_list_has(wanted, queue->name);
	return all || !(queue->partition->flags & PART_FLAG_HIDDEN);
}

uint16_t cluster_preempt_mode(const cluster_t *cluster, const queue_t *queue,
			      const slurmdb_qos_rec_t *qos)
{
	const uint16_t modes = PREEMPT_MODE_SUSPEND | PREEMPT_MODE_REQUEUE |
			       PREEMPT_MODE_CANCEL;

	if (qos && qos->preempt_mode != NO_VAL16 &&
	    qos->preempt_mode & (modes | PREEMPT_MODE_COND_OFF))
		return qos->preempt_mode & modes;
	if (queue && queue->partition->preempt_mode != NO_VAL16)
		return queue->partition->preempt_mode & modes;
	return cluster->conf->preempt_mode & modes;
}

uint32_t queue_grace_time(const queue_t *queue, const slurmdb_qos_rec_t *qos)
{
	if (qos && qos->grace_time && qos->grace_time < NO_VAL)
		return qos->grace_time;
	return queue ? queue->partition->grace_time : 0;
}

bool preempt_mode_frees_gpus(uint16_t mode)
{
	return mode & (PREEMPT_MODE_REQUEUE | PREEMPT_MODE_CANCEL);
}

bool node_ranges_overlap(const int32_t *a, const int32_t *b)
{
	while (a && b && *a >= 0 && *b >= 0) {
		if (a[1] < b[0])
			a += 2;
		else if (b[1] < a[0])
			b += 2;
		else
			return true;
	}
	return false;
}

int node_ranges_next(const int32_t **ranges, int node)
{
	if (!*ranges || **ranges < 0)
		return -1;
	if (node < 0)
		return **ranges;
	if (node < (*ranges)[1])
		return node + 1;
	*ranges += 2;
	return **ranges;
}
