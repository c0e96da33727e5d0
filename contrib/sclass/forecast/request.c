/* What a job of the controller's asks for, as far as a client can tell. */
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/forecast/forecast.h"
#include "contrib/sclass/history/live.h"
#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/slurm/tres.h"

#define MOST_QUEUES 64
#define DEEPEST_BRACKETS 8

/* The nodes that suit all jobs which ask the same of them. */
typedef struct {
	char *key;
	nodeset_t *nodes;
} suitable_t;

/* Of "a&(b|c)" or "[a|b]", from left to right as in Slurm. Counts are ignored.
 */
static bool has_features(const char **at, const char *features, int depth)
{
	bool holds = true;

	for (char join = '&';; join = *(*at)++) {
		size_t length = strcspn(*at, "&,|()[]*");
		bool has = false;

		if (strspn(*at, "([") && depth < DEEPEST_BRACKETS) {
			++*at;
			has = has_features(at, features, depth + 1);
			*at += **at != '\0';
		} else {
			for (const char *item = features; item && !has;
			     item = text_list_next(item))
				has = strcspn(item, ",") == length &&
				      !strncmp(item, *at, length);
			*at += length;
		}
		*at += strspn(*at, "*0123456789");
		holds = join == '|' ? holds || has : holds && has;
		if (!strspn(*at, "&,|"))
			return holds;
	}
}

static bool suits(const node_info_t *node, const char *features,
		  const char *type)
{
	return (!features || has_features(&features, node->features, 0)) &&
	       (!*type || gpus_in_gres(node->gres, type));
}

static nodeset_t *find_suitable(const forecast_t *forecast,
				const slurm_job_info_t *info, const char *type)
{
	const model_t *model = &forecast->model;
	nodeset_t *nodes = live_nodeset(model, info->req_node_inx);
	nodeset_t *excluded = live_nodeset(model, info->exc_node_inx);
	bool names_all = nodeset_count(nodes) >= (int) MAX(info->num_nodes, 1);

	for (int i = 0; i < model->nodes.count; i++)
		nodeset_put(nodes, i,
			    (!names_all || nodeset_has(nodes, i)) &&
				    !nodeset_has(excluded, i) &&
				    suits(&forecast->nodes->node_array[i],
					  info->features, type));
	free(excluded);
	return nodes;
}

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const suitable_t *) a)->key,
		      ((const suitable_t *) b)->key);
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static const nodeset_t *suitable_nodes(forecast_t *forecast,
				       const slurm_job_info_t *info,
				       const char *type, size_t length)
{
	if (!length && !info->features && !info->req_nodes && !info->exc_nodes)
		return NULL;

	char *name = must(strndup(or_empty(type), length));
	suitable_t wanted = {
		text_format("%s %s %s %u %s", name, or_empty(info->req_nodes),
			    or_empty(info->exc_nodes), info->num_nodes,
			    or_empty(info->features)),
		NULL
	};
	suitable_t **found =
		must(tsearch(&wanted, &forecast->suitable, compare_keys));

	if (*found == &wanted) {
		wanted.nodes = find_suitable(forecast, info, name);
		*found = sclass_copy(&wanted, 1, sizeof(wanted));
	} else {
		free(wanted.key);
	}
	free(name);
	return (*found)->nodes;
}

static void destroy_suitable(void *item)
{
	suitable_t *suitable = item;

	free(suitable->key);
	free(suitable->nodes);
	free(suitable);
}

void requests_forget(forecast_t *forecast)
{
	tdestroy(forecast->suitable, destroy_suitable);
}

static sclass_demand_t demand_of(const job_t *job)
{
	const slurm_job_info_t *info = job->info;
	int64_t per_node = gpus_in_gres(info->tres_per_node, NULL);
	int64_t memory_per_gpu = gpus_in_gres(info->mem_per_tres, NULL);
	int nodes = (int) MAX(MIN(info->num_nodes, MODEL_MAX_NODES), 1);
	int64_t gpus = per_node ? per_node * nodes : job->gpus;
	sclass_amount_t total = { .of[SCLASS_GPUS] = gpus };
	int most = nodes;

	total.of[SCLASS_CPUS] = MAX(
		info->num_cpus, gpus * gpus_in_gres(info->cpus_per_tres, NULL));
	total.of[SCLASS_MEMORY] = memory_per_gpu ?
					  gpus * memory_per_gpu :
					  tres_megabytes(info->tres_req_str);
	if (!per_node && gpus)
		most = info->max_nodes && info->max_nodes < MODEL_MAX_NODES ?
			       MAX((int) info->max_nodes, nodes) :
			       MODEL_MAX_NODES;

	sclass_demand_t demand = model_demand(&total, nodes, most);

	demand.whole_nodes = job_has_whole_nodes(job);
	return demand;
}

static const char *gpu_type_of(const slurm_job_info_t *info, size_t *length)
{
	const char *lists[] = { info->tres_per_node, info->tres_per_job,
				info->tres_per_task, info->tres_per_socket };
	const char *type = NULL;

	for (size_t i = 0; !type && i < COUNT_OF(lists); i++)
		type = gres_gpu_type(lists[i], length);
	return type;
}

const model_request_t *request_of(forecast_t *forecast, const job_t *job)
{
	const cluster_t *cluster = forecast->cluster;
	size_t length = 0;
	const char *type = gpu_type_of(job->info, &length);
	int queues[MOST_QUEUES];
	model_request_t request = {
		.queues = queues,
		.class = job->place.class,
		.demand = demand_of(job),
		.nodes = suitable_nodes(forecast, job->info, type, length),
		.gpu_type = model_gpu_type(type, length),
	};

	for (const char *at = job->info->partition;
	     at && request.queue_count < MOST_QUEUES; at = text_list_next(at)) {
		const queue_t *queue = cluster_queue(cluster, at);

		if (!queue)
			return NULL;
		if (!text_list_has(text_list_next(at), at))
			queues[request.queue_count++] =
				(int) (queue - cluster->queues);
	}
	return request.queue_count ? model_request(&forecast->model, &request) :
				     NULL;
}
