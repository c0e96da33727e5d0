/* The keys of sclass.conf, and the checks on their values (Q4). */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "plugin/config/syntax.h"
#include "plugin/policy/config_private.h"
#include "sclass/excerpt.h"

#define DEFAULT_RESTART_COST 300
#define MAX_RESTART_COST 31536000 /* a year */
#define MAX_GPUS 1000000000

typedef struct {
	sclass_config_t *config;
	bool has_restart_cost;
	sclass_class_t class; /* of the line being read */
	sclass_class_t reserved; /* no other class may take its name as a QOS */
} draft_t;

/* Takes a value, or one item of a list: `length` bytes at `text`. */
typedef int take_fn(draft_t *draft, const char *text, size_t length,
		    sclass_error_t *err);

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

static int take_queue(draft_t *draft, const char *text, size_t length,
		      sclass_error_t *err)
{
	sclass_config_t *config = draft->config;
	queue_quota_t *queues;
	char *name;

	if (sclass_config_quota(config, text))
		return sclass_fail(err, "this queue already has a quota");
	if (config->queue_count == MAX_QUEUES)
		return sclass_fail(err, "more than %d queues", MAX_QUEUES);
	queues = reallocarray(config->queues, config->queue_count + 1,
			      sizeof(*queues));
	if (!queues)
		return sclass_fail(err, "out of memory");
	config->queues = queues;
	if (!(name = copy_name("a queue", text, length, err)))
		return -1;
	queues[config->queue_count++] = (queue_quota_t){ .name = name };
	return 0;
}

static bool same_type(const char *a, const char *b)
{
	return a && b ? !strcasecmp(a, b) : a == b;
}

static int take_limit(draft_t *draft, const char *text, size_t length,
		      sclass_error_t *err)
{
	sclass_config_t *config = draft->config;
	sclass_quota_t *quota = &config->queues[config->queue_count - 1].quota;
	const char *colon = memchr(text, ':', length);
	size_t skip = colon ? colon + 1 - text : 0;
	sclass_quota_limit_t *limit;

	if (quota->count == SCLASS_MAX_QUOTA_LIMITS)
		return sclass_fail(err, "more than %d limits",
				   SCLASS_MAX_QUOTA_LIMITS);
	limit = &quota->limits[quota->count++];
	if (parse_number(text + skip, length - skip, MAX_GPUS, &limit->gpus))
		return sclass_fail(
			err,
			"expected a whole number up to %d, or a list such as a100:8,h100:16",
			MAX_GPUS);
	if (colon &&
	    !(limit->type = copy_name("a GPU type", text, skip - 1, err)))
		return -1;
	for (int i = 0; i < quota->count - 1; i++) {
		if (same_type(quota->limits[i].type, limit->type))
			return sclass_fail(err, "%s is given twice",
					   colon ? limit->type : "the total");
	}
	return 0;
}

static int take_class(draft_t *draft, const char *text, size_t length,
		      sclass_error_t *err)
{
	(void) length;
	if (!(draft->class = sclass_class_from_name(text)))
		return sclass_fail(
			err,
			"no such class; the classes are high, medium, low, shared-medium, shared-low and shared-cluster");
	if (draft->config->qos[draft->class][0])
		return sclass_fail(err, "this class already has its QOS");
	return 0;
}

/* The class that has `qos` in its list so far, or by a reserved name. */
static sclass_class_t owner_of(const draft_t *draft, const char *qos)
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

