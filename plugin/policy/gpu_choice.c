/* Which of a node's free GPUs a job gets (T1). */
#include "sclass/placement.h"

typedef struct {
	const sclass_gpu_graph_t *graph;
	const sclass_gpu_request_t *request;
	int group_of[SCLASS_MAX_GPUS];
	int missing[SCLASS_MAX_GPU_GROUPS]; /* from the set being built */
	uint64_t twins[SCLASS_MAX_GPUS]; /* later GPUs that could stand in */
	int free_sum;
	int steps_left;
	sclass_gpu_choice_t best;
} search_t;

static const sclass_links_t no_links = { .weakest = SCLASS_MAX_LINK };

/* `links` are those of `set`; the result is those of `set` and `gpu`. */
static sclass_links_t links_with(const sclass_gpu_graph_t *graph,
				 sclass_links_t links, uint64_t set, int gpu)
{
	FOR_EACH_GPU (other, set) {
		int link = graph->link[gpu][other];

		links.sum += link;
		if (link < links.weakest)
			links.weakest = link;
	}
	return links;
}

static sclass_links_t links_of(const sclass_gpu_graph_t *graph, uint64_t set)
{
	sclass_links_t links = no_links;

	FOR_EACH_GPU (gpu, set)
		links = links_with(graph, links, set & (SCLASS_GPU(gpu) - 1),
				   gpu);
	return links;
}

/* Above 0 if `a` is better. */
static int compare_links(sclass_links_t a, sclass_links_t b)
{
	return a.weakest != b.weakest ? a.weakest - b.weakest : a.sum - b.sum;
}

/* Counts the set's GPUs by socket, and returns the sockets as a mask. */
static uint64_t count_by_socket(const sclass_gpu_graph_t *graph, uint64_t set,
				uint8_t *counts)
{
	uint64_t sockets = 0;

	FOR_EACH_GPU (gpu, set) {
		counts[graph->socket[gpu]]++;
		sockets |= SCLASS_GPU(graph->socket[gpu]);
	}
	return sockets;
}

static int socket_pairs(const sclass_gpu_graph_t *graph, uint64_t set)
{
	uint8_t seen[SCLASS_MAX_GPUS] = { 0 };
	int pairs = 0;

	FOR_EACH_GPU (gpu, set)
		pairs += seen[graph->socket[gpu]]++;
	return pairs;
}

static bool is_better(const sclass_gpu_choice_t *a,
		      const sclass_gpu_choice_t *b)
{
	const int gains[] = {
		compare_links(a->links, b->links),
		b->sockets - a->sockets,
		compare_links(a->left, b->left),
		a->left_socket_pairs - b->left_socket_pairs,
		b->starved - a->starved,
	};

	for (unsigned i = 0; i < sizeof(gains) / sizeof(*gains); i++)
		if (gains[i])
			return gains[i] > 0;
	return false;
}

/* Keep a complete set if it is allowed and the best so far. */
static void consider(search_t *search, uint64_t set, sclass_links_t links)
{
	const sclass_gpu_graph_t *graph = search->graph;
	const sclass_gpu_request_t *request = search->request;
	uint64_t left = request->free & ~set;
	sclass_gpu_choice_t choice = { .gpus = set, .links = links };
	uint8_t counts[SCLASS_MAX_GPUS] = { 0 };

	if (search->best.gpus && compare_links(links, search->best.links) < 0)
		return;
	choice.sockets = sclass_gpu_count(count_by_socket(graph, set, counts));
	if (request->per_socket)
		FOR_EACH_GPU (gpu, set)
			if (counts[graph->socket[gpu]] != request->per_socket)
				return;
	choice.left = links_of(graph, left);
	choice.left_socket_pairs = socket_pairs(graph, left);
	choice.starved = sclass_gpu_count(set & request->starved);
	choice.cut = search->free_sum - links.sum - choice.left.sum;
	if (!search->best.gpus || is_better(&choice, &search->best))
		search->best = choice;
}

/* Whether exchanging the two changes nothing that T1 looks at. */
static bool are_twins(const search_t *search, int a, int b)
{
	const sclass_gpu_graph_t *graph = search->graph;
	uint64_t pair = SCLASS_GPU(a) | SCLASS_GPU(b);

	if (graph->socket[a] != graph->socket[b] ||
	    search->group_of[a] != search->group_of[b] ||
	    sclass_gpu_count(search->request->starved & pair) == 1)
		return false;
	FOR_EACH_GPU (other, search->request->free & ~pair)
		if (graph->link[a][other] != graph->link[b][other])
			return false;
	return true;
}

