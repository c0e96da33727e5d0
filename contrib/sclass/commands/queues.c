/* sclass queues: each queue, and who holds its GPUs. */
#include <inttypes.h>
#include <stdio.h>

#include "contrib/sclass/reports/queue_stats.h"
#include "contrib/sclass/command.h"
#include "contrib/sclass/reports/controls.h"
#include "contrib/sclass/reports/quotas.h"

#define BAR_WIDTH 8

enum {
	QUEUE,
	SHORT_KIND,
	KIND,
	DEFAULT_CLASS,
	NODE_COUNT,
	NODES,
	GPUS,
	TOP, /* for people, shared classes take the columns of base classes */
	MIDDLE,
	BOTTOM,
	USED,
	USED_BY_CLASS, /* from high down to none */
	LENT = USED_BY_CLASS + SCLASS_CLASS_COUNT,
	OTHER,
	UNAVAILABLE,
	FREE,
	SHORT_QUOTA,
	QUOTA,
	QUOTA_BY_TYPE,
	RUNNING,
	PENDING,
	WAITING,
	OLDEST_WAIT,
	QUOTAS,
	BINDING_QUOTA,
	PAUSE,
	PROMOTED = PAUSE + CONTROL_COLUMN_COUNT,
	PROTECTED,
	CONF,
	BAR,
};

static const column_t columns[] = {
	[QUEUE] = { "QUEUE", "queue", COLUMN_SHRINKS },
	[SHORT_KIND] = { "KIND", NULL, 0 },
	[KIND] = { NULL, "kind", 0 },
	[DEFAULT_CLASS] = { NULL, "default_class", 0 },
	[NODE_COUNT] = { "NODES", "node_count", COLUMN_NUMBER },
	[NODES] = { NULL, "nodes", 0 },
	[GPUS] = { "GPUS", "gpus", COLUMN_NUMBER },
	[TOP] = { "HIGH", NULL, COLUMN_NUMBER },
	[MIDDLE] = { "MED", NULL, COLUMN_NUMBER },
	[BOTTOM] = { "LOW", NULL, COLUMN_NUMBER },
	[USED] = { NULL, "used", COLUMN_NUMBER },
	[USED_BY_CLASS] = { NULL, "used_high", COLUMN_NUMBER },
	{ NULL, "used_medium", COLUMN_NUMBER },
	{ NULL, "used_low", COLUMN_NUMBER },
	{ NULL, "used_shared_medium", COLUMN_NUMBER },
	{ NULL, "used_shared_low", COLUMN_NUMBER },
	{ NULL, "used_shared_cluster", COLUMN_NUMBER },
	{ NULL, "used_none", COLUMN_NUMBER },
	[LENT] = { "LENT", "lent", COLUMN_NUMBER },
	[OTHER] = { NULL, "other", COLUMN_NUMBER },
	[UNAVAILABLE] = { NULL, "unavailable", COLUMN_NUMBER },
	[FREE] = { "FREE", "free", COLUMN_NUMBER },
	[SHORT_QUOTA] = { "QUOTA", NULL, COLUMN_NUMBER | COLUMN_SHRINKS },
	[QUOTA] = { NULL, "quota", COLUMN_NUMBER },
	[QUOTA_BY_TYPE] = { NULL, "quota_by_type", 0 },
	[RUNNING] = { NULL, "running_jobs", COLUMN_NUMBER },
	[PENDING] = { NULL, "pending_jobs", COLUMN_NUMBER },
	[WAITING] = { "WAITING", "waiting_jobs", COLUMN_NUMBER },
	[OLDEST_WAIT] = { NULL, "oldest_wait_seconds", COLUMN_NUMBER },
	[QUOTAS] = { NULL, "quotas", 0 },
	[BINDING_QUOTA] = { NULL, "binding_quota", 0 },
	[PAUSE] = CONTROL_COLUMNS("paused"),
	[PROMOTED] = { NULL, "promoted_jobs", COLUMN_NUMBER },
	[PROTECTED] = { NULL, "protected_jobs", COLUMN_NUMBER },
	[CONF] = { NULL, "sclass_conf", 0 },
	[BAR] = { "USE", NULL, 0 },
};

static const char legend[] =
	"USE: H high, M medium, L low, s shared, o other, x unavailable, . free";

