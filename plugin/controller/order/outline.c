/* What a job needs of one queue, and which of its nodes it could use. */
#include "plugin/controller/order/outline.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/preemption/ledger.h"

static void drop_small_nodes(component_t *component, const kinds_t *kinds)
{
	sclass_amount_t least = demand_least(&component->demand);

	FOR_EACH_NODE (index, component->usable) {
		sclass_amount_t has =
			node_capacity(node_record_table_ptr[index], kinds);

		if (!amount_covers(&has, &least))
			bit_clear(component->usable, index);
	}
}

static bool has_enough_nodes(const component_t *component)
{
	return bit_set_count(component->usable) >=
		       component->demand.min_nodes &&
	       (!component->required ||
		bit_super_set(component->required, component->usable));
}

/* For a job that is being visited. False if too few nodes suit it. */
static bool find_nodes(component_t *component, job_record_t *job,
		       const kinds_t *kinds)
{
	const job_details_t *details = job->details;

	component->demand = demand_of(job, kinds);
	if (details->req_node_bitmap)
		component->required = bit_copy(details->req_node_bitmap);
	if (details->exc_node_bitmap)
		bit_and_not(component->usable, details->exc_node_bitmap);
	/* Slurm adds no nodes to a list that is long enough. */
	if (component->required &&
	    bit_set_count(component->required) >= component->demand.max_nodes)
		bit_and(component->usable, component->required);
	/* Before maintenance this spares most jobs the look at each node. */
	if (!has_enough_nodes(component) ||
	    job_req_node_filter(job, component->usable, true))
		return false;
	drop_small_nodes(component, kinds);
	return has_enough_nodes(component);
}

static void drop_reserved_nodes(outline_t *outline, job_record_t *job,
				bitstr_t *nodes)
{
	int before = bit_set_count(nodes);

	if (!compat_filter_by_reservations(job, nodes))
		bit_clear_all(nodes);
	outline->suspects_reservation |= bit_set_count(nodes) < before;
}

static bool add_component(outline_t *outline, job_record_t *job,
			  const queue_t *queue, bitstr_t *available,
			  bool heeds_reservations)
{
	component_t *component = &outline->components[outline->count++];
	part_record_t *part = queue_part(queue);
	job_visit_t visit;
	bool fits = job_visit(&visit, job, part);

	component->usable = bit_copy(available);
	bit_and(component->usable, part->node_bitmap);
	if (fits && heeds_reservations)
		drop_reserved_nodes(outline, job, component->usable);
	fits = fits && find_nodes(component, job, &outline->kinds);
	if (fits) {
		sclass_stock_t stock =
			quota_stock(queue->quota, component->usable);

		quota_add_need(&outline->need, queue, job,
			       component->demand.min_nodes, &stock);
		bit_or(outline->usable, component->usable);
	}
	job_visit_end(&visit);
	return fits;
}

static bool fits_when_empty(const outline_t *outline)
{
	ledger_t *ledger;
	sclass_problem_t problem;
	sclass_plan_t plan;
	bool fits;

	/* Each usable node has room for such a job's part. */
	if (outline->count == 1 && !outline->components[0].demand.units)
		return true;
	ledger = ledger_create(&outline->kinds, outline->usable);
	problem = ledger_problem(ledger, outline->components, outline->count);
	fits = sclass_victims_find(&problem, &plan) >= 0;
	if (fits)
		sclass_plan_destroy(&plan);
	ledger_destroy(ledger);
	return fits;
}

static bool fits_the_quota(const outline_t *outline, const queue_t *queue)
{
	sclass_error_t err;

	return !queue->quota || !sclass_size_check(&outline->need, queue->quota,
						   &outline->stock, &err);
}

static outline_t *draw(job_record_t *leader, const queue_t *queue,
		       bitstr_t *available, bool heeds_reservations)
{
	outline_t *outline = xmalloc(sizeof(*outline));
	int count = 0;

	outline->kinds = kinds_basic();
	outline->usable = bit_alloc(bit_size(available));
	FOR_EACH_COMPONENT (job, leader) {
		demand_add_kinds(&outline->kinds, job);
		count++;
	}
	outline->components = xcalloc(count, sizeof(component_t));
	FOR_EACH_COMPONENT (job, leader) {
		if (!add_component(outline, job, queue, available,
				   heeds_reservations)) {
			outline->obstacle = SCLASS_WHY_IMPOSSIBLE;
			return outline;
		}
	}
	outline->stock = quota_stock(queue->quota, outline->usable);
	if (!fits_when_empty(outline) || !fits_the_quota(outline, queue))
		outline->obstacle = SCLASS_WHY_IMPOSSIBLE;
	return outline;
}

outline_t *outline_create(job_record_t *leader, const queue_t *queue,
			  bitstr_t *available)
{
	outline_t *outline = draw(leader, queue, available, true);

	outline->suspects_reservation &=
		outline->obstacle != SCLASS_WHY_UNKNOWN;
	return outline;
}

void outline_name_obstacle(outline_t *outline, job_record_t *leader,
			   const queue_t *queue, bitstr_t *available)
{
	outline_t *unreserved;

	if (!outline->suspects_reservation)
		return;
	outline->suspects_reservation = false;
	unreserved = draw(leader, queue, available, false);
	if (!unreserved->obstacle)
		outline->obstacle = SCLASS_WHY_RESERVATION;
	outline_destroy(unreserved);
}

void outline_destroy(outline_t *outline)
{
	if (!outline)
		return;
	for (int i = 0; i < outline->count; i++) {
		FREE_NULL_BITMAP(outline->components[i].usable);
		FREE_NULL_BITMAP(outline->components[i].required);
	}
	xfree(outline->components);
	FREE_NULL_BITMAP(outline->usable);
	xfree(outline);
}

static bool has_idle_gpus(const component_t *component)
{
	const sclass_demand_t *demand = &component->demand;
	int64_t least = demand_least(demand).of[RESOURCE_GPUS];
	int64_t spread = demand->units * demand->unit.of[RESOURCE_GPUS];
	int nodes = 0;

	FOR_EACH_NODE (index, component->usable) {
		const node_record_t *node = node_record_table_ptr[index];
		int64_t idle = node_free_gpu_count(node);

		if (idle < least ||
		    (demand->whole_nodes && !bit_test(idle_node_bitmap, index)))
			continue;
		spread -= idle;
		if (++nodes >= demand->min_nodes && spread <= 0)
			return true;
	}
	return false;
}

bool outline_has_idle_gpus(const outline_t *outline)
{
	for (int i = 0; i < outline->count; i++)
		if (!has_idle_gpus(&outline->components[i]))
			return false;
	return true;
}
