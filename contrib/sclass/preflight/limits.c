/* Which limits stop applying. */
#include <string.h>

#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/checks/qos_limits.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/preflight/preflight.h"

/* The two QOS whose limits a job has. Either may be NULL. */
typedef struct {
	const slurmdb_qos_rec_t *of_job, *of_partition;
} bounds_t;

/* Of two values for a limit, Slurm takes one and not the stricter. */
static const slurmdb_qos_rec_t *deciding(const limit_t *limit,
					 const bounds_t *bounds)
{
	bool job_first = bounds->of_job &&
			 bounds->of_job->flags & QOS_FLAG_OVER_PART_QOS;
	const slurmdb_qos_rec_t *first =
		job_first ? bounds->of_job : bounds->of_partition;

	if (limit_is_set(limit, first))
		return first;
	return job_first ? bounds->of_partition : bounds->of_job;
}

typedef struct {
	const slurmdb_qos_rec_t *source;
	bounds_t now, then;
} move_t;

static bool stops_applying(const limit_t *limit, const void *arg)
{
	const move_t *move = arg;

	return limit_restricts(limit) &&
	       deciding(limit, &move->now) == move->source &&
	       !limit_is_kept(limit, deciding(limit, &move->then));
}

static void report(audit_t *audit, const queue_t *queue, const move_t *move,
		   names_t *qos, char *limits)
{
	if (limits)
		audit_change(audit, "limit", queue->name,
			     "%s of the QOS %s does not apply to jobs with %s.",
			     limits, move->source->name, qos->text);
	free(limits);
	free(qos->text);
	*qos = (names_t){ 0 };
}

/* The limits of move->source, under each QOS that a job can have then. */
static void follow(audit_t *audit, const queue_t *queue, move_t move)
{
	names_t names = { 0 };
	char *last = NULL;

	for (slurmdb_qos_rec_t **qos = audit->accounting->qos; *qos; qos++) {
		if (!partition_offers(audit->cluster, queue, (*qos)->name))
			continue;
		move.then.of_job = *qos;

		char *limits = limits_text(move.source, audit->accounting,
					   stops_applying, &move);

		if (!limits)
			continue;
		if (last && strcmp(limits, last) != 0)
			report(audit, queue, &move, &names, last);
		else
			free(last);
		last = limits;
		names_add(&names, (*qos)->name);
	}
	report(audit, queue, &move, &names, last);
}

/* Whether the queue offers a class that the partition does not admit now. */
static bool gains_class(const audit_t *audit, const queue_t *now,
			const queue_t *queue)
{
	for (slurmdb_qos_rec_t **qos = audit->accounting->qos; *qos; qos++)
		if (queue_is_managed(queue) &&
		    partition_offers(audit->cluster, queue, (*qos)->name) &&
		    !partition_admits(now, (*qos)->name))
			return true;
	return false;
}

static void check_qos(audit_t *audit, const queue_t *now, const queue_t *queue)
{
	move_t move = {
		.now.of_partition = audit_qos(audit, now->partition->qos_char),
		.then.of_partition =
			audit_qos(audit, queue->partition->qos_char),
	};
	bool has_new_class = gains_class(audit, now, queue);

	if ((move.source = move.now.of_partition) != move.then.of_partition)
		follow(audit, queue, move);
	for (slurmdb_qos_rec_t **qos = audit->accounting->qos; *qos; qos++) {
		const char *name = (*qos)->name;
		bool stays = partition_offers(audit->cluster, queue, name);

		move.source = move.now.of_job = *qos;
		if (partition_offers(audit->present, now, name) &&
		    associations_grant_to_user(&audit->associations, *qos) &&
		    (stays ? has_new_class :
			     !sclass_config_class(audit->cluster->config,
						  name)))
			follow(audit, queue, move);
	}
}

static void check_partition(audit_t *audit, const partition_info_t *now,
			    const partition_info_t *then)
{
	if (then->max_time > now->max_time)
		audit_change(audit, "limit", now->name,
			     "its MaxTime=%s is lifted or raised.",
			     text_duration((int64_t) now->max_time * 60).text);
	if (then->max_nodes > now->max_nodes)
		audit_change(audit, "limit", now->name,
			     "its MaxNodes=%u is lifted or raised.",
			     now->max_nodes);
}

void preflight_limits(audit_t *audit)
{
	bool are_enforced = audit->present->conf->accounting_storage_enforce &
			    COMPAT_ENFORCE_LIMITS;

	if (are_enforced && !(audit->cluster->conf->accounting_storage_enforce &
			      COMPAT_ENFORCE_LIMITS)) {
		audit_advice(audit, "setting-dropped",
			     "AccountingStorageEnforce no longer has limits.");
		audit_fix(audit, FIX_IN_WORDS,
			  "Add qos to that list, and keep what it holds.");
		audit_change(
			audit, "limit", "AccountingStorageEnforce",
			"without limits, no limit of any association or QOS applies.");
	}
	for (int i = 0; i < audit->cluster->queue_count; i++) {
		const queue_t *queue = &audit->cluster->queues[i];
		const queue_t *now = cluster_queue(audit->present, queue->name);

		if (now)
			check_partition(audit, now->partition,
					queue->partition);
		if (now && are_enforced)
			check_qos(audit, now, queue);
	}
}
