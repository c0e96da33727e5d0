/* The cluster as it would be with some candidates stopped. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

static void mark_changed(model_t *model, int node)
{
	if (!model->nodes[node].changed)
		model->changed[model->changed_count++] = node;
	model->nodes[node].changed = true;
}

model_t *model_create(arena_t *arena, const sclass_problem_t *problem)
{
	model_t *model;

	if (!ARENA_ARRAY(arena, model, 1))
		return NULL;
	ARENA_ARRAY(arena, model->stops, problem->candidate_count);
	ARENA_ARRAY(arena, model->victims, problem->candidate_count);
	ARENA_ARRAY(arena, model->nodes, problem->node_count);
	ARENA_ARRAY(arena, model->changed, problem->node_count);
	ARENA_ARRAY(arena, model->capacity, problem->demand_count);
	model->fit = fit_create(arena, problem, &model->effort);
	if (arena->failed)
		return NULL;

	model->problem = problem;
	model->size = problem->node_count + problem->candidate_count;
	memcpy(model->over_quota, problem->over_quota,
	       sizeof(model->over_quota));
	for (int n = 0; n < problem->node_count; n++) {
		model->nodes[n].free = problem->nodes[n].free;
		mark_changed(model, n);
	}
	for (int c = 0; c < problem->candidate_count; c++) {
		const sclass_candidate_t *job = &problem->candidates[c];

		for (int h = 0; h < job->holding_count; h++)
			model->nodes[job->holdings[h].node].running++;
		model->size += job->holding_count;
	}
	return model;
}

void model_set(model_t *model, int candidate, bool stop)
{
	const sclass_candidate_t *job = &model->problem->candidates[candidate];
	int sign = stop ? 1 : -1;

	if (model->stops[candidate] == stop)
		return;
	model->stops[candidate] = stop;
	for (int q = 0; q < model->problem->quota_count; q++)
		model->over_quota[q] -= sign * job->quota_relief[q];
	for (int h = 0; h < job->holding_count; h++) {
		const sclass_holding_t *holding = &job->holdings[h];
		model_node_t *node = &model->nodes[holding->node];

		for (int r = 0; r < model->problem->resource_count; r++)
			node->free.of[r] += sign * holding->amount.of[r];
		node->running -= sign;
		mark_changed(model, holding->node);
	}
	model->effort += job->holding_count;
}

void model_set_all(model_t *model, const bool *stops)
{
	for (int c = 0; c < model->problem->candidate_count; c++)
		if (model->stops[c] != (stops && stops[c]))
			model_set(model, c, !model->stops[c]);
}

void model_stop_up_to(model_t *model, sclass_class_t ceiling)
{
	const sclass_problem_t *problem = model->problem;

	for (int c = 0; c < problem->candidate_count; c++)
		model_set(model, c, problem->candidates[c].class <= ceiling);
}

void model_confine(model_t *model, const int *component)
{
	model->confined = component;
	for (int n = 0; n < model->problem->node_count; n++)
		mark_changed(model, n);
}

static int compare_dearest(const void *left, const void *right, void *arg)
{
	const sclass_candidate_t *candidates = arg;
	cost_t a = cost_of(&candidates[*(const int *) left]);
	cost_t b = cost_of(&candidates[*(const int *) right]);

	return cost_compare(&b, &a);
}

int model_list_victims(const model_t *model, int *victims)
{
	int count = 0;

	for (int c = 0; c < model->problem->candidate_count; c++)
		if (model->stops[c])
			victims[count++] = c;
	qsort_r(victims, count, sizeof(*victims), compare_dearest,
		(void *) model->problem->candidates);
	return count;
}

cost_t model_cost(const model_t *model)
{
	cost_t total = { 0 };

	for (int c = 0; c < model->problem->candidate_count; c++) {
		if (model->stops[c]) {
			cost_t cost = cost_of(&model->problem->candidates[c]);

			total = cost_add(&total, &cost);
		}
	}
	return total;
}

int64_t sclass_demand_units(const sclass_demand_t *wants,
			    const sclass_amount_t *free, int resource_count)
{
	int64_t units = wants->max_node_units;

	for (int r = 0; r < resource_count; r++) {
		int64_t left = GREATER(free->of[r], 0) - wants->base.of[r];

		if (left < 0)
			return NO_ROOM;
		if (wants->unit.of[r] > 0)
			units = LESSER(units, left / wants->unit.of[r]);
	}
	if (units < wants->min_node_units)
		return NO_ROOM;
	return LESSER(units, wants->units);
}

int64_t model_units(const sclass_problem_t *problem, int demand,
		    const sclass_amount_t *free)
{
	return sclass_demand_units(&problem->demands[demand], free,
				   problem->resource_count);
}

static int64_t capacity_of(const model_t *model, int demand, int node)
{
	const sclass_problem_t *problem = model->problem;
	const sclass_demand_t *wants = &problem->demands[demand];
	const model_node_t *has = &model->nodes[node];

	if (!wants->usable[node] ||
	    (model->confined && model->confined[node] != demand) ||
	    (wants->whole_nodes &&
	     (has->running || problem->nodes[node].pinned)))
		return NO_ROOM;
	return model_units(problem, demand, &has->free);
}

bool model_within_quota(const model_t *model)
{
	for (int q = 0; q < model->problem->quota_count; q++)
		if (model->over_quota[q] > 0)
			return false;
	return true;
}

fit_answer_t model_test(model_t *model)
{
	int demands = model->problem->demand_count;

	if (!model_within_quota(model))
		return FIT_NO;
	for (int i = 0; i < model->changed_count; i++) {
		int node = model->changed[i];

		for (int d = 0; d < demands; d++)
			model->capacity[d] = capacity_of(model, d, node);
		fit_set_node(model->fit, node, model->capacity);
		model->nodes[node].changed = false;
	}
	model->effort += (int64_t) model->changed_count * demands;
	model->changed_count = 0;
	return fit_test(model->fit);
}

bool model_assign(model_t *model, int *component)
{
	if (model_test(model) != FIT_YES)
		return false;
	fit_assign(model->fit, component);
	return true;
}

void model_spare(model_t *model, model_judge_t judge, void *arg)
{
	int count = model_list_victims(model, model->victims);
	int block = 1;

	for (int next = 0; next < count;) {
		const int *spared = &model->victims[next];
		fit_answer_t answer;

		block = LESSER(block, count - next);
		for (int i = 0; i < block; i++)
			model_set(model, spared[i], false);
		answer = model_test(model);
		if (judge ? answer != FIT_NO && judge(arg, answer) :
			    answer == FIT_YES) {
			next += block;
			block *= 2;
			continue;
		}
		for (int i = 0; i < block; i++)
			model_set(model, spared[i], true);
		if (block == 1)
			next++;
		else
			block /= 2;
	}
}
