/* Whether a request could run in its emptied queue, and on which nodes. */
#include "plugin/sched/fit.h"
#include "plugin/sched/budget.h"
#include "plugin/sched/confirm.h"
#include "plugin/sched/job.h"
#include "plugin/sched/line.h"
#include "plugin/sched/nodes.h"
#include "plugin/sched/quota.h"
#include "plugin/sched/relief.h"

/* For what no event tells of. */
#define FIT_LIFE (10 * SCLASS_SECOND)
#define VOLATILE_LIFE (2 * SCLASS_SECOND)

/* After nodes have come back, a job that was impossible holds its place so
 * long. */
#define DOUBT_LIFE (2 * SCLASS_SECOND)

sclass_charge_t charge_copy(const sclass_charge_t *charge)
{
	return (sclass_charge_t){ charge->count,
				  sclass_copy(charge->amounts, charge->count,
					      sizeof(uint64_t)) };
}

void charges_free(sclass_charge_t *charges, int count)
{
	for (int i = 0; charges && i < count; i++)
		free(charges[i].amounts);
	free(charges);
}

static void release_option(option_t *option)
{
	for (int i = 0; i < option->model.count; i++) {
		free(option->model.components[i].usable);
		free(option->model.components[i].required);
		free(option->model.components[i].reserved.items);
	}
	free(option->model.components);
	free(option->usable);
	charges_free(option->charges, option->model.count);
	*option = (option_t){ .way = option->way };
}

fit_t *fit_obtain(sched_t *sched, const eq_class_t *class,
		  const sclass_ways_t *ways)
{
	uint64_t key = sclass_hash(class->request, ways->key);
	fit_t *fit = table_find(&sched->fits, key);

	if (fit)
		return fit;
	SCLASS_NEW(fit, 1);
	fit->entry.key = key;
	fit->line = class->line;
	fit->line->users++;
	fit->edition = ++sched->editions;
	fit->usable = nodeset_create(sched->node_count);
	fit->count = ways->count;
	SCLASS_NEW(fit->options, fit->count);
	for (int i = 0; i < fit->count; i++)
		fit->options[i].way = ways->of[i];
	table_add(&sched->fits, &fit->entry);
	return fit;
}

static void drop_small_nodes(const sched_t *sched, const sclass_kinds_t *kinds,
			     sclass_component_t *component)
{
	sclass_amount_t least = sclass_demand_least(&component->demand);
	int next = 0;

	NODESET_FOR_EACH (node, component->usable) {
		sclass_amount_t has = node_amount(&sched->nodes[node], kinds);

		for (; next < component->reserved.count &&
		       component->reserved.items[next].node <= node;
		     next++) {
			const sclass_portion_t *taken =
				&component->reserved.items[next];

			if (taken->node == node)
				sclass_amount_put(&has, kinds, taken->resource,
						  -taken->count);
		}
		if (!sclass_amount_covers(&has, &least))
			nodeset_put(component->usable, node, false);
	}
}

static bool has_enough_nodes(const sclass_component_t *component)
{
	return nodeset_count(component->usable) >=
		       component->demand.min_nodes &&
	       (!component->required ||
		nodeset_covers(component->usable, component->required));
}

/* False if the model alone rules the job out. */
static bool describe(sched_t *sched, option_t *option, const job_t *job,
		     const queue_t *queue)
{
	const quota_t *quota = quota_in(queue, job->place.class);
	sclass_attempt_t attempt = option_attempt(option, job, queue);
	sclass_request_model_t *model = &option->model;
	sclass_tally_t all = quota_size(quota);

	option->usable = nodeset_copy(sched->available);
	nodeset_keep(option->usable, queue->nodes);
	ASK_HOST(sched, describe, &attempt, option->usable, model);
	nodeset_clear(option->usable);
	for (int i = 0; i < model->count; i++) {
		sclass_component_t *component = &model->components[i];

		drop_small_nodes(sched, &model->kinds, component);
		if (!has_enough_nodes(component))
			return false;
		nodeset_add(option->usable, component->usable);
		if (quota->limits)
			ASK_HOST(sched, add_quota_need, &attempt, i,
				 component->usable, component->demand.min_nodes,
				 &option->need);
	}
	option->stock = quota_stock_on(sched, quota, option->usable);
	return model->count && sclass_quota_fits(quota->limits, &all,
						 &option->need, &option->stock);
}

