/*
 * The keys of sclass.conf (Q4). Queue= and Class= say whom the keys that follow
 * them are for.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "plugin/config/syntax.h"
#include "plugin/config/values.h"

#define DEFAULT_RESTART_COST 300

enum {
	QUEUE = 1,
	CLASS = 2
};

typedef int step_fn(draft_t *draft, sclass_error_t *err);

static const struct key {
	const char *name;
	take_fn *take;
	bool is_list;
	int selects; /* QUEUE or CLASS, for those two keys */
	int needs, allows; /* of those, before it */
	const char *place;
	step_fn *begin, *end;
} keys[] = {
	{ "Queue", take_queue, .is_list = true, .selects = QUEUE },
	{ "Class", take_class, .selects = CLASS },
	{ "GPUs", take_limit, .is_list = true, .needs = QUEUE,
	  .allows = QUEUE | CLASS, .place = "after Queue= on its line",
	  .begin = begin_quota, .end = end_quota },
	{ "QOS", take_qos, .is_list = true, .needs = CLASS, .allows = CLASS,
	  .place = "after Class= on its line, for all queues",
	  .begin = begin_qos },
	{ "Patience", take_patience, .needs = CLASS, .allows = QUEUE | CLASS,
	  .place = "after Class= on its line" },
	{ .name = "RestartCost", take_restart_cost },
	{ .name = NULL },
};

static const struct key *find_key(const char *name)
{
	for (const struct key *key = keys; key->name; key++) {
		if (!strcasecmp(name, key->name))
			return key;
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

static int take_value(draft_t *draft, const struct key *key, const char *value,
		      sclass_error_t *err)
{
	if (key->is_list ? take_list(draft, key->take, value, err) :
			   key->take(draft, value, strlen(value), err))
		return -1;
	return key->end ? key->end(draft, err) : 0;
}

/* One setting: whom it is for, and then its values. A line may hold several. */
typedef struct {
	int selected;
	uint32_t given; /* by index in keys[] */
	bool has_value;
} setting_t;

static bool belongs(const setting_t *setting, const struct key *key)
{
	if (key->selects)
		return !setting->has_value &&
		       !(setting->selected & key->selects);
	return key->needs || !setting->given;
}

/* "Queue=a GPUs=8 Class=high Patience=60" would be read as for all queues. */
static bool is_misplaced_class(const setting_t *setting,
			       const sclass_pair_t *pairs, int count)
{
	return setting->has_value && setting->selected == QUEUE &&
	       !strcasecmp(pairs->key, "Class") &&
	       (count == 1 || strcasecmp(pairs[1].key, "QOS") != 0);
}

static int take_pairs(void *arg, const sclass_pair_t *pairs, int count,
		      const sclass_pair_t **culprit, sclass_error_t *err)
{
	draft_t *draft = arg;
	setting_t setting = { 0 };
	int taken = 0;

	draft->class = SCLASS_NO_CLASS;
	draft->queue_count = 0;
	for (; taken < count; taken++) {
		const struct key *key = find_key(pairs[taken].key);

		*culprit = &pairs[taken];
		if (!key)
			return sclass_fail(
				err,
				"unknown key; the keys are Queue, Class, GPUs, QOS, Patience and RestartCost");
		if (is_misplaced_class(&setting, *culprit, count - taken))
			return sclass_fail(
				err,
				"Class= comes right after Queue=, or on a line of its own");
		if (!belongs(&setting, key))
			break;
		if (key->needs && (!(setting.selected & key->needs) ||
				   (setting.selected & ~key->allows) ||
				   (setting.given & 1U << (key - keys))))
			return sclass_fail(err, "%s= comes once, %s", key->name,
					   key->place);
		if (key->begin && key->begin(draft, err)) {
			*culprit = pairs;
			return -1;
		}
		if (take_value(draft, key, pairs[taken].value, err))
			return -1;
		setting.given |= 1U << (key - keys);
		setting.selected |= key->selects;
		setting.has_value |= !key->selects;
	}
	*culprit = pairs;
	if (setting.has_value)
		return taken;
	return sclass_fail(err, "%s must follow on this line",
			   setting.selected == QUEUE ? "GPUs=" :
			   setting.selected == CLASS ? "QOS= or Patience=" :
						       "GPUs= or Patience=");
}

/* A link that leads nowhere is a mistake, not a wish for the defaults. */
static bool is_missing(const char *path)
{
	struct stat status;

	return !path || (lstat(path, &status) && errno == ENOENT);
}

static sclass_config_t *read_draft(const char *path, const char *text,
				   sclass_class_t reserved, sclass_error_t *err)
{
	draft_t draft = { .config = calloc(1, sizeof(sclass_config_t)),
			  .reserved = reserved };

	if (!draft.config) {
		sclass_fail(err, "out of memory");
		return NULL;
	}
	draft.config->restart_cost = DEFAULT_RESTART_COST;
	if ((text || !is_missing(path)) &&
	    sclass_syntax_read(path, text, take_pairs, &draft, err)) {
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

static sclass_config_t *read_whole(const char *path, const char *text,
				   sclass_error_t *err)
{
	sclass_config_t *config = read_draft(path, text, SCLASS_NO_CLASS, err);
	sclass_class_t robbed;

	if (!config || !(robbed = class_without_qos(config)))
		return config;
	/* That shows only at the file's end: read again, to name the line. */
	sclass_config_destroy(config);
	sclass_fail(err, "%s: changed while it was being read", path);
	sclass_config_destroy(read_draft(path, text, robbed, err));
	return NULL;
}

sclass_config_t *sclass_config_read(const char *path, sclass_error_t *err)
{
	return read_whole(path, NULL, err);
}

sclass_config_t *sclass_config_parse(const char *text, sclass_error_t *err)
{
	return read_whole("settings", text, err);
}
