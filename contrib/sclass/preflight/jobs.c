/* What each running and pending job becomes. */
#include <string.h>

#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/preflight/preflight.h"

typedef enum {
	HARM_NONE,
	HARM_LOST,
	HARM_NO_ASSOCIATION,
	HARM_STRANDED,
	HARM_IMMUNE,
	HARM_COUNT,
} harm_t;

static const struct {
	const char *name;
	bool is_error;
	const char *problem, *fix;
} harms[HARM_COUNT] = {
	[HARM_LOST] = {
		"job-lost", true,
		"These jobs lose their partition or a node, and slurmctld would end them",
		"Keep the partition and its nodes until the jobs have ended.",
	},
	[HARM_NO_ASSOCIATION] = {
		"no-association", true,
		"Associations will be enforced, and these jobs have none",
		"Give each user an association with 'sacctmgr add user', and let the jobs end or submit them again.",
	},
	[HARM_STRANDED] = {
		"job-stranded", false,
		"These pending jobs cannot start with the QOS that they have",
		"Leave that QOS in AllowQos until they are gone, or give each a class with 'scontrol update job JOBID QOS=CLASS'.",
	},
	[HARM_IMMUNE] = {
		"job-unpreemptible", false,
		"These running jobs can be preempted now, and no longer will be",
		"In sclass.conf, let their QOS stand for a class of their partition's kind, such as Class=low QOS=NAME in a base queue.",
	},
};

typedef struct {
	harm_t harm;
	char *text;
} outcome_t;

/* The nodes of a running job are those that it has. */
static bool loses_node(const conf_file_t *file, const job_t *job)
{
	void *hosts = job->phase == PHASE_RUNNING && job->info->nodes ?
			      slurm_hostlist_create(job->info->nodes) :
			      NULL;
	bool loses = false;

	for (char *name; hosts && (name = slurm_hostlist_shift(hosts));) {
		loses |= !conf_file_has_node(file, name);
		free(name);
	}
	slurm_hostlist_destroy(hosts);
	return loses;
}

/* The classes of this queue, and of those on its nodes, that may preempt it. */
static char *preemptors(const cluster_t *cluster, const queue_t *queue,
			sclass_class_t victim)
{
	names_t classes = { .separator = ", " };

	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		bool may = false;

		for (int i = 0; i < cluster->queue_count && !may; i++) {
			const queue_t *other = &cluster->queues[i];

			may = queue_is_managed(other) &&
			      sclass_queue_lists(&other->policy, class) &&
			      sclass_may_preempt(class, victim,
						 other == queue) &&
			      partitions_overlap(other, queue);
		}
		if (may)
			names_add(&classes, sclass_class_name(class));
	}
	return classes.text;
}

static char *describe(const cluster_t *cluster, const queue_t *queue,
		      const char *qos)
{
	sclass_class_t class = cluster_job_class(cluster, queue->name, qos);

	if (!class)
		return text_format("in %s with no class (QOS %s)", queue->name,
				   qos);
	return text_format("in %s as class %s", queue->name,
			   sclass_class_name(class));
}

static outcome_t of_running(const audit_t *audit, const job_t *job,
			    const queue_t *queue, const char *qos)
{
	const cluster_t *cluster = audit->cluster;
	uint16_t mode =
		cluster_preempt_mode(cluster, queue, audit_qos(audit, qos));
	char *place = describe(cluster, queue, qos);
	char *by = preemptors(cluster, queue,
			      cluster_job_class(cluster, queue->name, qos));
	bool runs_again = mode & PREEMPT_MODE_REQUEUE &&
			  job->info->batch_flag && job->info->requeue;
	outcome_t outcome = { HARM_NONE, NULL };

	if (by && preempt_mode_frees_gpus(mode)) {
		outcome.text = text_format(
			"running: goes on %s. It can be preempted by %s, and is then %s.",
			place, by, runs_again ? "requeued" : "ended");
	} else {
		outcome.text = text_format(
			"running: goes on %s, and cannot be preempted.", place);
		if (preflight_is_preemptible_now(audit, job->queue, qos))
			outcome.harm = HARM_IMMUNE;
	}
	free(by);
	free(place);
	return outcome;
}

