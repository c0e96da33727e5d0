/* Running the commands that README.md lists. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sched/script.h"

#define MAX_WORDS 32

typedef struct {
	cluster_t *cluster;
	bool is_lenient;
	int count;
	char *words[MAX_WORDS];
	bool is_used[MAX_WORDS];
} command_t;

static const char *word(command_t *command, int index)
{
	if (index >= command->count) {
		fault(command->cluster, "a word is missing");
		return "";
	}
	command->is_used[index] = true;
	return command->words[index];
}

/* What follows "key=", "" for the key alone, or else NULL. */
static const char *option(command_t *command, const char *key)
{
	size_t length = strlen(key);

	for (int i = 1; i < command->count; i++) {
		const char *text = command->words[i];

		if (!strncmp(text, key, length) && strchr("=", text[length]))
			return word(command, i) + length +
			       (text[length] == '=');
	}
	return NULL;
}

static int number_in(command_t *command, const char *text, int least, int most)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (!*text || *end || value < least || value > most) {
		fault(command->cluster, "'%s' is not from %d to %d", text,
		      least, most);
		return least;
	}
	return (int) value;
}

static int64_t number(command_t *command, const char *key, int64_t otherwise)
{
	const char *text = option(command, key);

	return text ? number_in(command, text, 0, INT16_MAX) : otherwise;
}

/* A node is a letter, from a on. */
static mask_t nodes_in(command_t *command, const char *text)
{
	mask_t nodes = 0;

	if (!text)
		return BIT(command->cluster->node_count) - 1;
	for (; *text; text++) {
		if (*text >= 'a' && *text < 'a' + command->cluster->node_count)
			nodes |= BIT(*text - 'a');
		else
			fault(command->cluster, "there is no node %c", *text);
	}
	return nodes;
}

static sclass_class_t class_in(command_t *command, int index)
{
	sclass_class_t class = sclass_class_from_name(word(command, index));

	if (!class)
		fault(command->cluster, "there is no such class");
	return class;
}

/* The first queue if none is named. */
static mask_t queues_in(command_t *command, const char *text)
{
	const cluster_t *cluster = command->cluster;
	mask_t queues = !text;

	for (size_t length; text && *text;
	     text += length + (text[length] == ',')) {
		int queue = 0;

		length = strcspn(text, ",");
		while (queue < cluster->queue_count &&
		       (strlen(cluster->queues[queue].name) != length ||
			strncmp(cluster->queues[queue].name, text, length) !=
				0))
			queue++;
		queues |= BIT(queue);
	}
	if (!queues || queues >> cluster->queue_count)
		fault(command->cluster, "there is no such queue");
	return queues;
}

static job_t *job_named(command_t *command, const char *name)
{
	const cluster_t *cluster = command->cluster;

	for (int i = cluster->all.count - 1; i >= 0; i--)
		if (!strcmp(cluster->all.items[i]->name, name))
			return cluster->all.items[i];
	if (!command->is_lenient)
		fault(command->cluster, "there is no job %s", name);
	return NULL;
}

static job_t *job_in_state(command_t *command, state_t state)
{
	job_t *job = job_named(command, word(command, 1));

	if (job && job->state != state && !command->is_lenient)
		fault(command->cluster, "%s is in the wrong state", job->name);
	return job && job->state == state ? job : NULL;
}

static void add_nodes(command_t *command)
{
	cluster_t *cluster = command->cluster;

	for (int i = 1; i < command->count && cluster->node_count < MAX_NODES;
	     i++) {
		cluster->up |= BIT(cluster->node_count);
		cluster->gpus[cluster->node_count++] =
			number_in(command, word(command, i), 0, 64);
	}
}

__attribute__((format(printf, 2, 3))) static void
add_setting(cluster_t *cluster, const char *format, ...)
{
	size_t length = strlen(cluster->settings);
	va_list arguments;

	va_start(arguments, format);
	(void) vsnprintf(cluster->settings + length,
			 sizeof(cluster->settings) - length, format, arguments);
	va_end(arguments);
}

static void configure(command_t *command)
{
	for (int i = 1; i < command->count; i++)
		add_setting(command->cluster, "%s ", word(command, i));
	add_setting(command->cluster, "\n");
}

static void add_queue(command_t *command)
{
	cluster_t *cluster = command->cluster;
	queue_t queue = { .nodes = nodes_in(command, option(command, "on")) };

	(void) snprintf(queue.name, sizeof(queue.name), "%s", word(command, 1));
	if (option(command, "quota"))
		add_setting(cluster, "Queue=%s GPUs=%s\n", queue.name,
			    option(command, "quota"));
	if (cluster->queue_count < MAX_QUEUES)
		cluster->queues[cluster->queue_count++] = queue;
}

static void set(command_t *command)
{
	cluster_t *cluster = command->cluster;

	cluster->requeue_delay =
		number(command, "delay", cluster->requeue_delay);
	cluster->licenses =
		(int) number(command, "licenses", cluster->licenses);
	cluster->epilog = number(command, "epilog", cluster->epilog);
	cluster->budget =
		1000 * number(command, "budget", cluster->budget / 1000);
}

