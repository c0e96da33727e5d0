/* The values of sclass.conf, and the checks on them (Q4). */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "plugin/config/values.h"
#include "sclass/excerpt.h"

#define MAX_SECONDS 31536000 /* a year */
#define MAX_GPUS 1000000000

static int parse_number(const char *text, size_t length, uint32_t largest,
			uint32_t *number)
{
	unsigned long long value;

	if (!length || strspn(text, "0123456789") != length)
		return -1;
	value = strtoull(text, NULL, 10);
	*number = value;
	return value > largest ? -1 : 0;
}

/* Whatever passes can be written back, unquoted, as an item of a list. */
static char *copy_name(const char *what, const char *text, size_t length,
		       sclass_error_t *err)
{
	char *name;

	if (!length || length > SCLASS_MAX_NAME) {
		sclass_fail(err, "%s needs a name of 1 to %d characters", what,
			    SCLASS_MAX_NAME);
		return NULL;
	}
	for (size_t i = 0; i < length; i++) {
		if (text[i] <= ' ' || text[i] > '~' ||
		    strchr(",=\"'#\\;", text[i])) {
			sclass_fail(err, "the name of %s cannot hold '%s'",
				    what, sclass_excerpt_n(text + i, 1).text);
			return NULL;
		}
	}
	if (!(name = strndup(text, length)))
		sclass_fail(err, "out of memory");
	return name;
}

/* The array with a zeroed item more, or NULL. */
static void *grow(void *items, int count, size_t size, sclass_error_t *err)
{
	char *grown = reallocarray(items, count + 1, size);

	if (grown)
		memset(grown + count * size, 0, size);
	else
		sclass_fail(err, "out of memory");
	return grown;
}

/* Takes the name over. */
static queue_settings_t *obtain_queue(sclass_config_t *config, char *name,
				      sclass_error_t *err)
{
	queue_settings_t *queue = sclass_config_find_queue(config, name);

	if (!queue && config->queue_count == MAX_QUEUES) {
		sclass_fail(err, "more than %d queues", MAX_QUEUES);
	} else if (!queue && (queue = grow(config->queues, config->queue_count,
					   sizeof(*queue), err))) {
		config->queues = queue;
		queue += config->queue_count++;
		queue->name = name;
		return queue;
	}
	free(name);
	return queue;
}

int take_queue(draft_t *draft, const char *text, size_t length,
	       sclass_error_t *err)
{
	char *name = copy_name("a queue", text, length, err);
	const queue_settings_t *queue =
		name ? obtain_queue(draft->config, name, err) : NULL;

	if (!queue)
		return -1;
	for (int i = 0; i < draft->queue_count; i++) {
		if (draft->queues[i] == queue->name)
			return sclass_fail(err, "%s is given twice",
					   queue->name);
	}
	if (draft->queue_count == MAX_LISTED_QUEUES)
		return sclass_fail(err, "more than %d queues in one list",
				   MAX_LISTED_QUEUES);
	draft->queues[draft->queue_count++] = queue->name;
	return 0;
}

int take_class(draft_t *draft, const char *text, size_t length,
	       sclass_error_t *err)
{
	(void) length;
	if (!(draft->class = sclass_class_from_name(text)))
		return sclass_fail(
			err,
			"no such class; the classes are high, medium, low, shared-medium, shared-low and shared-cluster");
	return 0;
}

static bool is_for_same_jobs(const draft_t *draft,
			     const sclass_quota_line_t *line)
{
	bool is_same = line->class == draft->class &&
		       line->queue_count == draft->queue_count;

	for (int i = 0; is_same && i < draft->queue_count; i++)
		is_same = sclass_quota_line_covers(line, draft->queues[i],
						   draft->class);
	return is_same;
}