/* From Slurm 24.11 a pending job can have a list of QOS. */
static outcome_t of_pending(const audit_t *audit, const job_t *job,
			    const char *list)
{
	names_t places = { .separator = ", or " };
	outcome_t outcome = { HARM_NONE, NULL };

	for (const char *name = job->info->partition; name;
	     name = text_list_next(name)) {
		const queue_t *queue = cluster_queue(audit->cluster, name);

		for (const char *at = list; at && queue;
		     at = text_list_next(at)) {
			char *qos = must(strndup(at, strcspn(at, ",")));

			if (partition_admits(queue, qos))
				names_take(&places, describe(audit->cluster,
							     queue, qos));
			free(qos);
		}
	}
	if (places.text)
		outcome.text = text_format("pending: waits %s.", places.text);
	else
		outcome = (outcome_t){
			HARM_STRANDED,
			text_format(
				"pending: cannot start, as %s does not allow the QOS %s.",
				job->info->partition, list),
		};
	free(places.text);
	return outcome;
}

static bool has_partition(const cluster_t *cluster, const job_t *job)
{
	for (const char *at = job->info->partition; at; at = text_list_next(at))
		if (cluster_queue(cluster, at))
			return true;
	return false;
}

static bool has_association(const audit_t *audit, const job_t *job)
{
	const char *user = user_name(job->info->user_id);

	/* Under PrivateData this user sees no root account, and few others. */
	if (job->info->assoc_id || !audit->associations.root)
		return true;
	for (int i = 0; i < audit->associations.count; i++)
		if (audit->associations.all[i].user &&
		    !strcasecmp(audit->associations.all[i].user, user))
			return true;
	return false;
}

static outcome_t outcome_of(const audit_t *audit, const conf_file_t *file,
			    const job_t *job)
{
	const queue_t *queue =
		cluster_queue(audit->cluster, job->info->partition);
	const char *qos = job->info->qos ? job->info->qos : "none";

	if (!has_partition(audit->cluster, job) || loses_node(file, job))
		return (outcome_t){
			HARM_LOST,
			text_format("is ended: %s, or a node of it, goes away.",
				    job->info->partition),
		};
	if (preflight_newly_enforces(audit, COMPAT_ENFORCE_ASSOCIATIONS) &&
	    !has_association(audit, job))
		return (outcome_t){
			HARM_NO_ASSOCIATION,
			text_format(
				"is held from any new start: %s has no association.",
				user_name(job->info->user_id)),
		};
	if (job->phase == PHASE_RUNNING && queue)
		return of_running(audit, job, queue, qos);
	return of_pending(audit, job, qos);
}

void preflight_jobs(audit_t *audit, const conf_file_t *file,
		    const job_list_t *jobs)
{
	names_t harmed[HARM_COUNT] = { 0 };

	for (int i = 0; i < jobs->count; i++) {
		const job_t *job = &jobs->jobs[i];

		if (job->phase == PHASE_OVER)
			continue;

		outcome_t outcome = outcome_of(audit, file, job);
		char *id = job_name_id(job);

		audit_change(audit, "job", id, "%s", outcome.text);
		names_take(&harmed[outcome.harm], id);
		free(outcome.text);
	}
	for (harm_t harm = HARM_NONE; harm < HARM_COUNT; harm++) {
		if (harm && harmed[harm].text) {
			(harms[harm].is_error ? audit_error : audit_advice)(
				audit, harms[harm].name, "%s: %s.",
				harms[harm].problem, harmed[harm].text);
			audit_fix(audit, FIX_IN_WORDS, "%s", harms[harm].fix);
		}
		free(harmed[harm].text);
	}
	if (!cluster_hides_jobs(audit->present))
		return;
	audit_advice(audit, "private-data",
		     "PrivateData may hide other users' jobs from you.");
	audit_fix(audit, FIX_IN_WORDS, "Run this as root or as SlurmUser.");
}