static void set_grace(command_t *command)
{
	command->cluster->graces[class_in(command, 1)] =
		number_in(command, word(command, 2), 0, INT16_MAX);
}

static int user_in(command_t *command, const char *text)
{
	return text ? number_in(command, text, 0, MAX_USERS - 1) : 0;
}

static void set_limit(command_t *command)
{
	command->cluster->limits[user_in(command, option(command, "user"))] =
		(int) number(command, "gpus", 0);
}

static void submit(command_t *command)
{
	job_t job = {
		.class = class_in(command, 2),
		.gpus = number_in(command, word(command, 3), 1, 64),
		.node_count = (int) number(command, "nodes", 1),
		.queues = queues_in(command, option(command, "in")),
		.allowed = nodes_in(command, option(command, "on")),
		.user = user_in(command, option(command, "user")),
		.licenses = (int) number(command, "licenses", 0),
		.reports = option(command, "reports"),
		.seconds = number(command, "for", NEVER),
		.saves_in = number(command, "saves", NEVER),
		.latest_start = number(command, "within", NEVER),
		.is_held = option(command, "held"),
		.is_exclusive = option(command, "exclusive"),
		.is_jinxed = option(command, "jinxed"),
		.is_shunned = option(command, "shunned"),
	};

	if (job.latest_start != NEVER)
		job.latest_start += command->cluster->now;
	(void) snprintf(job.name, sizeof(job.name), "%s", word(command, 1));
	if (!job.node_count)
		fault(command->cluster, "a job needs a node");
	if (!*command->cluster->fault)
		cluster_submit(command->cluster, &job);
}

static void end(command_t *command)
{
	job_t *job = job_named(command, word(command, 1));

	if (job && job->state != ENDED)
		cluster_end(command->cluster, job, SCLASS_END_OWN, false);
}

static void requeue(command_t *command)
{
	cluster_t *cluster = command->cluster;
	job_t *job = job_in_state(command, RUNNING);

	if (!job)
		return;
	cluster_end(cluster, job, SCLASS_END_OWN, true);
	if (!cluster->requeue_delay)
		job->arrival = cluster->stamp;
}

/* O2: each of these sends the job to the back. */
static void update(command_t *command)
{
	cluster_t *cluster = command->cluster;
	job_t *job = job_in_state(command, PENDING);
	int gpus = (int) number(command, "gpus", 0);
	bool is_held = !strcmp(command->words[0], "hold");

	if (!job || (gpus ? gpus == job->gpus : is_held == job->is_held))
		return;
	if (gpus)
		job->gpus = gpus;
	else
		job->is_held = is_held;
	job->arrival = job->begins_at > cluster->now ? 0 : ++cluster->stamp;
	cluster_tell_pending(cluster, job,
			     gpus ? SCLASS_CHANGED_REQUEST : SCLASS_UNCHANGED);
}

static void set_paused(command_t *command)
{
	FOR_EACH_BIT (queue, queues_in(command, word(command, 1)) &
				     (BIT(command->cluster->queue_count) - 1)) {
		command->cluster->queues[queue].is_paused =
			!strcmp(command->words[0], "pause");
		cluster_tell_queue(command->cluster, queue);
	}
}

static void promote(command_t *command)
{
	job_t *job = job_in_state(command, PENDING);

	if (!job)
		return;
	job->promoted_at = ++command->cluster->stamp;
	cluster_tell_pending(command->cluster, job, SCLASS_UNCHANGED);
}

static void set_protected(command_t *command)
{
	job_t *job = job_in_state(command, RUNNING);

	if (!job)
		return;
	job->is_protected = !strcmp(command->words[0], "protect");
	cluster_tell_running(command->cluster, job);
}

static void save(command_t *command)
{
	cluster_t *cluster = command->cluster;
	job_t *job = job_in_state(command, RUNNING);

	if (!job)
		return;
	job->saved_at = cluster->now;
	job->reports = true;
	sclass_sched_job_saved(cluster->sched, ++cluster->stamp, job->id,
			       job->saved_at);
}

static void set_node_state(command_t *command)
{
	cluster_t *cluster = command->cluster;
	mask_t nodes = nodes_in(command, word(command, 1));
	bool is_up = !strcmp(command->words[0], "up");

	cluster->up = is_up ? cluster->up | nodes : cluster->up & ~nodes;
	cluster->has_lost_node |= !is_up;
	cluster_tell_nodes(cluster);
	FOR_EACH_JOB (job, cluster)
		job->left_nodes &= cluster->up;
	FOR_EACH_JOB (job, cluster)
		if (job->nodes & ~cluster->up)
			cluster_end(cluster, job, SCLASS_END_FORCED, true);
}

static void restart(command_t *command)
{
	cluster_restart(command->cluster);
}

static void wait_seconds(command_t *command)
{
	int seconds = number_in(command, word(command, 1), 1, INT16_MAX);

	for (int i = 0; i < seconds; i++) {
		if (i)
			cluster_settle(command->cluster);
		cluster_tick(command->cluster);
	}
}

