/* sclass metrics: the queues in Prometheus's text format. */
#include <stddef.h>

#include "contrib/sclass/reports/queue_stats.h"
#include "contrib/sclass/command.h"
#include "contrib/sclass/output/prometheus.h"
#include "contrib/sclass/reports/health.h"
#include "contrib/sclass/reports/quotas.h"

#define DEFAULT_WINDOW 3600
#define LONGEST_WINDOW (366L * 24 * 3600)
#define OPTION_WINDOW 256

typedef struct {
	const char *name;
	const char *help;
	size_t offset; /* of an int64_t */
} field_t;

/* A class that the queue offers is there even at 0, so series do not vanish. */
static void print_of_class(const queue_t *queue, sclass_class_t class,
			   int64_t number)
{
	bool offered = queue_is_managed(queue) ?
			       sclass_queue_lists(&queue->policy, class) :
			       class == SCLASS_NO_CLASS;

	if (offered || number)
		gauge_sample(LABELS({ "queue", queue->name },
				    { "class", sclass_class_name(class) }),
			     (double) number);
}

static int64_t value_of(const void *record, const field_t *field)
{
	return *(const int64_t *) ((const char *) record + field->offset);
}

static void print_queues(const cluster_t *cluster,
			 const queue_stats_t *by_queue)
{
	static const field_t fields[] = {
		{ "gpus", "GPUs on the queue's nodes.",
		  offsetof(queue_stats_t, gpus) },
		{ "free_gpus", "Idle GPUs on nodes that take jobs.",
		  offsetof(queue_stats_t, free) },
		{ "lent_gpus", "GPUs of the queue's nodes held by shared work.",
		  offsetof(queue_stats_t, lent) },
		{ "unavailable_gpus", "Idle GPUs on nodes that take no jobs.",
		  offsetof(queue_stats_t, unavailable) },
	};

	gauge_begin("queue_info", "The kind of each queue; always 1.");
	for (int i = 0; i < cluster->queue_count; i++)
		gauge_sample(
			LABELS({ "queue", cluster->queues[i].name },
			       { "kind",
				 sclass_kind_name(
					 cluster->queues[i].policy.kind) }),
			1);
	for (const field_t *field = fields; field < fields + COUNT_OF(fields);
	     field++) {
		gauge_begin(field->name, field->help);
		for (int i = 0; i < cluster->queue_count; i++)
			gauge_sample(
				LABELS({ "queue", cluster->queues[i].name }),
				(double) value_of(&by_queue[i], field));
	}
}

static void print_plain_quotas(const cluster_t *cluster)
{
	gauge_begin("quota_gpus", "The most GPUs that the queue may hold.");
	for (int i = 0; i < cluster->queue_count; i++) {
		const queue_t *queue = &cluster->queues[i];
		const sclass_quota_t *quota = cluster_quota(cluster, queue);

		for (int j = 0; quota && j < quota->count; j++)
			gauge_sample(
				LABELS({ "queue", queue->name },
				       { "gpu_type", quota->limits[j].type }),
				quota->limits[j].gpus);
	}
}

static void print_of_quota(const sclass_quota_line_t *line, const char *type,
			   int64_t number)
{
	char *queues = quota_queues(line);
	const char *class = line->class ? sclass_class_name(line->class) : NULL;

	gauge_sample(LABELS({ "queues", queues }, { "class", class },
			    { "gpu_type", type }),
		     (double) number);
	free(queues);
}

static void print_limits(const quota_stats_t *quotas, bool used)
{
	for (const quota_stats_t *at = quotas; at->line; at++) {
		const sclass_quota_t *quota = &at->line->quota;

		for (int i = 0; i < quota->count; i++)
			print_of_quota(at->line, quota->limits[i].type,
				       used ? at->used[i] :
					      quota->limits[i].gpus);
	}
}

static void print_quotas(const quota_stats_t *quotas)
{
	gauge_begin("quota_limit_gpus",
		    "Each quota: of a queue, of several, or of a class.");
	print_limits(quotas, false);
	gauge_begin("quota_used_gpus", "GPUs that count against it.");
	print_limits(quotas, true);
	gauge_begin("quota_waiting_jobs", "Jobs that wait for it.");
	for (const quota_stats_t *at = quotas; at->line; at++)
		print_of_quota(at->line, NULL, at->waiting_jobs);
	gauge_begin("quota_binds", "1 if a job waits for it, or it is full.");
	for (const quota_stats_t *at = quotas; at->line; at++)
		print_of_quota(at->line, NULL, at->binds);
}