int begin_quota(draft_t *draft, sclass_error_t *err)
{
	sclass_config_t *config = draft->config;
	const sclass_quota_t *known =
		sclass_config_job_quota(config, draft->queues[0], draft->class);
	sclass_quota_line_t **lines, *line;

	for (int i = 0; known && i < known->count; i++) {
		if (is_for_same_jobs(draft, known->limits[i].line))
			return sclass_fail(
				err, "%s already %s a quota%s",
				draft->queue_count > 1 ? "these queues" :
							 "this queue",
				draft->queue_count > 1 ? "have" : "has",
				draft->class ? " for this class" : "");
	}
	if (config->line_count == MAX_QUOTA_LINES)
		return sclass_fail(err, "more than %d quotas", MAX_QUOTA_LINES);
	if (!(lines = grow(config->lines, config->line_count, sizeof(line),
			   err)))
		return -1;
	config->lines = lines;
	if (!(line = grow(NULL, 0, sizeof(*line), err)))
		return -1;
	line->index = config->line_count;
	line->class = draft->class;
	lines[config->line_count++] = line;
	if (!(line->queues = calloc(draft->queue_count, sizeof(char *))))
		return sclass_fail(err, "out of memory");
	line->queue_count = draft->queue_count;
	memcpy(line->queues, draft->queues, line->queue_count * sizeof(char *));
	return 0;
}

static int apply_limit(queue_settings_t *queue,
		       const sclass_quota_limit_t *limit, sclass_error_t *err)
{
	for (sclass_class_t class = 0; class < SCLASS_CLASS_COUNT; class ++) {
		sclass_quota_t **quota = &queue->quotas[class];

		if (limit->line->class && limit->line->class != class)
			continue;
		if (!*quota && !(*quota = grow(NULL, 0, sizeof(**quota), err)))
			return -1;
		if ((*quota)->count == SCLASS_MAX_QUOTA_LIMITS)
			return sclass_fail(
				err,
				"more than %d limits for one job of queue %s",
				SCLASS_MAX_QUOTA_LIMITS, queue->name);
		(*quota)->limits[(*quota)->count++] = *limit;
	}
	return 0;
}

static bool same_type(const char *a, const char *b)
{
	return a && b ? !strcasecmp(a, b) : a == b;
}

/* Slurm writes "gpu:4" and "gres/gpu:a100:4", where "gpu" is no type. */
static size_t gres_name_length(const char *text, size_t length)
{
	static const char *const names[] = { "gpu:", "gres/gpu:", "gres:gpu:" };
	size_t skipped = 0;

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		if (strlen(names[i]) <= length &&
		    !strncasecmp(text, names[i], strlen(names[i])))
			skipped = strlen(names[i]);
	}
	return skipped;
}

/* Takes the line's last limit back, and keeps the smaller of two numbers. */
static int merge_last_into(sclass_config_t *config, sclass_quota_line_t *line,
			   int earlier)
{
	uint32_t gpus = line->quota.limits[--line->quota.count].gpus;

	config->limit_count--;
	line->quota.limits[earlier].gpus =
		MIN(line->quota.limits[earlier].gpus, gpus);
	return 0;
}

int take_limit(draft_t *draft, const char *text, size_t length,
	       sclass_error_t *err)
{
	sclass_config_t *config = draft->config;
	sclass_quota_line_t *line = config->lines[config->line_count - 1];
	const char *type = text + gres_name_length(text, length),
		   *end = text + length;
	const char *colon = memchr(type, ':', end - type);
	const char *number = colon ? colon + 1 : type;
	sclass_quota_limit_t *limit;

	if (line->quota.count == SCLASS_MAX_QUOTA_LIMITS)
		return sclass_fail(err, "more than %d limits",
				   SCLASS_MAX_QUOTA_LIMITS);
	limit = &line->quota.limits[line->quota.count++];
	limit->id = config->limit_count++;
	limit->line = line;
	if (parse_number(number, end - number, MAX_GPUS, &limit->gpus))
		return sclass_fail(
			err,
			"expected a whole number up to %d, or a list such as a100:8,h100:16",
			MAX_GPUS);
	if (colon &&
	    !(limit->type = copy_name("a GPU type", type, colon - type, err)))
		return -1;
	for (int i = 0; i < line->quota.count - 1; i++) {
		if (!same_type(line->quota.limits[i].type, limit->type))
			continue;
		if (colon || (type == text && !draft->has_named_total))
			return sclass_fail(err, "%s is given twice",
					   colon ? limit->type : "the total");
		/* "8,gpu:4" is valid, since "gpu" could be read as a type. */
		return merge_last_into(config, line, i);
	}
	draft->has_named_total |= !colon && type != text;
	return 0;
}

