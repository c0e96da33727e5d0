/* How full each quota is, and who waits for it (A1, A4). */
#include "contrib/sclass/reports/quotas.h"

#include <inttypes.h>

#include "contrib/sclass/slurm/gpus.h"

bool quota_names_any(const sclass_quota_line_t *line, const char *queues)
{
	for (int i = 0; i < line->queue_count; i++)
		if (text_list_has(queues, line->queues[i]))
			return true;
	return false;
}

const sclass_quota_line_t *quota_awaited_by(const cluster_t *cluster,
					    const job_t *job)
{
	const char *queues = job->info->partition;
	const sclass_quota_line_t *line = NULL;

	if (job->reason.why != SCLASS_WHY_QUOTA)
		return NULL;
	if (job->reason.quota) {
		line = sclass_config_quota_line(cluster->config,
						(int) (job->reason.quota - 1));
		/* The reason may be from before a reconfigure. */
		return line && quota_names_any(line, queues) ? line : NULL;
	}
	for (const char *at = queues; at; at = text_list_next(at)) {
		const sclass_quota_t *plain =
			cluster_quota(cluster, cluster_queue(cluster, at));

		if (plain && line)
			return NULL;
		if (plain)
			line = plain->limits[0].line;
	}
	return line;
}

static void count_running(const cluster_t *cluster, const job_t *job,
			  int64_t *used_by_id)
{
	const sclass_quota_t *quota =
		job->queue && queue_is_managed(job->queue) ?
			sclass_config_job_quota(cluster->config,
						job->queue->name,
						job->place.class) :
			NULL;

	for (int i = 0; quota && i < quota->count; i++) {
		const sclass_quota_limit_t *limit = &quota->limits[i];

		used_by_id[limit->id] +=
			limit->type ? gpus_in_gres(job->info->gres_total,
						   limit->type) :
				      job->gpus;
	}
}

quota_stats_t *quota_stats_take(const cluster_t *cluster,
				const job_list_t *list)
{
	int limit_count = sclass_config_limit_count(cluster->config);
	int64_t *used = must_allocate(limit_count + 1, sizeof(*used));
	quota_stats_t *quotas = must_allocate(limit_count + 1, sizeof(*quotas));
	const sclass_quota_line_t *line;

	for (const job_t *job = list->jobs; job < list->jobs + list->count;
	     job++) {
		if (job->phase == PHASE_RUNNING)
			count_running(cluster, job, used);
		else if ((line = quota_awaited_by(cluster, job)))
			quotas[line->index].waiting_jobs += job_count(job);
	}
	for (int i = 0; (line = sclass_config_quota_line(cluster->config, i));
	     i++) {
		quotas[i].line = line;
		quotas[i].binds = quotas[i].waiting_jobs;
		for (int j = 0; j < line->quota.count; j++) {
			const sclass_quota_limit_t *limit =
				&line->quota.limits[j];

			quotas[i].used[j] = cluster_hides_jobs(cluster) ?
						    -1 :
						    used[limit->id];
			quotas[i].binds |= used[limit->id] >= limit->gpus;
		}
	}
	free(used);
	return quotas;
}

char *quota_queues(const sclass_quota_line_t *line)
{
	char *text = NULL;

	for (int i = 0; i < line->queue_count; i++)
		text_append(&text, "%s%s", i ? "," : "", line->queues[i]);
	return text;
}

int64_t quota_total(const sclass_quota_t *quota, const int64_t *used)
{
	for (int i = 0; quota && i < quota->count; i++)
		if (!quota->limits[i].type)
			return used ? used[i] : quota->limits[i].gpus;
	return -1;
}

char *quota_amounts(const sclass_quota_t *quota, const int64_t *used,
		    bool typed_only)
{
	int64_t total = quota_total(quota, used);
	char *text = NULL;

	if (total >= 0 && !typed_only)
		text_append(&text, "%" PRId64, total);
	for (int i = 0; quota && i < quota->count; i++) {
		int64_t gpus = used ? used[i] : quota->limits[i].gpus;

		if (quota->limits[i].type && gpus >= 0)
			text_append(&text, "%s%s:%" PRId64, text ? "," : "",
				    quota->limits[i].type, gpus);
	}
	return text;
}

char *quota_name(const sclass_quota_line_t *line)
{
	if (!line)
		return NULL;

	char *queues = quota_queues(line);
	char *gpus = quota_amounts(&line->quota, NULL, false);
	char *name = text_format(
		"Queue=%s%s%s GPUs=%s", queues, line->class ? " Class=" : "",
		line->class ? sclass_class_name(line->class) : "", gpus);

	free(queues);
	free(gpus);
	return name;
}

enum {
	QUEUES,
	CLASS,
	SHORT_QUOTA,
	QUOTA,
	QUOTA_BY_TYPE,
	SHORT_USED,
	USED,
	USED_BY_TYPE,
	WAITING,
	BINDS,
};

static const column_t columns[] = {
	[QUEUES] = { "QUEUES", "queues", COLUMN_SHRINKS },
	[CLASS] = { "CLASS", "class", 0 },
	[SHORT_QUOTA] = { "QUOTA", NULL, COLUMN_NUMBER | COLUMN_SHRINKS },
	[QUOTA] = { NULL, "quota", COLUMN_NUMBER },
	[QUOTA_BY_TYPE] = { NULL, "quota_by_type", 0 },
	[SHORT_USED] = { "USED", NULL, COLUMN_NUMBER | COLUMN_SHRINKS },
	[USED] = { NULL, "used", COLUMN_NUMBER },
	[USED_BY_TYPE] = { NULL, "used_by_type", 0 },
	[WAITING] = { "WAITING", "waiting_jobs", COLUMN_NUMBER },
	[BINDS] = { "BINDS", "binds", COLUMN_BOOLEAN },
};

static void add_row(table_t *table, const quota_stats_t *stats)
{
	const sclass_quota_line_t *line = stats->line;
	const sclass_quota_t *quota = &line->quota;

	table_add_row(table);
	table_take(table, QUEUES, quota_queues(line));
	if (line->class)
		table_text(table, CLASS, sclass_class_name(line->class));
	table_colour(table, CLASS, line->class);
	table_take(table, SHORT_QUOTA, quota_amounts(quota, NULL, false));
	table_number(table, QUOTA, quota_total(quota, NULL));
	table_take(table, QUOTA_BY_TYPE, quota_amounts(quota, NULL, true));
	table_take(table, SHORT_USED, quota_amounts(quota, stats->used, false));
	table_number(table, USED, quota_total(quota, stats->used));
	table_take(table, USED_BY_TYPE,
		   quota_amounts(quota, stats->used, true));
	table_number(table, WAITING, stats->waiting_jobs);
	table_boolean(table, BINDS, stats->binds);
}

void quotas_show(const quota_stats_t *quotas, const char *queues,
		 const output_t *output)
{
	table_t *table =
		table_create("quotas", columns, COUNT_OF(columns), output);

	for (; quotas->line; quotas++)
		if (!queues || quota_names_any(quotas->line, queues))
			add_row(table, quotas);
	table_finish(table);
}