static const char *state_name(const job_t *job)
{
	if (job->state == PENDING)
		return sclass_why_name(job->reason.why);
	if (job->state == ENDED)
		return "ended";
	return job->grace_ends_at ? "leaving" : "running";
}

static void expect_number(command_t *command, const job_t *job, const char *key,
			  int64_t value)
{
	if (number(command, key, value) != value)
		fault(command->cluster, "%s has %s=%d", job->name, key,
		      (int) value);
}

static void expect_job(command_t *command, const job_t *job, const char *key,
		       uint32_t id)
{
	const char *name = option(command, key);
	const char *found =
		id ? job_by_id(command->cluster, id)->name : "nobody";

	if (name && strcmp(name, found) != 0)
		fault(command->cluster, "%s has %s=%s", job->name, key, found);
}

static void expect(command_t *command)
{
	const job_t *job = job_named(command, word(command, 1));
	const char *nodes = option(command, "on");

	if (!job)
		return;
	if (strcmp(word(command, 2), state_name(job)) != 0)
		fault(command->cluster, "%s is %s", job->name, state_name(job));
	if (nodes && nodes_in(command, nodes) != job->nodes)
		fault(command->cluster, "%s is on other nodes", job->name);
	expect_job(command, job, "behind", job->reason.job);
	expect_job(command, job, "by", job->preempted_by);
	expect_number(command, job, "preemptions", job->preemptions);
	expect_number(command, job, "binds", job->reason.quota);
	expect_number(command, job, "times-aside", job->set_aside);
	expect_number(command, job, "misjudged", job->misjudged);
}

typedef enum {
	SETS_UP,
	ACTS,
	LOOKS
} effect_t;

static const struct {
	const char *name;
	void (*run)(command_t *command);
	effect_t effect;
} verbs[] = {
	{ "nodes", add_nodes, SETS_UP },
	{ "queue", add_queue, SETS_UP },
	{ "config", configure, SETS_UP },
	{ "set", set, SETS_UP },
	{ "grace", set_grace, SETS_UP },
	{ "limit", set_limit, SETS_UP },
	{ "submit", submit, ACTS },
	{ "end", end, ACTS },
	{ "requeue", requeue, ACTS },
	{ "hold", update, ACTS },
	{ "release", update, ACTS },
	{ "resize", update, ACTS },
	{ "pause", set_paused, ACTS },
	{ "resume", set_paused, ACTS },
	{ "promote", promote, ACTS },
	{ "protect", set_protected, ACTS },
	{ "unprotect", set_protected, ACTS },
	{ "save", save, ACTS },
	{ "down", set_node_state, ACTS },
	{ "up", set_node_state, ACTS },
	{ "restart", restart, ACTS },
	{ "wait", wait_seconds, ACTS },
	{ "expect", expect, LOOKS },
};

static void run_command(command_t *command)
{
	cluster_t *cluster = command->cluster;
	const char *name = word(command, 0);
	bool races = option(command, "&");
	size_t verb = 0;

	while (verb < sizeof(verbs) / sizeof(*verbs) &&
	       strcmp(verbs[verb].name, name) != 0)
		verb++;
	if (verb == sizeof(verbs) / sizeof(*verbs) ||
	    (verbs[verb].effect == SETS_UP ? cluster->sched != NULL :
					     !cluster->node_count)) {
		fault(cluster, "'%s' is no command here", name);
		return;
	}
	if (verbs[verb].effect == ACTS && !cluster->sched)
		cluster_restart(cluster);
	verbs[verb].run(command);
	for (int i = 0; i < command->count; i++)
		if (!command->is_used[i])
			fault(cluster, "'%s' is not understood",
			      command->words[i]);
	if (verbs[verb].effect == ACTS)
		(races ? cluster_pass : cluster_settle)(cluster);
}

bool script_run(const script_t *script, script_run_t *run)
{
	cluster_t cluster;

	cluster_init(&cluster);
	cluster.is_traced = run->is_traced;
	for (run->line = 0; run->line < script->count && !*cluster.fault;
	     run->line++) {
		const char *line = script->items[run->line];
		char *text = strndup(line, strcspn(line, "#")), *rest = NULL;
		command_t command = { .cluster = &cluster,
				      .is_lenient = run->is_lenient };

		if (run->is_traced)
			printf("%s\n", line);
		for (char *next = strtok_r(text, " \t\r\n", &rest);
		     next && command.count < MAX_WORDS;
		     next = strtok_r(NULL, " \t\r\n", &rest))
			command.words[command.count++] = next;
		if (command.count)
			run_command(&command);
		free(text);
	}
	memcpy(run->fault, cluster.fault, sizeof(run->fault));
	run->jobs = cluster.all.count;
	run->preemptions = cluster.preemptions;
	cluster_release(&cluster);
	return !*run->fault;
}

void script_release(script_t *script)
{
	for (int i = 0; i < script->count; i++)
		free(script->items[i]);
	free(script->items);
}
