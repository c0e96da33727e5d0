/* The history of the cluster that this host belongs to. */
#include "contrib/sclass/history/live.h"

#include <sys/param.h>

#include "contrib/sclass/history/records.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/accounting.h"
#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/slurm/tres.h"

/* More than any job asks for. */
#define ENDLESS_MEMORY (INT64_C(1) << 40)

static model_node_t node_of(const cluster_t *cluster, const node_info_t *info)
{
	size_t length = 0;
	const char *type = gres_gpu_type(info->gres, &length);
	model_node_t node = { .gpu_type = model_gpu_type(type, length),
			      .weight = info->weight };
	int64_t *has = node.capacity.of;

	if (!info->name)
		return (model_node_t){ .is_down = true };
	has[SCLASS_CPUS] = info->cpus_efctv;
	has[SCLASS_MEMORY] =
		cluster->conf->select_type_param & COMPAT_CONSUMES_MEMORY ?
			(int64_t) (info->real_memory - info->mem_spec_limit) :
			ENDLESS_MEMORY;
	has[SCLASS_GPUS] = gpus_in_gres(info->gres, NULL);
	return node;
}

nodeset_t *live_nodeset(const model_t *model, const int32_t *ranges)
{
	nodeset_t *nodes = nodeset_create(model->nodes.count);

	for (int node = node_ranges_next(&ranges, -1);
	     node >= 0 && node < model->nodes.count;
	     node = node_ranges_next(&ranges, node))
		nodeset_put(nodes, node, true);
	return nodes;
}

void live_add_nodes(model_t *model, const cluster_t *cluster,
		    const node_info_msg_t *nodes)
{
	for (uint32_t i = 0; i < nodes->record_count; i++)
		SCLASS_APPEND(model->nodes,
			      node_of(cluster, &nodes->node_array[i]));
	for (int i = 0; i < cluster->queue_count; i++) {
		const queue_t *queue = &cluster->queues[i];
		model_queue_t added = {
			.name = model_text(model, queue->name),
			.nodes =
				live_nodeset(model, queue->partition->node_inx),
			.default_class = queue->policy.default_class,
		};

		SCLASS_APPEND(model->queues, added);
	}
}

void live_add_site(history_t *history, const cluster_t *cluster)
{
	model_t *model = &history->model;
	node_info_msg_t *nodes = api_nodes();

	cluster_need_queues(cluster);
	if (!nodes)
		command_exit(STATUS_FAILED,
			     "PrivateData hides this cluster's nodes from you");
	live_add_nodes(model, cluster, nodes);
	slurm_free_node_info_msg(nodes);
	for (int i = 0; i < cluster->queue_count; i++) {
		if (!cluster_has_classes(cluster))
			model->queues.items[i].default_class = SCLASS_MEDIUM;
		if (!i ||
		    cluster->queues[i].partition->flags & PART_FLAG_DEFAULT)
			history->default_queue = model->queues.items[i].name;
	}
}

static const char *text_of(model_t *model, const char *text)
{
	return text ? model_text(model, text) : NULL;
}

static job_record_t record_of(model_t *model, const accounting_t *accounting,
			      const slurmdb_job_rec_t *run, time_t start,
			      time_t end)
{
	char *id = text_format("%u", run->jobid);
	char *allocated = accounting_tres_text(accounting, run->tres_alloc_str);
	char *requested = accounting_tres_text(accounting, run->tres_req_str);
	job_record_t record = {
		.id = model_text(model, id),
		.user = model_text(model,
				   run->user ? run->user : user_name(run->uid)),
		.qos = text_of(model,
			       accounting_qos_name(accounting, run->qosid)),
		.partition = text_of(model, run->partition),
		.eligible = MAX(run->eligible, start),
		.start = *allocated && run->start < end ? run->start : 0,
		.end = run->end ? run->end : end,
		.time_limit = run->timelimit && run->timelimit < NO_VAL ?
				      60 * (int64_t) run->timelimit :
				      NEVER,
		.save = sclass_facts_read(run->admin_comment).save,
		.is_component = run->het_job_id,
	};

	record.is_unfinished = record.end >= end ||
			       (run->state & JOB_STATE_BASE) == JOB_RUNNING;
	record.is_preempted =
		accounting_was_preempted(run) && !record.is_unfinished;
	record_set_tres(&record, allocated, requested);
	free(id);
	free(allocated);
	free(requested);
	return record;
}

void live_add_jobs(history_t *history, const cluster_t *cluster, time_t start,
		   time_t end, mapping_t *mapping)
{
	job_records_t records = { 0 };
	accounting_t accounting;
	sclass_error_t err;

	accounting_open(&accounting, cluster->conf->cluster_name);
	for (slurmdb_job_rec_t **run = accounting_runs(&accounting, start, end,
						       &(user_set_t){ 0 });
	     *run; run++)
		SCLASS_APPEND(records, record_of(&history->model, &accounting,
						 *run, start, end));
	accounting_close(&accounting);
	history->has_dates = true;
	if (records_add(history, &records, mapping, &err))
		command_exit(STATUS_FAILED, "%s; try a later --start",
			     err.text);
}
