/* Where a waiting job could start, and at whose cost (V1-V4, A2). */
#include "plugin/controller/preemption/plan.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/preemption/confirm.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/placement/placement.h"
#include "plugin/controller/order/standing.h"

void plan_destroy(plan_t *plan)
{
	if (!plan)
		return;
	footprint_release(&plan->footprint);
	xfree(plan->victims);
	xfree(plan);
}

static bool costs_less(const plan_t *a, const plan_t *b)
{
	if (a->top_class != b->top_class)
		return a->top_class < b->top_class;
	if (a->lost_work != b->lost_work)
		return a->lost_work < b->lost_work;
	return a->victim_count < b->victim_count;
}

plan_t *plan_cheaper(plan_t *a, plan_t *b)
{
	bool keeps_b = b && (!a || costs_less(b, a));

	plan_destroy(keeps_b ? a : b);
	return keeps_b ? b : a;
}

static int64_t link_score(void *arg, int slot, uint64_t gpus)
{
	const case_t *at = arg;
	int64_t wanted =
		demand_least(&at->components[0].demand).of[RESOURCE_GPUS];

	return placement_link_score(
		node_record_table_ptr[at->ledger->node_index[slot]], gpus,
		(int) MIN(wanted, INT16_MAX));
}

static void measure(footprint_t *footprint, const case_t *at,
		    const sclass_plan_t *found)
{
	footprint->kinds = at->ledger->kinds;
	footprint->count = at->count;
	footprint->shares = xcalloc(at->count, sizeof(share_t));
	footprint->nodes = bit_alloc(node_record_count);
	for (int i = 0; i < at->count; i++) {
		const sclass_demand_t *demand = &at->ledger->demands[i];
		job_record_t *job = job_component(at->leader, i);
		share_t *share = &footprint->shares[i];
		job_visit_t visit;

		share->nodes = confirm_nodes(at, found, i);
		share->each = demand_most(demand, bit_set_count(share->nodes));
		share->is_whole = demand->whole_nodes;
		bit_or(footprint->nodes, share->nodes);
		(void) job_visit(&visit, job, queue_part(at->queue));
		charge_add_job(&footprint->charge, job, share->nodes);
		job_visit_end(&visit);
	}
	footprint->need = confirm_need(at, found);
	footprint->stock = quota_stock(at->queue->quota, footprint->nodes);
}

static plan_t *write_down(const wish_t *wish, const case_t *at,
			  const sclass_plan_t *found, int victim_count)
{
	const ledger_t *ledger = at->ledger;
	plan_t *plan = xmalloc(sizeof(*plan));

	plan->seat = wish->seat;
	plan->takes_over = wish->takes_over;
	plan->victims = xcalloc(victim_count + 1, sizeof(job_record_t *));
	for (int i = 0; i < ledger->candidate_count; i++) {
		if (!found->stops[i])
			continue;
		plan->victims[plan->victim_count++] = ledger->leaders[i];
		plan->top_class =
			MAX(plan->top_class, ledger->candidates[i].class);
		plan->lost_work += ledger->candidates[i].lost_work;
	}
	measure(&plan->footprint, at, found);
	return plan;
}

/* With `as_limit` not -1, all its GPUs are of that limit's type. */
static plan_t *search(const wish_t *wish, case_t *at, ledger_t *ledger,
		      int as_limit)
{
	sclass_problem_t problem =
		ledger_problem(ledger, at->components, at->count);
	sclass_need_t need = wish->outline->need;
	sclass_plan_t found;
	plan_t *plan;
	int count;

	if (as_limit >= 0) {
		int kind = kinds_find_gpus(
			&ledger->kinds,
			at->queue->quota->limits[as_limit].type);

		need.by_limit[as_limit] = need.total;
		for (int i = 0; kind >= 0 && i < at->count; i++) {
			sclass_demand_t *demand = &ledger->demands[i];

			demand->base.of[kind] = demand->base.of[RESOURCE_GPUS];
			demand->unit.of[kind] = demand->unit.of[RESOURCE_GPUS];
		}
	}
	for (int i = 0; i < SCLASS_MAX_QUOTA_LIMITS; i++)
		if (need.by_limit[i])
			problem.over_quota[i] =
				MAX(need.by_limit[i] - at->room.by_limit[i], 0);
	/* Only a claim that is made again gets here while nodes are awaited. */
	problem.confirm =
		standing_awaits_any(wish->nodes) ? NULL : confirm_plan;
	problem.link_score = link_score;
	problem.arg = at;
	if ((count = sclass_victims_find(&problem, &found)) < 0)
		return NULL;
	plan = write_down(wish, at, &found, count);
	sclass_plan_destroy(&found);
	return plan;
}

