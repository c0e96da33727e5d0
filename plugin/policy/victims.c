/*
 * The victim search: the lowest class that will do (V1), the model's cheapest
 * victims there (V2), and the allocator's word on them.
 */
#include "sclass/victims.h"

#include <stdlib.h>
#include <string.h>

#include "victims/cheapest.h"

/* Sets of nodes to try once the allocator has rejected the model's first. */
#define MAX_ATTEMPTS 4

/* Calls of `confirm` to settle what the model leaves undecided. */
#define MAX_APPEALS 32

typedef struct {
	const sclass_problem_t *problem;
	arena_t arena;
	model_t *model;
	cheapest_t *cheapest;
	sclass_class_t ceiling;
	int *component; /* the nodes under discussion */
	int *answer; /* scratch for `confirm` */
	int appeals;

	sclass_plan_t *plan; /* the cheapest that was confirmed */
	cost_t plan_cost;
} search_t;

int64_t sclass_lost_work(int64_t milli_gpus, int64_t seconds_run,
			 int64_t restart_cost)
{
	int64_t seconds, work;

	/* A clock that was set back gives a negative run time. */
	if (__builtin_add_overflow(GREATER(seconds_run, 0),
				   GREATER(restart_cost, 0), &seconds) ||
	    __builtin_mul_overflow(GREATER(milli_gpus, 0), seconds, &work))
		return INT64_MAX;
	return work;
}

static void copy_nodes(const search_t *search, int *to, const int *from)
{
	memcpy(to, from, search->problem->node_count * sizeof(*to));
}

/* Whether the job starts on the nodes under discussion. */
static bool starts_here(search_t *search)
{
	const sclass_problem_t *problem = search->problem;
	sclass_plan_t plan = { search->model->stops, search->answer };

	copy_nodes(search, search->answer, search->component);
	return !problem->confirm ||
	       problem->confirm(problem->arg, &plan, false);
}

/* Whether the job starts on any nodes, which then come under discussion. */
static bool starts_anywhere(search_t *search)
{
	const sclass_problem_t *problem = search->problem;
	sclass_plan_t plan = { search->model->stops, search->answer };

	if (!problem->confirm)
		return model_assign(search->model, search->component);
	for (int n = 0; n < problem->node_count; n++)
		search->answer[n] = -1;
	if (!problem->confirm(problem->arg, &plan, true))
		return false;
	copy_nodes(search, search->component, search->answer);
	return true;
}

static bool judge_here(void *search, fit_answer_t answer)
{
	(void) answer;
	return starts_here(search);
}

static bool judge_anywhere(void *arg, fit_answer_t answer)
{
	search_t *search = arg;

	if (answer == FIT_UNDECIDED && search->appeals++ >= MAX_APPEALS)
		return false;
	return starts_anywhere(search);
}

static bool is_cheaper(const search_t *search)
{
	cost_t cost = model_cost(search->model);

	return cost_compare_loss(&cost, &search->plan_cost) < 0;
}

static void keep_plan(search_t *search)
{
	search->plan_cost = model_cost(search->model);
	memcpy(search->plan->stops, search->model->stops,
	       search->problem->candidate_count);
	copy_nodes(search, search->plan->component, search->component);
}

/*
 * The lowest ceiling at which the model does not rule the job out, given that
 * it does not at the highest.
 */
static sclass_class_t lowest_ceiling(model_t *model)
{
	sclass_class_t ceiling = SCLASS_HIGH;

	for (; ceiling > SCLASS_NO_CLASS; ceiling--) {
		model_stop_up_to(model, ceiling - 1);
		if (model_test(model) == FIT_NO)
			break;
	}
	return ceiling;
}

/* The model's best plan off the `barred` nodes, not yet confirmed. */
static bool propose(search_t *search, const bool *barred)
{
	if (search->ceiling == SCLASS_NO_CLASS) {
		model_set_all(search->model, NULL);
		return model_assign(search->model, search->component);
	}
	if (!search->cheapest)
		search->cheapest = cheapest_create(
			&search->arena, search->model, search->ceiling);
	return search->cheapest &&
	       cheapest_find(search->cheapest, barred, search->component);
}

static bool has_class(const sclass_problem_t *problem, sclass_class_t class)
{
	for (int c = 0; c < problem->candidate_count; c++)
		if (problem->candidates[c].class == class)
			return true;
	return false;
}

/* V1 by the allocator's word. False if no victims will do. */
static bool raise_ceiling(search_t *search)
{
	for (sclass_class_t class = search->ceiling; class <= SCLASS_HIGH;
	     class ++) {
		if (class != search->ceiling &&
		    !has_class(search->problem, class))
			continue;
		model_stop_up_to(search->model, class);
		if (!starts_anywhere(search))
			continue;
		if (class != search->ceiling)
			search->cheapest = NULL;
		search->ceiling = class;
		return true;
	}
	return false;
}

