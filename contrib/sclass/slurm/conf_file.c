/*
 * A slurm.conf that is not in force, as Slurm's own parser reads it.
 *
 * libslurm exports the parser, but only Slurm's source tree declares it. This
 * is the one file of the command that is compiled against that tree.
 */
#include "config.h"

#include "contrib/sclass/slurm/conf_file.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/common/read_config.h"

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/api.h"

#define MAX_COMPLAINTS 10

static void parse(const char *path)
{
	/* A relative Include is looked for beside this. */
	setenv("SLURM_CONF", path, true);
	slurm_conf_reinit(path);
}

static const char *without_level(const char *line)
{
	const char *level = strstr(line, "error: ");

	if (!level)
		level = strstr(line, "fatal: ");
	return level ? strchr(level, ' ') + 1 : NULL;
}

/* False once there is no point in waiting for more. */
static bool collect(FILE *output, char **complaints)
{
	char *line = NULL;
	size_t size = 0;
	bool waits = false;

	for (int count = 0; !waits && getline(&line, &size, output) > 0;) {
		const char *text = without_level(line);
		char *retry = strstr(line, ", retrying in ");

		/* It would wait a minute for an included file to appear. */
		waits = retry;
		line[retry ? (size_t) (retry - line) : strcspn(line, "\n")] = 0;
		if (text && count++ < MAX_COMPLAINTS)
			text_append(complaints, "%s%s", *complaints ? "; " : "",
				    text);
	}
	free(line);
	return !waits;
}

bool conf_file_try(const char *path, char **complaints)
{
	int ends[2], outcome = 0;
	pid_t child;

	*complaints = NULL;
	fflush(NULL);
	if (pipe(ends) || (child = fork()) < 0)
		command_exit(STATUS_FAILED, "cannot start a process: %s",
			     strerror(errno));
	if (!child) {
		dup2(ends[1], STDERR_FILENO);
		parse(path);
		_exit(0);
	}
	close(ends[1]);

	FILE *output = must(fdopen(ends[0], "r"));

	if (!collect(output, complaints))
		kill(child, SIGKILL);
	fclose(output);
	return waitpid(child, &outcome, 0) == child && !outcome;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const node_info_t *) a)->name,
		      ((const node_info_t *) b)->name);
}

static node_info_t *find_node(const conf_file_t *file, const char *name)
{
	node_info_t key = { .name = (char *) name };

	if (!file->nodes.record_count)
		return NULL;
	return bsearch(&key, file->nodes.node_array, file->nodes.record_count,
		       sizeof(key), by_name);
}

bool conf_file_has_node(const conf_file_t *file, const char *name)
{
	return find_node(file, name);
}

static void add_node(node_info_msg_t *nodes, node_info_t node)
{
	uint32_t count = nodes->record_count++;

	if (!(count & (count - 1)))
		nodes->node_array = must(reallocarray(
			nodes->node_array, 2 * count + 1, sizeof(node)));
	nodes->node_array[count] = node;
}

static void read_nodes(conf_file_t *file, const node_info_msg_t *present)
{
	slurm_conf_node_t **lines = NULL;
	int count = slurm_conf_nodename_array(&lines);

	for (int i = 0; i < count; i++) {
		void *hosts = slurm_hostlist_create(lines[i]->nodenames);

		for (char *name; hosts && (name = slurm_hostlist_shift(hosts));)
			add_node(
				&file->nodes,
				(node_info_t){ .name = name,
					       .gres = lines[i]->gres,
					       .features = lines[i]->feature });
		slurm_hostlist_destroy(hosts);
	}
	for (uint32_t i = 0; present && i < present->record_count; i++) {
		node_info_t node = present->node_array[i];

		if (!node.name || !(node.node_state & NODE_STATE_DYNAMIC_NORM))
			continue;
		node.name = must(strdup(node.name));
		add_node(&file->nodes, node);
	}
	if (file->nodes.record_count)
		qsort(file->nodes.node_array, file->nodes.record_count,
		      sizeof(node_info_t), by_name);
}

typedef struct {
	const conf_file_t *file;
	bool *is_member; /* by node */
	char *undefined;
} members_t;

static void add_members(members_t *members, const char *list, bool has_sets);