static void find_twins(search_t *search, uint64_t unsorted)
{
	while (unsorted) {
		int first = sclass_gpu_next(unsorted, 0);
		uint64_t alike = SCLASS_GPU(first);

		FOR_EACH_GPU (gpu, unsorted & ~SCLASS_GPU(first))
			if (are_twins(search, first, gpu))
				alike |= SCLASS_GPU(gpu);
		FOR_EACH_GPU (gpu, alike)
			search->twins[gpu] = alike & ~(SCLASS_GPU(gpu) * 2 - 1);
		unsorted &= ~alike;
	}
}

static bool can_complete(const search_t *search, uint64_t open)
{
	for (int i = 0; i < search->request->group_count; i++)
		if (sclass_gpu_count(open & search->request->groups[i].among) <
		    search->missing[i])
			return false;
	return true;
}

/* Count `gpu` as taken, and return what is still open beside it. */
static uint64_t take(search_t *search, int gpu, uint64_t open)
{
	int group = search->group_of[gpu];

	if (--search->missing[group] == 0)
		open &= ~search->request->groups[group].among;
	return open & ~SCLASS_GPU(gpu);
}

/* Try the ways to add `wanted` of the `open` GPUs to `set`, lowest first. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are GPUs */
static void explore(search_t *search, uint64_t set, sclass_links_t links,
		    uint64_t open, int wanted)
{
	if (!wanted) {
		consider(search, set, links);
		return;
	}
	while (can_complete(search, open) && search->steps_left-- > 0) {
		int gpu = __builtin_ctzll(open);
		sclass_links_t with =
			links_with(search->graph, links, set, gpu);

		if (with.weakest >= search->best.links.weakest) {
			explore(search, set | SCLASS_GPU(gpu), with,
				take(search, gpu, open), wanted - 1);
			search->missing[search->group_of[gpu]]++;
		}
		/* A twin in its place would give the same sets again. */
		open &= ~(SCLASS_GPU(gpu) | search->twins[gpu]);
	}
}

/* Start with `gpu`, and keep adding the GPU that is closest to the set. */
static void grow(search_t *search, int gpu, uint64_t open)
{
	const sclass_gpu_graph_t *graph = search->graph;
	sclass_links_t to_set[SCLASS_MAX_GPUS];
	sclass_links_t links = no_links;
	uint64_t set = 0;

	FOR_EACH_GPU (other, open)
		to_set[other] = no_links;
	while (gpu >= 0) {
		int last = gpu;

		links = links_with(graph, links, set, last);
		set |= SCLASS_GPU(last);
		open = take(search, last, open);
		gpu = -1;
		FOR_EACH_GPU (other, open) {
			int gain;

			to_set[other] = links_with(graph, to_set[other],
						   SCLASS_GPU(last), other);
			gain = gpu < 0 ? 1 :
					 compare_links(to_set[other],
						       to_set[gpu]);
			if (gain > 0 ||
			    (!gain &&
			     graph->socket[gpu] != graph->socket[last] &&
			     graph->socket[other] == graph->socket[last]))
				gpu = other;
		}
	}
	FOR_EACH_GPU (member, set)
		search->missing[search->group_of[member]]++;
	consider(search, set, links);
}

static void grow_from_each(search_t *search, uint64_t open)
{
	uint64_t seeds = open;

	while (seeds) {
		int seed = sclass_gpu_next(seeds, 0);

		grow(search, seed, open);
		seeds &= ~(SCLASS_GPU(seed) | search->twins[seed]);
	}
}

bool sclass_gpus_choose(const sclass_gpu_graph_t *graph,
			const sclass_gpu_request_t *request,
			sclass_effort_t effort, sclass_gpu_choice_t *choice)
{
	search_t search = {
		.graph = graph,
		.request = request,
		.steps_left = (int) effort,
	};
	uint64_t open = 0;
	int wanted = 0;

	for (int i = 0; i < request->group_count; i++) {
		const sclass_gpu_group_t *group = &request->groups[i];

		if (group->wanted <= 0)
			continue;
		if (group->among & (open | ~request->free))
			return false;
		FOR_EACH_GPU (gpu, group->among)
			search.group_of[gpu] = i;
		search.missing[i] = group->wanted;
		wanted += group->wanted;
		open |= group->among;
	}
	if (!wanted || !can_complete(&search, open))
		return false;
	search.free_sum = links_of(graph, request->free).sum;
	find_twins(&search, open);
	explore(&search, 0, no_links, open, wanted);
	if (search.steps_left < 0)
		grow_from_each(&search, open);
	*choice = search.best;
	return choice->gpus != 0;
}

int64_t sclass_gpus_quality(const sclass_gpu_choice_t *choice)
{
	/* The sum of 64 GPUs' links is below 2^21. */
	return (int64_t) choice->links.weakest << 32 |
	       (int64_t) choice->links.sum << 8 |
	       (SCLASS_MAX_GPUS + 1 - choice->sockets);
}
