/* Who loses the right to submit. */
#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/preflight/preflight.h"

bool preflight_newly_enforces(const audit_t *audit, unsigned what)
{
	return audit->cluster->conf->accounting_storage_enforce & what &
	       ~audit->present->conf->accounting_storage_enforce;
}

/* A partition, now or as proposed, with the QOS that new jobs can have. */
typedef struct {
	const cluster_t *cluster;
	const queue_t *queue;
	const slurmdb_qos_rec_t **offered; /* ended by NULL */
} place_t;

static place_t place_of(const audit_t *audit, const cluster_t *cluster,
			const queue_t *queue)
{
	slurmdb_qos_rec_t **all = audit->accounting->qos;
	place_t place = { cluster, queue, NULL };
	int count = 0;

	while (all[count])
		count++;
	place.offered = must_allocate(count + 1, sizeof(slurmdb_qos_rec_t *));
	for (count = 0; *all; all++)
		if (partition_offers(cluster, queue, (*all)->name))
			place.offered[count++] = *all;
	return place;
}

static bool may_submit(const place_t *place, const association_t *association)
{
	for (const slurmdb_qos_rec_t **qos = place->offered; *qos; qos++)
		if (cluster_grants(place->cluster, association, *qos))
			return partition_serves(place->queue, association);
	return false;
}

static void report_users(audit_t *audit, const place_t *now,
			 const place_t *then)
{
	names_t refused = { .separator = ", " }, must_name = refused;

	for (int i = 0; i < audit->associations.count; i++) {
		const association_t *one = &audit->associations.all[i];

		if (!one->user || !may_submit(now, one))
			continue;
		if (!may_submit(then, one))
			names_take(&refused, association_name(one));
		else if (partition_has_default(audit, now->cluster, now->queue,
					       one) &&
			 !partition_has_default(audit, then->cluster,
						then->queue, one))
			names_take(&must_name, association_name(one));
	}
	if (refused.text)
		audit_change(audit, "submit", now->queue->name,
			     "these users can no longer submit there: %s.",
			     refused.text);
	if (must_name.text)
		audit_change(
			audit, "submit", now->queue->name,
			"a job that names no class or QOS is refused for these users: %s.",
			must_name.text);
	free(refused.text);
	free(must_name.text);
}

static void report_qos(audit_t *audit, const place_t *now, const place_t *then)
{
	names_t lost = { 0 };

	for (const slurmdb_qos_rec_t **qos = now->offered; *qos; qos++)
		if (!sclass_config_class(then->cluster->config, (*qos)->name) &&
		    !partition_offers(then->cluster, then->queue,
				      (*qos)->name) &&
		    associations_grant_to_user(&audit->associations, *qos))
			names_add(&lost, (*qos)->name);
	if (lost.text)
		audit_change(audit, "submit", now->queue->name,
			     "a job that asks for the QOS %s is refused.",
			     lost.text);
	free(lost.text);
}

void preflight_submit_rights(audit_t *audit)
{
	if (preflight_newly_enforces(audit, COMPAT_ENFORCE_ASSOCIATIONS))
		audit_change(
			audit, "submit", "AccountingStorageEnforce",
			"users without an association can no longer submit.");
	if (preflight_newly_enforces(audit, COMPAT_ENFORCE_QOS))
		audit_change(
			audit, "submit", "AccountingStorageEnforce",
			"users can no longer ask for a QOS that their association lacks.");
	for (int i = 0; i < audit->present->queue_count; i++) {
		const queue_t *old = &audit->present->queues[i];
		const queue_t *queue = cluster_queue(audit->cluster, old->name);

		if (!queue)
			continue;

		place_t now = place_of(audit, audit->present, old);
		place_t then = place_of(audit, audit->cluster, queue);

		report_users(audit, &now, &then);
		report_qos(audit, &now, &then);
		free((void *) now.offered);
		free((void *) then.offered);
	}
}
