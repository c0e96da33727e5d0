/*
 * The cheapest set of items that covers several needs: branch and bound.
 *
 * Each need gets a price. An item is a bargain if it costs less than what it
 * gives is worth, and no cover costs less than the needs' worth minus all
 * bargains (a Lagrangian bound). Of items alike, cheaper ones are taken first.
 */
#include "cover.h"

#include <stdlib.h>
#include <string.h>

/* Good prices take sorts to find, which only a long search repays. */
#define STEPS_WORTH_TUNING 2000
#define TUNING_ROUNDS 20

/* How far back an item looks for one that is better in every way. */
#define DOMINANCE_WINDOW 32

/* Keeps rounding errors from cutting off a tie. */
#define TOLERANCE 1e-9

struct cover_rank {
	const cover_item_t *item;
	double worth, cost_per_worth;
};

/* An item in the order of the search. */
struct cover_level {
	int64_t rest[COVER_MAX_NEEDS]; /* given by it and those after it */
	double bargains; /* among it and those after it */
	int better; /* an earlier item that must be taken before it, or -1 */
	bool taken;
	/* If it is taken, the state before: */
	int previous;
	cost_t cost;
	uint64_t gpus;
};

typedef struct {
	double price[COVER_MAX_NEEDS];
	int64_t lacking[COVER_MAX_NEEDS];
	cost_t cost;
	uint64_t gpus;
	int last; /* taken, or -1 */
} path_t;

cover_t *cover_create(arena_t *arena, int max_items, int64_t *effort)
{
	cover_t *cover;

	if (!ARENA_ARRAY(arena, cover, 1))
		return NULL;
	ARENA_ARRAY(arena, cover->items, max_items + 1);
	ARENA_ARRAY(arena, cover->levels, max_items + 1);
	ARENA_ARRAY(arena, cover->ranks, max_items);
	ARENA_ARRAY(arena, cover->chosen, max_items);
	cover->effort = effort;
	return arena->failed ? NULL : cover;
}

static bool has_enough(const cover_t *cover)
{
	for (int r = 0; r < cover->need_count; r++) {
		int64_t lacking = cover->needs[r];

		for (int i = 0; i < cover->item_count && lacking > 0; i++)
			lacking -= cover->items[i].gives[r];
		if (lacking > 0)
			return false;
	}
	return true;
}

static double worth_of(const cover_t *cover, const double *price,
		       const int64_t *amounts)
{
	double worth = 0;

	for (int r = 0; r < cover->need_count; r++)
		if (amounts[r] > 0)
			worth += price[r] * (double) amounts[r];
	return worth;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct cover_rank *a = left, *b = right;

	if (a->cost_per_worth != b->cost_per_worth)
		return COMPARE(a->cost_per_worth, b->cost_per_worth);
	if (a->worth != b->worth)
		return COMPARE(b->worth, a->worth);
	return cost_compare(&a->item->cost, &b->item->cost);
}

/*
 * Ranks the items as if the needs were one, weighted by `price`, and covers
 * that one with fractions allowed. Returns the cost, a lower bound; `got` is
 * what the cover gives to each need, and `*margin` its last cost per worth.
 */
static double rank_items(cover_t *cover, const double *price, double *got,
			 double *margin)
{
	double lacking = worth_of(cover, price, cover->needs), cost = 0;

	for (int i = 0; i < cover->item_count; i++) {
		const cover_item_t *item = &cover->items[i];
		double worth = worth_of(cover, price, item->gives);

		cover->ranks[i] =
			(struct cover_rank){ item, worth,
					     item->cost.work / worth };
	}
	qsort(cover->ranks, cover->item_count, sizeof(*cover->ranks),
	      compare_ranks);
	*cover->effort += 8 * (int64_t) cover->item_count;

	memset(got, 0, cover->need_count * sizeof(*got));
	*margin = 0;
	for (int i = 0; i < cover->item_count && lacking > 0; i++) {
		const struct cover_rank *rank = &cover->ranks[i];
		double part = LESSER(1, lacking / rank->worth);

		for (int r = 0; r < cover->need_count; r++)
			got[r] += part * (double) rank->item->gives[r];
		cost += part * rank->item->cost.work;
		lacking -= rank->worth;
		*margin = rank->cost_per_worth;
	}
	return cost;
}

/* Raises the prices of needs that the relaxed cover leaves open. */
static void tune_prices(cover_t *cover, double *price)
{
	double trial[COVER_MAX_NEEDS], got[COVER_MAX_NEEDS];
	double best = -1, stride = 2, margin;

	memcpy(trial, price, sizeof(trial));
	for (int round = 0; round < TUNING_ROUNDS; round++) {
		double bound = rank_items(cover, trial, got, &margin);

		if (bound > best) {
			best = bound;
			memcpy(price, trial, sizeof(trial));
		}
		for (int r = 0; r < cover->need_count; r++)
			if (got[r] < (double) cover->needs[r])
				trial[r] *= 1 + stride;
			else
				trial[r] /= 1 + stride;
		stride *= 0.75;
	}
}

static bool dominates(const cover_t *cover, const cover_item_t *a,
		      const cover_item_t *b)
{
	for (int r = 0; r < cover->need_count; r++)
		if (a->gives[r] < b->gives[r])
			return false;
	if (cover->distance && b->gpus)
		return cost_compare_loss(&a->cost, &b->cost) < 0;
	return cost_compare(&a->cost, &b->cost) <= 0;
}

