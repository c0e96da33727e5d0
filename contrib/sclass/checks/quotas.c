/* Each quota and patience of sclass.conf, and what is wrong with it. */
#include <string.h>

#include "contrib/sclass/checks/audit.h"
#include "contrib/sclass/output/names.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/gpus.h"

static char *queues_of(const sclass_quota_line_t *line)
{
	names_t queues = { 0 };

	for (int i = 0; i < line->queue_count; i++)
		names_add(&queues, line->queues[i]);
	return queues.text;
}

/* As it is written. Free it. */
static char *line_text(const sclass_quota_line_t *line)
{
	char *queues = queues_of(line);
	char *text = text_format("Queue=%s", queues);

	if (line->class)
		text_append(&text, " Class=%s", sclass_class_name(line->class));
	for (int i = 0; i < line->quota.count; i++) {
		const sclass_quota_limit_t *limit = &line->quota.limits[i];

		text_append(&text, "%s%s%s%u",
			    i ? "," : " GPUs=", limit->type ? limit->type : "",
			    limit->type ? ":" : "", limit->gpus);
	}
	free(queues);
	return text;
}

static bool has_gpu_type(const audit_t *audit, const queue_t *queue,
			 const char *type)
{
	const int32_t *ranges = queue ? queue->partition->node_inx : NULL;

	for (int node = -1; (node = node_ranges_next(&ranges, node)) >= 0;)
		if ((uint32_t) node < audit->nodes->record_count &&
		    gpus_in_gres(audit->nodes->node_array[node].gres, type))
			return true;
	return false;
}

static void check_type(audit_t *audit, const sclass_quota_line_t *line,
		       const char *text, const char *type)
{
	for (int i = 0; i < line->queue_count; i++)
		if (has_gpu_type(audit,
				 cluster_queue(audit->cluster, line->queues[i]),
				 type))
			return;

	char *queues = queues_of(line);

	audit_error(
		audit, "quota-gpu-type",
		"'%s' limits GPUs of the type %s, and no node of %s has any (A1).",
		text, type, queues);
	audit_fix(
		audit, FIX_IN_WORDS,
		"Use a type that 'sinfo -p %s -o %%G' shows, or a bare number for GPUs of all types.",
		queues);
	free(queues);
}

static bool offers(const audit_t *audit, const char *name, sclass_class_t class)
{
	const queue_t *queue = cluster_queue(audit->cluster, name);

	return queue && queue_is_managed(queue) &&
	       (!class || sclass_queue_lists(&queue->policy, class));
}

/* Returns whether the line applies to any job. */
static bool check_class(audit_t *audit, const sclass_quota_line_t *line,
			const char *text)
{
	bool has_queue = false;

	for (int i = 0; i < line->queue_count; i++) {
		if (offers(audit, line->queues[i], line->class))
			return true;
		has_queue |= offers(audit, line->queues[i], SCLASS_NO_CLASS);
	}
	if (!has_queue)
		return false;
	audit_error(audit, "quota-unused",
		    "'%s' is for a class that none of its queues offers (A4).",
		    text);
	audit_fix(audit, FIX_IN_WORDS,
		  "Correct the class, or list it in the AllowQos.");
	return false;
}

/* Whether `other` counts all that `limit` does, and allows no more. */
static bool outweighs(const sclass_quota_limit_t *other,
		      const sclass_quota_limit_t *limit)
{
	for (int i = 0; i < limit->line->queue_count; i++)
		if (!sclass_quota_line_covers(other->line,
					      limit->line->queues[i],
					      limit->line->class))
			return false;
	return other->line != limit->line && other->gpus <= limit->gpus &&
	       (!other->type ||
		(limit->type && !strcasecmp(other->type, limit->type)));
}

/* The line that is always full before this one, or NULL. */
static const sclass_quota_line_t *binds_first(const audit_t *audit,
					      const sclass_quota_line_t *line)
{
	const sclass_quota_t *all = sclass_config_job_quota(
		audit->cluster->config, line->queues[0], line->class);
	const sclass_quota_line_t *found = NULL;

	for (int i = 0; all && i < line->quota.count; i++) {
		found = NULL;
		for (int j = 0; j < all->count && !found; j++)
			if (outweighs(&all->limits[j], &line->quota.limits[i]))
				found = all->limits[j].line;
		if (!found)
			break;
	}
	return found;
}

static void check_line(audit_t *audit, const sclass_quota_line_t *line)
{
	const sclass_quota_line_t *stricter = binds_first(audit, line);
	char *text = line_text(line);
	char *other = stricter ? line_text(stricter) : NULL;
	bool applies = check_class(audit, line, text);

	audit_setting(
		audit, "quota", "%s: a quota for %s jobs of %s%s%s%s.", text,
		line->class ? sclass_class_name(line->class) : "all",
		line->queue_count > 1 ? "these queues together" : "this queue",
		other ? "; '" : "", other ? other : "",
		other ? "' binds first" : "");
	for (int i = 0; applies && audit->nodes && i < line->quota.count; i++)
		if (line->quota.limits[i].type)
			check_type(audit, line, text,
				   line->quota.limits[i].type);
	free(other);
	free(text);
}

static bool any_queue_offers(const audit_t *audit, sclass_class_t class)
{
	for (int i = 0; i < audit->cluster->queue_count; i++)
		if (offers(audit, audit->cluster->queues[i].name, class))
			return true;
	return false;
}

/* `queue` is NULL for the line that holds where no queue has its own. */
static void check_patience(audit_t *audit, const char *queue,
			   sclass_class_t class)
{
	const sclass_config_t *config = audit->cluster->config;
	uint32_t seconds = sclass_config_patience(config, queue, class);

	if (seconds ==
	    (queue ? sclass_config_patience(config, NULL, class) : 0))
		return;

	char *text =
		text_format("%s%s%sClass=%s Patience=%u", queue ? "Queue=" : "",
			    queue ? queue : "", queue ? " " : "",
			    sclass_class_name(class), seconds);

	audit_setting(
		audit, "patience",
		"%s: such a job waits up to %s for room before it preempts.",
		text, text_duration(seconds).text);
	if (class == SCLASS_SHARED_CLUSTER ||
	    !(queue ? offers(audit, queue, class) :
		      any_queue_offers(audit, class))) {
		audit_advice(
			audit, "patience-unused",
			"'%s' has no effect: no job of that class preempts there (P6).",
			text);
		audit_fix(audit, FIX_IN_WORDS,
			  "Correct the line, or take it out.");
	}
	free(text);
}

void audit_quotas(audit_t *audit)
{
	const sclass_config_t *config = audit->cluster->config;
	const sclass_quota_line_t *line;
	const char *name;

	for (int i = 0; (line = sclass_config_quota_line(config, i)); i++)
		check_line(audit, line);
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		check_patience(audit, NULL, class);
	for (int i = 0; (name = sclass_config_queue(config, i)); i++) {
		const queue_t *queue = cluster_queue(audit->cluster, name);

		if (queue && queue->policy.kind != SCLASS_KIND_UNMANAGED) {
			for (sclass_class_t class = SCLASS_HIGH; class;
			     class --)
				check_patience(audit, name, class);
			continue;
		}
		audit_error(
			audit, "quota-unused",
			"sclass.conf has a line for %s, which is no partition with classes (A1).",
			name);
		audit_fix(
			audit, FIX_IN_WORDS,
			"Correct the name, or give the partition an AllowQos.");
	}
}
