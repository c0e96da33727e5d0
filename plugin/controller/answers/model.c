/* What a pending job needs, and which nodes it could use. */
#include "plugin/controller/answers/model.h"
#include "plugin/controller/answers/demand.h"
#include "plugin/controller/answers/dry_run.h"
#include "plugin/controller/answers/neighbours.h"
#include "plugin/controller/compat/limits.h"
#include "plugin/controller/quota/quota.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/visit.h"

/* A job with no range of nodes grows only to spread its tasks or GPUs. */
static int most_nodes(const sclass_component_t *component,
		      const job_record_t *job)
{
	const sclass_demand_t *demand = &component->demand;

	return demand->units || job->details->max_nodes ? demand->max_nodes :
							  demand->min_nodes;
}

static void describe_visited(sclass_request_model_t *model,
			     sclass_component_t *component, job_record_t *job,
			     bitstr_t *nodes)
{
	bitstr_t *required = job->details->req_node_bitmap;
	portions_t reserved = { 0 };

	component->demand = demand_of(job, &model->kinds);
	model->is_exclusive |= job_is_exclusive(job);
	model->is_tied_to_sockets |= demand_is_tied_to_sockets(job);
	model->reclaims |= job_uses_max_start_delay_resv(job);
	model->is_volatile |= job->req_switch || compat_wants_hres(job);
	if (job->details->expanding_jobid)
		model->protected_id = job->details->expanding_jobid;
	if (required)
		component->required = nodeset_from_bitmap(required);
	/* Slurm adds no nodes to a list that is long enough. */
	if (required && bit_set_count(required) >= most_nodes(component, job))
		bit_and(nodes, required);
	dry_run_list_nodes(job, nodes, &reserved);

	/* A job that takes whole nodes takes none that are partly reserved. */
	for (int i = 0; compat_wants_whole_nodes(job) && i < reserved.count;
	     i++)
		if (reserved.items[i].resource.name == SCLASS_CPUS)
			bit_clear(nodes, reserved.items[i].node);
	component->reserved.items = reserved.items;
	component->reserved.count = reserved.count;
}

void answer_model(void *unused, const sclass_attempt_t *attempt,
		  const nodeset_t *nodes, sclass_request_model_t *model)
{
	job_record_t *leader = find_job_record(attempt->job_id);
	part_record_t *part = queue_part(queue_at(attempt->queue));
	sclass_component_t *component;

	(void) unused;
	model->kinds = sclass_kinds_basic();
	FOR_EACH_COMPONENT (job, leader) {
		demand_add_kinds(&model->kinds, job);
		model->count++;
	}
	component = SCLASS_NEW(model->components, model->count);
	FOR_EACH_COMPONENT (job, leader) {
		bitstr_t *usable = bitmap_from_nodeset(nodes);
		visit_t visit;

		component->demand.min_nodes = 1;
		if (visit_in(&visit, job, part, attempt->way))
			describe_visited(model, component, job, usable);
		else
			bit_clear_all(usable);
		visit_end(&visit);
		component++->usable = nodeset_from_bitmap(usable);
		FREE_NULL_BITMAP(usable);
	}
}

void answer_quota_need(void *unused, const sclass_attempt_t *attempt,
		       int component, const nodeset_t *nodes, int count,
		       sclass_need_t *need)
{
	job_record_t *job =
		job_component(find_job_record(attempt->job_id), component);
	const queue_t *queue = queue_at(attempt->queue);
	bitstr_t *bitmap = bitmap_from_nodeset(nodes);
	visit_t visit;

	(void) unused;
	if (visit_in(&visit, job, queue_part(queue), attempt->way)) {
		const sclass_quota_t *quota = queue_job_quota(queue, job);
		sclass_stock_t stock = quota_stock(quota, bitmap);

		quota_add_need(need, quota, job, count, &stock);
	}
	visit_end(&visit);
	FREE_NULL_BITMAP(bitmap);
}