static void prepare_levels(cover_t *cover, const double *price)
{
	struct cover_level *end = &cover->levels[cover->item_count];

	memset(end->rest, 0, sizeof(end->rest));
	end->bargains = 0;
	for (int i = cover->item_count - 1; i >= 0; i--) {
		const cover_item_t *item = cover->ranks[i].item;
		struct cover_level *level = &cover->levels[i];
		double gain =
			worth_of(cover, price, item->gives) - item->cost.work;

		for (int r = 0; r < cover->need_count; r++)
			level->rest[r] = level[1].rest[r] + item->gives[r];
		level->bargains = level[1].bargains + GREATER(gain, 0);
		level->taken = false;
		level->better = -1;
		for (int j = i - 1;
		     j >= GREATER(0, i - DOMINANCE_WINDOW) && level->better < 0;
		     j--)
			if (dominates(cover, cover->ranks[j].item, item))
				level->better = j;
	}
}

static bool is_covered(const cover_t *cover, const path_t *path)
{
	for (int r = 0; r < cover->need_count; r++)
		if (path->lacking[r] > 0)
			return false;
	return true;
}

/* Whether the items from `next` on could still make a cover as cheap. */
static bool is_promising(const cover_t *cover, const path_t *path, int next)
{
	const struct cover_level *level = &cover->levels[next];
	double least;

	for (int r = 0; r < cover->need_count; r++)
		if (path->lacking[r] > level->rest[r])
			return false;
	if (cost_compare_loss(&path->cost, &cover->cost) >= 0)
		return false;
	least = path->cost.work + worth_of(cover, path->price, path->lacking);
	return least * (1 - TOLERANCE) - level->bargains <= cover->cost.work;
}

static bool is_useful(const cover_t *cover, const path_t *path, int i)
{
	int better = cover->levels[i].better;

	if (better >= 0 && !cover->levels[better].taken)
		return false;
	for (int r = 0; r < cover->need_count; r++)
		if (path->lacking[r] > 0 && cover->ranks[i].item->gives[r] > 0)
			return true;
	return false;
}

static void take(cover_t *cover, path_t *path, int i)
{
	const cover_item_t *item = cover->ranks[i].item;
	struct cover_level *level = &cover->levels[i];

	level->taken = true;
	level->previous = path->last;
	level->cost = path->cost;
	level->gpus = path->gpus;
	path->last = i;
	path->cost = cost_add(&path->cost, &item->cost);
	path->gpus |= item->gpus;
	for (int r = 0; r < cover->need_count; r++)
		path->lacking[r] -= item->gives[r];
}

static void put_back(cover_t *cover, path_t *path)
{
	const cover_item_t *item = cover->ranks[path->last].item;
	struct cover_level *level = &cover->levels[path->last];

	level->taken = false;
	path->last = level->previous;
	path->cost = level->cost;
	path->gpus = level->gpus;
	for (int r = 0; r < cover->need_count; r++)
		path->lacking[r] += item->gives[r];
}

static bool keep_if_best(cover_t *cover, const path_t *path)
{
	cost_t cost = path->cost;

	if (cost_compare_loss(&cost, &cover->cost) > 0)
		return false;
	if (cover->distance)
		cost.distance = cover->distance(cover->arg, path->gpus);
	if (cost_compare(&cost, &cover->cost) >= 0)
		return false;
	cover->cost = cost;
	cover->chosen_count = 0;
	for (int i = path->last; i >= 0; i = cover->levels[i].previous)
		cover->chosen[cover->chosen_count++] =
			cover->ranks[i].item->candidate;
	*cover->effort += cover->chosen_count;
	return true;
}

static bool search(cover_t *cover, path_t *path, int64_t steps)
{
	int64_t limit = *cover->effort + cover->item_count + 1 + steps;
	bool found = false;
	int next = 0;

	while (++*cover->effort <= limit) {
		if (is_covered(cover, path)) {
			found |= keep_if_best(cover, path);
		} else if (is_promising(cover, path, next)) {
			if (is_useful(cover, path, next))
				take(cover, path, next);
			next++;
			continue;
		}
		if (path->last < 0)
			return found;
		next = path->last + 1;
		put_back(cover, path);
	}
	cover->proven = false;
	return found;
}

bool cover_solve(cover_t *cover, const cost_t *bound, int64_t steps)
{
	double got[COVER_MAX_NEEDS], margin, least;
	path_t path = { .cost = cover->fixed, .last = -1 };

	cover->cost = *bound;
	cover->proven = true;
	if (!has_enough(cover))
		return false;

	for (int r = 0; r < cover->need_count; r++) {
		path.lacking[r] = cover->needs[r];
		path.price[r] = 1 / (double) cover->needs[r];
	}
	if (steps >= STEPS_WORTH_TUNING && cover->need_count > 1)
		tune_prices(cover, path.price);
	least = rank_items(cover, path.price, got, &margin);
	if (least * (1 - TOLERANCE) > bound->work)
		return false;
	for (int r = 0; r < cover->need_count; r++)
		path.price[r] *= margin;
	prepare_levels(cover, path.price);
	return search(cover, &path, steps);
}