int end_quota(draft_t *draft, sclass_error_t *err)
{
	const sclass_config_t *config = draft->config;
	const sclass_quota_line_t *line = config->lines[config->line_count - 1];

	draft->has_named_total = false;
	for (int i = 0; i < line->queue_count; i++) {
		queue_settings_t *queue =
			sclass_config_find_queue(config, line->queues[i]);

		for (int limit = 0; limit < line->quota.count; limit++) {
			if (apply_limit(queue, &line->quota.limits[limit], err))
				return -1;
		}
	}
	return 0;
}

int begin_qos(draft_t *draft, sclass_error_t *err)
{
	if (draft->config->qos[draft->class][0])
		return sclass_fail(err, "this class already has its QOS");
	return 0;
}

sclass_class_t owner_of(const draft_t *draft, const char *qos)
{
	if (draft->reserved &&
	    !strcasecmp(qos, sclass_class_name(draft->reserved)))
		return draft->reserved;
	for (int rank = SCLASS_HIGH; rank > SCLASS_NO_CLASS; rank--) {
		for (char **name = draft->config->qos[rank]; *name; name++) {
			if (!strcasecmp(*name, qos))
				return rank;
		}
	}
	return SCLASS_NO_CLASS;
}

int take_qos(draft_t *draft, const char *text, size_t length,
	     sclass_error_t *err)
{
	char **names = draft->config->qos[draft->class];
	char *name = copy_name("a QOS", text, length, err);
	sclass_class_t owner;
	int count = 0;

	if (!name)
		return -1;
	while (names[count])
		count++;
	if (count == MAX_CLASS_QOS) {
		sclass_fail(err, "more than %d QOS", MAX_CLASS_QOS);
	} else if (!strcasecmp(name, "ALL")) {
		sclass_fail(err, "ALL is not a QOS");
	} else if ((owner = owner_of(draft, name))) {
		sclass_fail(err, "QOS %s already stands for class %s", name,
			    sclass_class_name(owner));
	} else {
		names[count] = name;
		return 0;
	}
	free(name);
	return -1;
}

static int take_seconds(bool *is_set, uint32_t *seconds, const char *text,
			size_t length, sclass_error_t *err)
{
	if (*is_set)
		return sclass_fail(err, "this key is given twice");
	*is_set = true;
	if (parse_number(text, length, MAX_SECONDS, seconds))
		return sclass_fail(err, "expected whole seconds, from 0 to %d",
				   MAX_SECONDS);
	return 0;
}

int take_patience(draft_t *draft, const char *text, size_t length,
		  sclass_error_t *err)
{
	patience_t *patience = &draft->config->patience[draft->class];

	if (!draft->queue_count)
		return take_seconds(&patience->is_set, &patience->seconds, text,
				    length, err);
	for (int i = 0; i < draft->queue_count; i++) {
		patience = &sclass_config_find_queue(draft->config,
						     draft->queues[i])
				    ->patience[draft->class];
		if (take_seconds(&patience->is_set, &patience->seconds, text,
				 length, err))
			return -1;
	}
	return 0;
}

int take_restart_cost(draft_t *draft, const char *text, size_t length,
		      sclass_error_t *err)
{
	return take_seconds(&draft->has_restart_cost,
			    &draft->config->restart_cost, text, length, err);
}