static int take_qos(draft_t *draft, const char *text, size_t length,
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

static int take_restart_cost(draft_t *draft, const char *text, size_t length,
			     sclass_error_t *err)
{
	if (draft->has_restart_cost)
		return sclass_fail(err, "this key is given twice");
	draft->has_restart_cost = true;
	if (parse_number(text, length, MAX_RESTART_COST,
			 &draft->config->restart_cost))
		return sclass_fail(err, "expected whole seconds, from 0 to %d",
				   MAX_RESTART_COST);
	return 0;
}

/* A key, and the key with a list that must follow it, if any. */
static const struct setting {
	const char *key;
	take_fn *take;
	const char *list_key;
	take_fn *take_item;
} settings[] = {
	{ "Queue", take_queue, "GPUs", take_limit },
	{ "Class", take_class, "QOS", take_qos },
	{ "RestartCost", take_restart_cost, NULL, NULL },
	{ NULL, NULL, NULL, NULL },
};

static int refuse_key(const char *key, sclass_error_t *err)
{
	for (const struct setting *it = settings; it->key; it++) {
		if (it->list_key && !strcasecmp(key, it->list_key))
			return sclass_fail(
				err, "%s= comes once, after %s= on its line",
				it->list_key, it->key);
	}
	return sclass_fail(
		err,
		"unknown key; the keys are Queue with GPUs, Class with QOS, and RestartCost");
}

static const struct setting *find_setting(const char *key)
{
	for (const struct setting *it = settings; it->key; it++) {
		if (!strcasecmp(key, it->key))
			return it;
	}
	return NULL;
}

static int take_list(draft_t *draft, take_fn *take_item, const char *list,
		     sclass_error_t *err)
{
	do {
		size_t length = strcspn(list, ", ");

		if (take_item(draft, list, length, err))
			return -1;
		list += length + strspn(list + length, ", ");
	} while (*list);
	return 0;
}

static int take_pairs(void *arg, const sclass_pair_t *pairs, int count,
		      const sclass_pair_t **culprit, sclass_error_t *err)
{
	const struct setting *setting = find_setting(pairs->key);

	if (!setting)
		return refuse_key(pairs->key, err);
	if (setting->take(arg, pairs->value, strlen(pairs->value), err))
		return -1;
	if (!setting->list_key)
		return 1;
	if (count == 1 || find_setting(pairs[1].key))
		return sclass_fail(err, "%s= must follow on this line",
				   setting->list_key);
	*culprit = &pairs[1];
	if (strcasecmp(pairs[1].key, setting->list_key) != 0)
		return refuse_key(pairs[1].key, err);
	return take_list(arg, setting->take_item, pairs[1].value, err) ? -1 : 2;
}

/* A link that leads nowhere is a mistake, not a wish for the defaults. */
static bool is_missing(const char *path)
{
	struct stat status;

	return !path || (lstat(path, &status) && errno == ENOENT);
}

static sclass_config_t *read_draft(const char *path, sclass_class_t reserved,
				   sclass_error_t *err)
{
	draft_t draft = { .config = calloc(1, sizeof(sclass_config_t)),
			  .reserved = reserved };

	if (!draft.config) {
		sclass_fail(err, "out of memory");
		return NULL;
	}
	draft.config->restart_cost = DEFAULT_RESTART_COST;
	if (!is_missing(path) &&
	    sclass_syntax_read(path, take_pairs, &draft, err)) {
		sclass_config_destroy(draft.config);
		return NULL;
	}
	return draft.config;
}

/* A class that has no Class= line, while another took its name for a QOS. */
static sclass_class_t class_without_qos(sclass_config_t *config)
{
	draft_t draft = { .config = config };

	for (int rank = SCLASS_HIGH; rank > SCLASS_NO_CLASS; rank--) {
		if (!config->qos[rank][0] &&
		    owner_of(&draft, sclass_class_name(rank)))
			return rank;
	}
	return SCLASS_NO_CLASS;
}

sclass_config_t *sclass_config_read(const char *path, sclass_error_t *err)
{
	sclass_config_t *config = read_draft(path, SCLASS_NO_CLASS, err);
	sclass_class_t robbed;

	if (!config || !(robbed = class_without_qos(config)))
		return config;
	/* That shows only at the file's end: read again, to name the line. */
	sclass_config_destroy(config);
	sclass_fail(err, "%s: changed while it was being read", path);
	sclass_config_destroy(read_draft(path, robbed, err));
	return NULL;
}