static void set_bar(table_t *table, const queue_stats_t *stats)
{
	const int64_t *on = stats->on_nodes;
	int64_t parts[] = {
		on[SCLASS_HIGH],
		on[SCLASS_MEDIUM],
		on[SCLASS_LOW],
		on[SCLASS_SHARED_MEDIUM] + on[SCLASS_SHARED_LOW] +
			on[SCLASS_SHARED_CLUSTER],
		stats->gpus - stats->unavailable - stats->free,
		stats->unavailable,
		stats->free,
	};
	const char *letters = "HMLsox.";
	char bar[BAR_WIDTH + 1] = "";
	int64_t sum = 0;
	int drawn = 0;

	if (stats->gpus <= 0)
		return;
	parts[4] -= parts[0] + parts[1] + parts[2] + parts[3];
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		sum += parts[i] > 0 ? parts[i] : 0;

		int64_t end = (sum * BAR_WIDTH + stats->gpus / 2) / stats->gpus;

		while (drawn < end && drawn < BAR_WIDTH)
			bar[drawn++] = letters[i];
	}
	table_text(table, BAR, bar);
}

static void set_classes(table_t *table, const queue_t *queue,
			const queue_stats_t *stats)
{
	static const int column_of[SCLASS_CLASS_COUNT] = {
		[SCLASS_HIGH] = TOP,	      [SCLASS_MEDIUM] = MIDDLE,
		[SCLASS_LOW] = BOTTOM,	      [SCLASS_SHARED_MEDIUM] = MIDDLE,
		[SCLASS_SHARED_LOW] = BOTTOM, [SCLASS_SHARED_CLUSTER] = BOTTOM,
	};

	for (int class = 0; class < SCLASS_CLASS_COUNT; class ++) {
		int64_t used = stats->of[class].used_gpus;

		table_number(table, USED_BY_CLASS + SCLASS_HIGH - class, used);
		if (!class ||
		    !(used || (queue_is_managed(queue) &&
			       sclass_queue_lists(&queue->policy, class))))
			continue;
		table_number(table, column_of[class], used);
		if (used)
			table_colour(table, column_of[class], class);
	}
}

static void set_plain_quota(table_t *table, const sclass_quota_t *quota)
{
	table_take(table, SHORT_QUOTA, quota_amounts(quota, NULL, false));
	table_number(table, QUOTA, quota_total(quota, NULL));
	table_take(table, QUOTA_BY_TYPE, quota_amounts(quota, NULL, true));
}

static void set_quotas(table_t *table, const queue_t *queue,
		       const quota_stats_t *quotas)
{
	const quota_stats_t *binding = NULL;
	char *names = NULL;

	for (const quota_stats_t *at = quotas; at->line; at++) {
		if (!queue_is_managed(queue) ||
		    !quota_names_any(at->line, queue->name))
			continue;

		char *name = quota_name(at->line);

		text_append(&names, "%s%s", names ? "; " : "", name);
		free(name);
		if (at->binds &&
		    (!binding || at->waiting_jobs > binding->waiting_jobs))
			binding = at;
	}
	table_take(table, QUOTAS, names);
	table_take(table, BINDING_QUOTA,
		   quota_name(binding ? binding->line : NULL));
}

static const char *state_of_file(const controller_status_t *status)
{
	if (!status->is_known)
		return NULL;
	if (*status->file_error.text)
		return "bad";
	return status->file_differs ? "differs" : "in-force";
}

static const char *short_kind(sclass_kind_t kind)
{
	if (kind == SCLASS_KIND_UNMANAGED)
		return NULL;
	return kind == SCLASS_KIND_SHARED_CLUSTER ? "cluster" :
						    sclass_kind_name(kind);
}