static bool is_on_nodes(const search_t *search, int candidate)
{
	const sclass_candidate_t *job = &search->problem->candidates[candidate];

	for (int h = 0; h < job->holding_count; h++)
		if (search->component[job->holdings[h].node] >= 0)
			return true;
	return false;
}

static bool relieves_quota(const sclass_problem_t *problem, int candidate)
{
	for (int q = 0; q < problem->quota_count; q++)
		if (problem->candidates[candidate].quota_relief[q] > 0)
			return true;
	return false;
}

/* Whether the job starts here once all who may go have gone. */
static bool starts_when_cleared(search_t *search)
{
	const sclass_problem_t *problem = search->problem;

	for (int c = 0; c < problem->candidate_count; c++)
		if (problem->candidates[c].class <= search->ceiling &&
		    is_on_nodes(search, c))
			model_set(search->model, c, true);
	return starts_here(search);
}

/* Spares all whom the job does not need on the nodes under discussion. */
static void trim_plan(search_t *search)
{
	model_confine(search->model, search->component);
	model_spare(search->model, judge_here, search);
	model_confine(search->model, NULL);
	if (is_cheaper(search))
		keep_plan(search);
}

/*
 * Given that the job starts once all who may go have gone, bisects for the
 * fewest of the cheapest that do, and takes the nodes that it then gets.
 */
static void try_cheapest_jobs(search_t *search, int *victims)
{
	model_t *model = search->model;
	int count = model_list_victims(model, victims);
	int possible = 0, impossible = count + 1; /* to spare so many */

	while (impossible - possible > 1) {
		int spared = (possible + impossible) / 2;

		for (int i = 0; i < count; i++)
			model_set(model, victims[i], i >= spared);
		if (model_test(model) != FIT_NO && starts_anywhere(search))
			possible = spared;
		else
			impossible = spared;
	}
	for (int i = 0; i < count; i++)
		model_set(model, victims[i],
			  i >= possible && is_on_nodes(search, victims[i]));
	if (!model_within_quota(model) || !starts_here(search))
		for (int i = possible; i < count; i++)
			if (relieves_quota(search->problem, victims[i]))
				model_set(model, victims[i], true);
	trim_plan(search);
}

/* Tries the model's best nodes, then its best but for those, and so on. */
static void try_proposals(search_t *search, bool *barred)
{
	for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
		if (!propose(search, attempt ? barred : NULL) ||
		    !is_cheaper(search))
			return;
		if (starts_here(search)) {
			keep_plan(search);
			return;
		}
		if (starts_when_cleared(search))
			trim_plan(search);
		for (int n = 0; n < search->problem->node_count; n++)
			barred[n] |= search->component[n] >= 0;
	}
}

/* The job needs something that the model does not know of. */
static void follow_allocator(search_t *search)
{
	bool *barred;
	int *victims;

	ARENA_ARRAY(&search->arena, barred, search->problem->node_count);
	ARENA_ARRAY(&search->arena, victims, search->problem->candidate_count);
	if (search->arena.failed || !raise_ceiling(search))
		return;
	try_cheapest_jobs(search, victims);
	if (search->plan_cost.jobs)
		try_proposals(search, barred);
}

static bool find(search_t *search)
{
	const sclass_problem_t *problem = search->problem;
	sclass_plan_t *plan = search->plan;

	search->model = model_create(&search->arena, problem);
	if (!search->model)
		return false;
	model_stop_up_to(search->model, SCLASS_HIGH);
	if (model_test(search->model) == FIT_NO)
		return false;

	plan->stops = calloc(problem->candidate_count + 1, sizeof(bool));
	plan->component = calloc(problem->node_count + 1, sizeof(int));
	ARENA_ARRAY(&search->arena, search->component, problem->node_count);
	ARENA_ARRAY(&search->arena, search->answer, problem->node_count);
	if (!plan->stops || !plan->component || search->arena.failed)
		return false;

	search->ceiling = lowest_ceiling(search->model);
	if (propose(search, NULL) && starts_here(search))
		keep_plan(search);
	else
		follow_allocator(search);
	if (search->arena.failed || isinf(search->plan_cost.work))
		return false;

	/* V3 on all nodes. It costs no call where the model says no. */
	model_set_all(search->model, plan->stops);
	copy_nodes(search, search->component, plan->component);
	model_spare(search->model, judge_anywhere, search);
	keep_plan(search);
	return true;
}

int sclass_victims_find(const sclass_problem_t *problem, sclass_plan_t *plan)
{
	search_t search = { .problem = problem,
			    .plan = plan,
			    .plan_cost = COST_INFINITE };
	bool found;

	*plan = (sclass_plan_t){ 0 };
	found = problem->demand_count > 0 && find(&search);
	arena_free(&search.arena);
	if (!found) {
		sclass_plan_destroy(plan);
		return -1;
	}
	return (int) search.plan_cost.jobs;
}

void sclass_plan_destroy(sclass_plan_t *plan)
{
	free(plan->stops);
	free(plan->component);
	*plan = (sclass_plan_t){ 0 };
}
