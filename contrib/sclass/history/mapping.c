/* Which class, and which queue, a site's own QOS and partitions become. */
#include "contrib/sclass/history/mapping.h"

#include <string.h>

#include "contrib/sclass/output/text.h"

static bool skip(char **text, const char *prefix)
{
	bool has_it = !strncasecmp(*text, prefix, strlen(prefix));

	*text += has_it ? strlen(prefix) : 0;
	return has_it;
}

static int add_rule(mapping_t *mapping, char *text, sclass_error_t *err)
{
	bool is_qos = skip(&text, "qos:");
	bool is_partition = !is_qos && skip(&text, "partition:");
	char *name = strsep(&text, "=");
	char *queue = text && strchr(text, '/') ? strsep(&text, "/") : NULL;
	mapping_rule_t rule = { .names_qos = !is_partition,
				.names_partition = !is_qos };

	if (!text || !*name || (queue && !*queue))
		return sclass_fail(err, "write NAME=CLASS or NAME=QUEUE/CLASS");
	if (!(rule.class = sclass_class_from_name(text)))
		return sclass_fail(err, "'%s' is no class", text);
	rule.name = must(strdup(name));
	rule.queue = queue ? must(strdup(queue)) : NULL;
	SCLASS_APPEND(mapping->rules, rule);
	return 0;
}

int mapping_add(mapping_t *mapping, const char *list, sclass_error_t *err)
{
	char *copy = must(strdup(list)), *rest = copy;
	int failure = 0;

	while (!failure && rest)
		failure = add_rule(mapping, strsep(&rest, ","), err);
	free(copy);
	return failure;
}

void mapping_destroy(mapping_t *mapping)
{
	for (int i = 0; i < mapping->rules.count; i++) {
		free(mapping->rules.items[i].name);
		free(mapping->rules.items[i].queue);
	}
	free(mapping->rules.items);
}

void mapping_apply(mapping_t *mapping, const char *qos, const char *partition,
		   wanted_t *wanted)
{
	wanted->queue = partition;
	wanted->class = qos ? sclass_config_class(mapping->config, qos) :
			      SCLASS_NO_CLASS;
	for (int i = 0; i < mapping->rules.count; i++) {
		mapping_rule_t *rule = &mapping->rules.items[i];

		if ((rule->names_qos && qos && !strcasecmp(rule->name, qos)) ||
		    (rule->names_partition && partition &&
		     !strcmp(rule->name, partition))) {
			rule->is_used = true;
			wanted->class = rule->class;
			wanted->queue = rule->queue ? rule->queue : partition;
			return;
		}
	}
}