static bool names_a_gpu_type(const kinds_t *kinds)
{
	for (int i = RESOURCE_GPUS + 1; i < kinds->count; i++)
		if (kinds->of[i].gres == kinds->of[RESOURCE_GPUS].gres)
			return true;
	return false;
}

/* A job that names no type may make room in the quota of any one. */
static plan_t *search_each_type(const wish_t *wish, case_t *at,
				ledger_t *ledger)
{
	const sclass_quota_t *quota = at->queue->quota;
	plan_t *best = search(wish, at, ledger, -1);

	if (!wish->outline->need.total ||
	    names_a_gpu_type(&wish->outline->kinds))
		return best;
	for (int i = 0; i < quota->count && (!best || best->victim_count); i++)
		if (quota->limits[i].type)
			best = plan_cheaper(best, search(wish, at, ledger, i));
	return best;
}

/* A claim that is made again belongs where the job's own victims are. */
static void prefer_own_victims(ledger_t *ledger, uint32_t job_id)
{
	int count;
	const runner_t *runners = census_runners(&count);

	for (int i = 0; i < ledger->node_count; i++)
		ledger->nodes[i].weight = 1;
	for (int i = 0; i < count; i++) {
		FOR_EACH_COMPONENT (job, runners[i].job) {
			if (!job_is_leaving(job) ||
			    sclass_facts_read(job->admin_comment)
					    .preempted_by != job_id)
				continue;
			FOR_EACH_NODE (index, job->node_bitmap)
				if (ledger->slot[index] >= 0)
					ledger->nodes[ledger->slot[index]]
						.weight = 0;
		}
	}
}

static ledger_t *open_ledger(const wish_t *wish, case_t *at)
{
	const ticket_t *ticket = wish->seat->ticket;
	const sclass_quota_t *quota = at->queue->quota;
	preemptor_t preemptor = { at->leader, at->queue, ticket->place.class };
	kinds_t kinds = wish->outline->kinds;
	ledger_t *ledger;

	for (int i = 0; quota && i < quota->count; i++)
		(void) kinds_add_gpus(&kinds, quota->limits[i].type);
	ledger = ledger_create(&kinds, wish->nodes);
	ledger_add_jobs(ledger, wish->may_preempt ? &preemptor : NULL);
	if (!wish->may_preempt && ticket->verdict.why == SCLASS_WHY_VICTIMS)
		prefer_own_victims(ledger, ticket->job_id);

	at->room = quota_room_soon(at->queue);
	FOR_EACH_CLAIM (claim) {
		if (claim->job_id == ticket->job_id ||
		    (wish->takes_over && claim_is_behind(claim, wish->seat)))
			continue;
		claim_enter(claim, ledger);
		claim_deduct(claim, at->queue, &at->room);
	}
	at->ledger = ledger;
	return ledger;
}

plan_t *plan_find(const wish_t *wish)
{
	const outline_t *outline = wish->outline;
	case_t at = {
		.leader = find_job_record(wish->seat->ticket->job_id),
		.queue = wish->seat->lane->queue,
		.components = outline->components,
		.count = outline->count,
	};
	ledger_t *ledger;
	plan_t *plan;

	for (int i = 0; i < outline->count; i++)
		if (outline->components[i].required &&
		    !bit_super_set(outline->components[i].required,
				   wish->nodes))
			return NULL;
	ledger = open_ledger(wish, &at);
	plan = search_each_type(wish, &at, ledger);
	ledger_destroy(ledger);
	return plan;
}