static bool add_nodeset(members_t *members, const char *name)
{
	const node_info_msg_t *nodes = &members->file->nodes;
	slurm_conf_nodeset_t **sets = NULL;

	for (int i = slurm_conf_nodeset_array(&sets) - 1; i >= 0; i--) {
		if (strcmp(sets[i]->name, name) != 0)
			continue;
		for (uint32_t j = 0;
		     sets[i]->feature && j < nodes->record_count; j++)
			members->is_member[j] |=
				text_list_has(nodes->node_array[j].features,
					      sets[i]->feature);
		add_members(members, sets[i]->nodes, false);
		return true;
	}
	return false;
}

static void add_members(members_t *members, const char *list, bool has_sets)
{
	const node_info_msg_t *nodes = &members->file->nodes;

	if (!list)
		return;
	if (!strcasecmp(list, "ALL")) {
		memset(members->is_member, true, nodes->record_count);
		return;
	}

	void *hosts = slurm_hostlist_create(list);

	if (!hosts && !members->undefined)
		members->undefined = must(strdup(list));
	for (char *name; hosts && (name = slurm_hostlist_shift(hosts));) {
		const node_info_t *node = find_node(members->file, name);

		if (node)
			members->is_member[node - nodes->node_array] = true;
		else if (!(has_sets && add_nodeset(members, name)) &&
			 !members->undefined)
			members->undefined = must(strdup(name));
		free(name);
	}
	slurm_hostlist_destroy(hosts);
}

static int32_t *read_ranges(const conf_file_t *file, const char *list,
			    char **undefined)
{
	int32_t count = (int32_t) file->nodes.record_count;
	members_t members = { file, must_allocate(count + 1, sizeof(bool)),
			      NULL };
	int32_t *ranges = must_allocate(count + 2, sizeof(*ranges));
	int32_t *end = ranges;

	add_members(&members, list, true);
	for (int32_t i = 0; i < count; i++) {
		if (members.is_member[i] && !(i && members.is_member[i - 1]))
			*end++ = i;
		if (members.is_member[i] && !members.is_member[i + 1])
			*end++ = i;
	}
	*end = -1;
	free(members.is_member);
	*undefined = members.undefined;
	return ranges;
}

static void read_partitions(conf_file_t *file)
{
	slurm_conf_partition_t **lines = NULL;
	int count = slurm_conf_partition_array(&lines), last_default = -1;
	partition_info_t *partitions =
		must_allocate(count + 1, sizeof(*partitions));

	file->undefined_nodes = must_allocate(count + 1, sizeof(char *));
	for (int i = 0; i < count; i++) {
		const slurm_conf_partition_t *line = lines[i];

		partitions[i] = (partition_info_t){
			.name = line->name,
			.allow_accounts = line->allow_accounts,
			.allow_qos = line->allow_qos,
			.deny_accounts = line->deny_accounts,
			.deny_qos = line->deny_qos,
			.grace_time = line->grace_time,
			.max_nodes = line->max_nodes,
			.max_share = line->max_share,
			.max_time = line->max_time,
			.node_inx = read_ranges(file, line->nodes,
						&file->undefined_nodes[i]),
			.preempt_mode = line->preempt_mode,
			.priority_tier = line->priority_tier,
			.qos_char = line->qos_char,
			.state_up = line->state_up,
		};
		last_default = line->default_flag ? i : last_default;
	}
	if (last_default >= 0)
		partitions[last_default].flags = PART_FLAG_DEFAULT;
	file->partitions.partition_array = partitions;
	file->partitions.record_count = count;
}

void conf_file_read(conf_file_t *file, const char *path,
		    const node_info_msg_t *present)
{
	*file = (conf_file_t){ .conf = &slurm_conf };
	api_enter();
	parse(path);
	read_nodes(file, present);
	read_partitions(file);
	api_leave();
}

void conf_file_destroy(conf_file_t *file)
{
	for (uint32_t i = 0; i < file->nodes.record_count; i++)
		free(file->nodes.node_array[i].name);
	for (uint32_t i = 0; i < file->partitions.record_count; i++) {
		free(file->partitions.partition_array[i].node_inx);
		free(file->undefined_nodes[i]);
	}
	free(file->nodes.node_array);
	free(file->partitions.partition_array);
	free((void *) file->undefined_nodes);
}