static bool has_same_nodes(const option_t *a, const option_t *b)
{
	for (int i = 0; a->model.count == b->model.count && i < a->model.count;
	     i++)
		if (!nodeset_equals(a->model.components[i].usable,
				    b->model.components[i].usable))
			return false;
	return a->model.count == b->model.count;
}

/* With `is_routine`, nothing is known to have changed. */
static void find_option(sched_t *sched, option_t *option, const job_t *job,
			const queue_t *queue, bool is_routine)
{
	option_t old = *option;

	*option = (option_t){ .way = old.way };
	if (describe(sched, option, job, queue)) {
		if (is_routine && old.is_possible &&
		    has_same_nodes(option, &old)) {
			option->is_possible = true;
			option->charges = old.charges;
			old.charges = NULL;
		} else {
			option->is_possible =
				confirm_when_emptied(sched, option, job, queue);
		}
	}
	release_option(&old);
}

static uint64_t generation_for(const sched_t *sched, const fit_t *fit)
{
	return fit->is_volatile ? sched->generation.usage :
				  sched->generation.layout;
}

static void find(sched_t *sched, fit_t *fit, const job_t *job, bool is_routine)
{
	nodeset_t *usable = nodeset_create(sched->node_count);
	sclass_why_t reason = SCLASS_WHY_IMPOSSIBLE;
	bool has_changed;

	fit->is_volatile = false;
	for (option_t *option = fit->options;
	     option < fit->options + fit->count; option++) {
		if (option->way.without && reason != SCLASS_WHY_IMPOSSIBLE) {
			release_option(option);
			continue;
		}
		find_option(sched, option, job, fit->line->queue, is_routine);
		fit->is_volatile |= option->model.is_volatile;
		if (option->is_possible)
			reason = option->way.without;
		if (option->is_possible && !reason)
			nodeset_add(usable, option->usable);
	}
	has_changed = !fit->found.generation || fit_is_outdated(sched, fit) ||
		      reason != fit->reason ||
		      !nodeset_equals(usable, fit->usable);
	if (fit->reason && !reason)
		line_note_waiter(sched, fit->line);
	free(fit->usable);
	fit->usable = usable;
	fit->reason = reason;
	fit->doubted_at = 0;
	fit->is_revised = false;
	fit->layout = sched->generation.layout;
	stamp_renew(sched, &fit->found, generation_for(sched, fit));
	if (has_changed || !is_routine)
		fit->edition = ++sched->editions;
	if (!has_changed)
		return;
	trace(sched, "JobId=%u could use %d nodes of queue %d: %s", job->id,
	      nodeset_count(usable), fit->line->queue->index,
	      reason ? sclass_why_name(reason) : "possible");
	fit->line->cursor = 0;
	note_change(sched, CHANGE_REVISION);
}

void fit_refresh(sched_t *sched, fit_t *fit, job_t *job)
{
	bool is_unsettled = fit->is_volatile || fit->is_revised;
	staleness_t staleness =
		staleness_of(sched, &fit->found, generation_for(sched, fit),
			     is_unsettled ? VOLATILE_LIFE : FIT_LIFE);
	sclass_backlog_t backlog = sched->budget.backlog;
	stint_t stint;

	if (sched->budget.effort == EFFORT_GATE)
		return;
	if (!stint_begin(sched, &stint, TASK_ELIGIBILITY, staleness,
			 &fit->found)) {
		/* Fits are dear, and one that only gives a reason can wait. */
		if (sched->budget.is_explaining && !fit->reason)
			sched->budget.backlog = backlog;
		return;
	}
	if (job_verify(sched, job))
		find(sched, fit, job, staleness == STALE_OLD && !is_unsettled);
	stint_end(sched, &stint);
}