static const field_t job_fields[] = {
	{ "used_gpus", "GPUs held by running jobs.",
	  offsetof(class_stats_t, used_gpus) },
	{ "running_jobs", "Running jobs.",
	  offsetof(class_stats_t, running_jobs) },
	{ "pending_jobs", "Pending jobs, held and deferred ones too.",
	  offsetof(class_stats_t, pending_jobs) },
	{ "waiting_jobs",
	  "Jobs that wait only for resources, the quota or their turn.",
	  offsetof(class_stats_t, waiting_jobs) },
	{ "waiting_gpus", "GPUs that the waiting jobs ask for.",
	  offsetof(class_stats_t, waiting_gpus) },
	{ "oldest_wait_seconds", "The longest wait of a waiting job.",
	  offsetof(class_stats_t, oldest_wait) },
	{ "set_aside_jobs",
	  "Jobs that are set aside now, as Slurm did not start them.",
	  offsetof(class_stats_t, set_aside_jobs) },
	{ "times_set_aside",
	  "How often the jobs that slurmctld still has were set aside.",
	  offsetof(class_stats_t, times_set_aside) },
	{ "misjudged_jobs",
	  "Jobs that slurmctld still has, which started though called impossible.",
	  offsetof(class_stats_t, misjudged_jobs) },
	{ "promoted_jobs", "Pending jobs that an operator has promoted.",
	  offsetof(class_stats_t, promoted_jobs) },
	{ "protected_jobs", "Running jobs that an operator has protected.",
	  offsetof(class_stats_t, protected_jobs) },
	{ 0 },
};

static const field_t preemption_fields[] = {
	{ "recent_preemptions", "Runs ended by preemption within the window.",
	  offsetof(class_stats_t, preempted_runs) },
	{ "recent_preempted_gpu_seconds",
	  "GPU-seconds that those runs had used.",
	  offsetof(class_stats_t, preempted_gpu_seconds) },
	{ 0 },
};

static void print_classes(const cluster_t *cluster,
			  const queue_stats_t *by_queue, const field_t *fields)
{
	for (const field_t *field = fields; field->name; field++) {
		gauge_begin(field->name, field->help);
		for (int i = 0; i < cluster->queue_count; i++)
			for (int class = SCLASS_HIGH; class >= 0; class --)
				print_of_class(&cluster->queues[i], class,
					       value_of(&by_queue[i].of[class],
							field));
	}
}

static status_t run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "window", required_argument, NULL, OPTION_WINDOW },
		{ 0 },
	};
	long window = DEFAULT_WINDOW;
	cluster_t cluster;
	job_list_t list;

	while (command_next_option(&metrics_command, argc, argv, options, 0) !=
	       -1) {
		char *end;

		window = strtol(optarg, &end, 10);
		if (end == optarg || *end || window < 0 ||
		    window > LONGEST_WINDOW)
			return command_fail(
				STATUS_USAGE,
				"--window takes 0 to %ld seconds, not '%s'",
				LONGEST_WINDOW, optarg);
	}

	/* Everything is asked first, so a failure prints no half of a page. */
	cluster_load(&cluster);
	cluster_need_queues(&cluster);
	job_list_load(&list, &cluster, true);

	queue_stats_t *by_queue = queue_stats_take(&cluster, &list);
	quota_stats_t *quotas = quota_stats_take(&cluster, &list);
	bool has_runs =
		window && queue_stats_add_preemptions(&cluster, by_queue,
						      time(NULL) - window);

	print_queues(&cluster, by_queue);
	print_plain_quotas(&cluster);
	print_quotas(quotas);
	print_classes(&cluster, by_queue, job_fields);
	health_print(&cluster);
	if (window)
		gauge_print(
			"slurmdbd_up",
			"1 if slurmdbd answered; if not, the preemptions are left out.",
			has_runs);
	if (has_runs)
		print_classes(&cluster, by_queue, preemption_fields);
	free(quotas);
	free(by_queue);
	job_list_destroy(&list);
	cluster_destroy(&cluster);
	return STATUS_OK;
}

const command_t metrics_command = {
	.name = "metrics",
	.summary = "GPUs, waiting jobs, preemptions and health for Prometheus",
	.help = "Usage: sclass metrics [--window SECONDS]\n"
		"Print GPUs, waiting jobs and preemptions by queue and class, the quotas, and\n"
		"sclass's own health, as Prometheus text. It goes on while slurmdbd is down.\n"
		"\n"
		"      --window SECONDS    count preemptions this far back (3600); with 0 they\n"
		"                          are left out, and slurmdbd is not asked\n"
		"  -h, --help              show this text\n"
		"\n"
		"Example, for node_exporter's textfile collector:\n"
		"  sclass metrics >sclass.tmp && mv sclass.tmp sclass.prom\n",
	.run = run,
};
