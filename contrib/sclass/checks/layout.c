/* Findings in which partitions are queues, and which are not (Q1-Q3). */
#include <string.h>

#include "contrib/sclass/checks/partitions.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"

/* What an AllowQos lists. Each is NULL if it has none. */
typedef struct {
	char *classes; /* "urgent (high), low" */
	char *renamed; /* those of them that a Class= line names */
	char *others;
	bool has_class_name;
} listing_t;

static listing_t read_listing(const audit_t *audit, const queue_t *queue)
{
	names_t classes = { .separator = ", " }, renamed = { 0 };
	names_t others = { 0 };
	bool has_class_name = false;

	for (const char *at = queue->partition->allow_qos; at;
	     at = text_list_next(at)) {
		char *name = must(strndup(at, strcspn(at, ",")));
		sclass_class_t class =
			sclass_config_class(audit->cluster->config, name);

		if (class && class == sclass_class_from_name(name)) {
			has_class_name = true;
			names_add(&classes, name);
		} else if (class) {
			names_add(&renamed, name);
			names_take(&classes,
				   text_format("%s (%s)", name,
					       sclass_class_name(class)));
		} else if (*name) {
			names_add(&others, name);
		}
		free(name);
	}
	return (listing_t){ classes.text, renamed.text, others.text,
			    has_class_name };
}

static void report_mixed(audit_t *audit, const queue_t *queue,
			 const listing_t *listing)
{
	audit_error(
		audit, "mixed-kinds",
		"Queue %s mixes kinds of classes in AllowQos: %s. So it refuses new jobs (Q3).",
		queue->name, listing->classes);
	audit_fix(
		audit, FIX_IN_WORDS,
		"List only high,medium,low, or shared-medium,shared-low, or shared-cluster.%s",
		listing->renamed ?
			" To keep its jobs preemptible, leave the partition whole and give its QOS classes of one kind in sclass.conf: Class=low, not shared-low, for the lowest." :
			"");
}

/* Whether the proposal makes a queue of it without changing its AllowQos. */
static bool is_untouched(const audit_t *audit, const queue_t *queue)
{
	const queue_t *now =
		audit->present ? cluster_queue(audit->present, queue->name) :
				 NULL;

	return now && now->partition->allow_qos &&
	       !strcasecmp(now->partition->allow_qos,
			   queue->partition->allow_qos) &&
	       (cluster_is_stock(audit->present) || !queue_is_managed(now));
}

/* Nobody means a base queue of one class: it has nothing to order. */
static bool looks_accidental(const audit_t *audit, const queue_t *queue,
			     const listing_t *listing)
{
	unsigned classes = queue->policy.classes;
	bool has_one_class = !(classes & (classes - 1)) &&
			     queue->policy.kind == SCLASS_KIND_BASE;

	if (listing->has_class_name && !is_untouched(audit, queue))
		return false;
	return has_one_class || (listing->others && is_untouched(audit, queue));
}

static void report_accidental(audit_t *audit, const queue_t *queue,
			      const listing_t *listing)
{
	bool is_error = listing->others && is_untouched(audit, queue);

	(is_error ? audit_error : audit_advice)(
		audit, "accidental-queue",
		"Partition %s is a %s queue only because its AllowQos lists %s (Q1).%s%s%s",
		queue->name, sclass_kind_name(queue->policy.kind),
		listing->classes,
		listing->others ? " New jobs cannot use " : "",
		listing->others ? listing->others : "",
		listing->others ? " there." : "");
	audit_fix(
		audit, FIX_IN_WORDS,
		"To leave it unmanaged, replace its AllowQos by a DenyQos of the other QOS. To make it a queue, list its classes, and give each of its QOS one in sclass.conf.");
}

static void check_allowed_qos(audit_t *audit, const queue_t *queue)
{
	listing_t listing = read_listing(audit, queue);

	if (queue->policy.kind == SCLASS_KIND_MIXED) {
		report_mixed(audit, queue, &listing);
	} else if (looks_accidental(audit, queue, &listing)) {
		report_accidental(audit, queue, &listing);
	} else if (listing.others) {
		audit_advice(
			audit, "qos-without-class",
			"Queue %s allows the QOS %s, which stands for no class, so new jobs cannot use it (Q1).",
			queue->name, listing.others);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Take it out of AllowQos once its jobs are gone, or name it on a Class= line of sclass.conf.");
	}
	free(listing.classes);
	free(listing.renamed);
	free(listing.others);
}

static void check_overlap(audit_t *audit, const queue_t *unmanaged)
{
	names_t queues = { 0 };

	for (int i = 0; i < audit->cluster->queue_count; i++) {
		const queue_t *queue = &audit->cluster->queues[i];

		if (queue_is_managed(queue) &&
		    partitions_overlap(queue, unmanaged))
			names_add(&queues, queue->name);
	}
	if (!queues.text)
		return;
	audit_advice(
		audit, "unmanaged-overlap",
		"Partition %s is unmanaged and shares nodes with %s. Its jobs pass the line there, count in no quota and cannot be preempted (Q2).",
		unmanaged->name, queues.text);
	audit_fix(
		audit, FIX_IN_WORDS,
		"Give %s nodes of its own, or make it a queue with AllowQos=shared-medium,shared-low or high,medium,low.",
		unmanaged->name);
	free(queues.text);
}

void audit_layout(audit_t *audit)
{
	for (int i = 0; i < audit->cluster->queue_count; i++) {
		const queue_t *queue = &audit->cluster->queues[i];

		if (queue->policy.kind != SCLASS_KIND_UNMANAGED)
			check_allowed_qos(audit, queue);
		else if (queue->partition->state_up != PARTITION_INACTIVE)
			check_overlap(audit, queue);
	}
}