sclass_why_t fit_reason(sched_t *sched, fit_t *fit)
{
	bool is_in_doubt = fit_is_outdated(sched, fit) ||
			   (fit->is_volatile &&
			    fit->found.generation != sched->generation.usage);

	if (fit->set_aside_until)
		return SCLASS_WHY_SET_ASIDE;
	if (!fit->reason || !is_in_doubt)
		return fit->reason;
	if (!fit->doubted_at)
		fit->doubted_at = sched->now;
	return llabs(sched->now - fit->doubted_at) < DOUBT_LIFE ?
		       SCLASS_WHY_UNKNOWN :
		       fit->reason;
}

bool fit_exceeds_limits(sched_t *sched, const fit_t *fit, const job_t *job,
			bool may_stop, bool *depends_on_nodes)
{
	if (!fit->found.generation || fit->reason)
		return false;
	for (const option_t *option = fit->options;
	     option < fit->options + fit->count; option++) {
		sclass_booking_t booking =
			option_booking(option, job, fit->line->queue);

		booking.depends_on_nodes = depends_on_nodes;
		if (option->is_possible &&
		    (ASK_HOST(sched, is_within_limits, &booking, NULL, 0) ||
		     (may_stop &&
		      relief_could_suffice(sched, fit->line, booking))))
			return false;
	}
	return true;
}

void fit_revise(sched_t *sched, fit_t *fit, const job_t *job,
		const footprint_t *footprint)
{
	for (option_t *option = fit->options;
	     option < fit->options + fit->count; option++) {
		for (int i = 0; option->is_possible && i < footprint->count;
		     i++) {
			free(option->charges[i].amounts);
			option->charges[i] =
				charge_copy(&footprint->charges[i]);
		}
	}
	/* The host has a limit that goes by something else than the charge. */
	if (!fit_exceeds_limits(sched, fit, job, false, NULL))
		fit->reason = SCLASS_WHY_LIMIT;
	fit->is_revised = true;
	fit->found.time = sched->now;
	fit->edition = ++sched->editions;
	note_change(sched, CHANGE_REVISION);
}

const option_t *fit_option(const fit_t *fit, uint64_t way)
{
	for (int i = 0; i < fit->count; i++)
		if (fit->options[i].way.id == way &&
		    fit->options[i].is_possible)
			return &fit->options[i];
	return NULL;
}

void fit_forget_memos(fit_t *fit)
{
	for (int i = 0; i < fit->memos.count; i++) {
		free(fit->memos.items[i].nodes);
		free(fit->memos.items[i].charge.amounts);
	}
	free(fit->memos.items);
	fit->memos.items = NULL;
	fit->memos.count = fit->memos.capacity = 0;
}

/* More jobs of its kind tend to follow. */
static bool is_recent(const sched_t *sched, const fit_t *fit)
{
	return fit->set_aside_until ||
	       llabs(sched->now - fit->found.time) < FIT_LIFE;
}

void fits_sweep(sched_t *sched, bool even_recent)
{
	TABLE_FOR_EACH (fit_t, fit, &sched->fits) {
		if (fit->set_aside_until &&
		    now_seconds(sched) >= fit->set_aside_until) {
			fit->set_aside_until = 0;
			note_change(sched, CHANGE_RELEASE);
		}
		if (fit->users || (!even_recent && is_recent(sched, fit)))
			continue;
		for (int i = 0; i < fit->count; i++)
			release_option(&fit->options[i]);
		fit_forget_memos(fit);
		fit->line->users--;
		table_remove(&sched->fits, &fit->entry);
		free(fit->options);
		free(fit->usable);
		free(fit);
	}
}