static void add_row(table_t *table, const cluster_t *cluster,
		    const queue_t *queue, const queue_stats_t *stats,
		    const quota_stats_t *quotas)
{
	table_add_row(table);
	table_text(table, QUEUE, queue->name);
	table_text(table, SHORT_KIND, short_kind(queue->policy.kind));
	table_text(table, KIND, sclass_kind_name(queue->policy.kind));
	table_text(table, DEFAULT_CLASS,
		   sclass_class_name(queue->policy.default_class));
	table_number(table, NODE_COUNT, queue->partition->total_nodes);
	table_text(table, NODES, queue->partition->nodes);
	table_number(table, GPUS, stats->gpus);
	table_number(table, USED, stats->all.used_gpus);
	set_classes(table, queue, stats);
	table_number(table, LENT, stats->lent);
	table_number(table, OTHER, stats->other);
	table_number(table, UNAVAILABLE, stats->unavailable);
	table_number(table, FREE, stats->free);
	set_plain_quota(table, cluster_quota(cluster, queue));
	set_quotas(table, queue, quotas);
	table_number(table, RUNNING, stats->all.running_jobs);
	table_number(table, PENDING, stats->all.pending_jobs);
	table_number(table, WAITING, stats->all.waiting_jobs);
	table_seconds(table, OLDEST_WAIT, stats->all.oldest_wait);
	controls_set_pause(table, PAUSE, queue->pause);
	table_number(table, PROMOTED, stats->all.promoted_jobs);
	table_number(table, PROTECTED, stats->all.protected_jobs);
	table_text(table, CONF, state_of_file(&cluster->status));
	set_bar(table, stats);
}

/* The column QUOTA has room for a queue's own alone. */
static void print_quotas(const quota_stats_t *quotas, const char *wanted,
			 const output_t *output)
{
	for (const quota_stats_t *at = quotas; at->line; at++) {
		if (!sclass_quota_line_is_plain(at->line) &&
		    (!wanted || quota_names_any(at->line, wanted))) {
			putchar('\n');
			quotas_show(quotas, wanted, output);
			return;
		}
	}
}

static void print_marks(const job_list_t *list)
{
	int64_t promoted = 0, protected = 0;

	for (int i = 0; i < list->count; i++) {
		const job_t *job = &list->jobs[i];

		promoted += job->promotion ? job_count(job) : 0;
		protected += job->protection ? job_count(job) : 0;
	}
	if (promoted || protected)
		printf("\nOperators have promoted %" PRId64
		       " job%s and protected %" PRId64 "; see 'sclass jobs'.\n",
		       promoted, text_plural(promoted), protected);
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "partition", required_argument, NULL, 'p' },
		{ "queue", required_argument, NULL, 'p' },
		{ "all", no_argument, NULL, 'a' },
		OUTPUT_OPTIONS,
		{ 0 },
	};
	output_t output = { 0 };
	const char *wanted = NULL;
	bool all = false;
	cluster_t cluster;
	job_list_t list;
	int option;

	while ((option = command_next_option(&queues_command, argc, argv,
					     options, 0)) != -1) {
		if (option == 'p')
			wanted = optarg;
		else if (option == 'a')
			all = true;
		else
			output_option(&output, option);
	}

	cluster_load(&cluster);
	cluster_need_queues(&cluster);
	cluster_need_named_queues(&cluster, wanted);
	job_list_load(&list, &cluster, true);

	queue_stats_t *by_queue = queue_stats_take(&cluster, &list);
	quota_stats_t *quotas = quota_stats_take(&cluster, &list);
	table_t *table =
		table_create("queues", columns, COUNT_OF(columns), &output);

	for (int i = 0; i < cluster.queue_count; i++)
		if (queue_is_shown(&cluster.queues[i], all, wanted))
			add_row(table, &cluster, &cluster.queues[i],
				&by_queue[i], quotas);
	table_finish(table);

	if (output.format == FORMAT_PEOPLE && !output.no_header) {
		printf("\n%s\n", legend);
		if (cluster_hides_jobs(&cluster))
			puts("PrivateData is on: jobs that you may not see count as other.");
		print_quotas(quotas, wanted, &output);
		print_marks(&list);
	}
	controls_print_pauses(&cluster, &output);
	free(quotas);
	free(by_queue);
	job_list_destroy(&list);
	cluster_destroy(&cluster);
	return STATUS_OK;
}

const command_t queues_command = {
	.name = "queues",
	.summary = "each queue and who holds its GPUs (the default)",
	.help = "Usage: sclass [queues] [OPTION]...\n"
		"Show each queue: its GPUs in use by class, lent to shared work and free, its\n"
		"quota and its waiting jobs. A shared queue's classes are under MED and LOW.\n"
		"\n"
		"  -p, --partition QUEUES  only these queues (also --queue)\n"
		"  -a, --all               hidden queues too\n" OUTPUT_HELP "\n"
		"Examples:\n"
		"  sclass\n"
		"  sclass queues -p research --json | jq '.queues[0].free'\n",
	.run = run,
};
