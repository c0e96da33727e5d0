/* The choice of GPUs (T1), on known machines and against brute force. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sclass/placement.h"

#define KEY_COUNT 7

static unsigned short seed[3] = { 4, 1, 1 };

static int random_below(int limit)
{
	return (int) (nrand48(seed) % limit);
}

static uint64_t first_gpus(int count)
{
	return count == 64 ? UINT64_MAX : SCLASS_GPU(count) - 1;
}

static void set_link(sclass_gpu_graph_t *graph, int a, int b, int link)
{
	graph->link[a][b] = graph->link[b][a] = link;
}

/* Islands of `size` GPUs, half of them on each of two sockets. */
static sclass_gpu_graph_t islands(int count, int size, int link)
{
	sclass_gpu_graph_t graph = { .count = count };

	for (int a = 0; a < count; a++) {
		graph.socket[a] = a >= count / 2;
		for (int b = 0; b < a; b++)
			set_link(&graph, a, b, a / size == b / size ? link : 0);
	}
	return graph;
}

/* A DGX-1 with V100s: two full squares and the cube's edges, some doubled. */
static sclass_gpu_graph_t cube_mesh(void)
{
	static const int doubled[][2] = { { 0, 3 }, { 1, 2 }, { 2, 3 },
					  { 4, 7 }, { 5, 6 }, { 6, 7 },
					  { 0, 4 }, { 1, 5 } };
	sclass_gpu_graph_t graph = islands(8, 4, 1);

	set_link(&graph, 2, 6, 1);
	set_link(&graph, 3, 7, 1);
	for (int i = 0; i < 8; i++)
		set_link(&graph, doubled[i][0], doubled[i][1], 2);
	return graph;
}

/* GPUs of one kind have the same links, so few kinds make many twins. */
static sclass_gpu_graph_t random_graph(int count, int kinds)
{
	sclass_gpu_graph_t by_kind = { 0 }, graph = { .count = count };
	int levels = 1 + random_below(5), sockets = 1 + random_below(4);
	int kind[SCLASS_MAX_GPUS];

	for (int a = 0; a < kinds; a++)
		for (int b = 0; b <= a; b++)
			set_link(&by_kind, a, b, random_below(levels));
	for (int a = 0; a < count; a++) {
		kind[a] = kinds == count ? a : random_below(kinds);
		graph.socket[a] = random_below(sockets);
		for (int b = 0; b < a; b++)
			set_link(&graph, a, b, by_kind.link[kind[a]][kind[b]]);
	}
	return graph;
}

static sclass_gpu_request_t any_of(uint64_t free, int wanted)
{
	return (sclass_gpu_request_t){
		.free = free,
		.group_count = 1,
		.groups = { { .among = free, .wanted = wanted } },
	};
}

static uint64_t choose(const sclass_gpu_graph_t *graph,
		       sclass_gpu_request_t request, sclass_effort_t effort)
{
	sclass_gpu_choice_t choice;

	return sclass_gpus_choose(graph, &request, effort, &choice) ?
		       choice.gpus :
		       0;
}

static uint64_t best(const sclass_gpu_graph_t *graph, uint64_t free, int wanted)
{
	return choose(graph, any_of(free, wanted), SCLASS_SEARCH_THOROUGH);
}

typedef struct {
	int weakest, sum, socket_pairs, sockets;
	int on_socket[4];
} measure_t;

static measure_t measure(const sclass_gpu_graph_t *graph, uint64_t set)
{
	measure_t m = { .weakest = SCLASS_MAX_LINK };

	for (int a = 0; a < graph->count; a++) {
		if (!(set >> a & 1))
			continue;
		m.sockets += !m.on_socket[graph->socket[a]]++;
		for (int b = 0; b < a; b++) {
			if (!(set >> b & 1))
				continue;
			if (graph->link[a][b] < m.weakest)
				m.weakest = graph->link[a][b];
			m.sum += graph->link[a][b];
			m.socket_pairs += graph->socket[a] == graph->socket[b];
		}
	}
	return m;
}

static bool is_allowed(const sclass_gpu_graph_t *graph,
		       const sclass_gpu_request_t *request, uint64_t set)
{
	measure_t m;

	for (int i = 0; i < request->group_count; i++)
		if (sclass_gpu_count(set & request->groups[i].among) !=
		    request->groups[i].wanted)
			return false;
	m = measure(graph, set);
	for (int i = 0; i < 4 && request->per_socket; i++)
		if (m.on_socket[i] && m.on_socket[i] != request->per_socket)
			return false;
	return true;
}

/* Whether `a` has the first GPU in which the two differ. */
static bool is_lower(uint64_t a, uint64_t b)
{
	return (a ^ b) & -(a ^ b) & a;
}

static uint64_t brute_force(const sclass_gpu_graph_t *graph,
			    const sclass_gpu_request_t *request)
{
	int best_keys[KEY_COUNT] = { -1 };
	uint64_t found = 0, open = 0;

	for (int i = 0; i < request->group_count; i++)
		open |= request->groups[i].among;
	for (uint64_t set = open; set; set = (set - 1) & open) {
		if (!is_allowed(graph, request, set))
			continue;

		measure_t own = measure(graph, set);
		measure_t left = measure(graph, request->free & ~set);
		int keys[KEY_COUNT] = {
			own.weakest,
			own.sum,
			-own.sockets,
			left.weakest,
			left.sum,
			left.socket_pairs,
			-sclass_gpu_count(set & request->starved),
		};
		int at = 0;

		while (at < KEY_COUNT && keys[at] == best_keys[at])
			at++;
		if (at < KEY_COUNT ? keys[at] > best_keys[at] :
				     is_lower(set, found)) {
			memcpy(best_keys, keys, sizeof(keys));
			found = set;
		}
	}
	return found;
}

static void assert_optimal(const sclass_gpu_graph_t *graph,
			   sclass_gpu_request_t request, sclass_effort_t effort)
{
	assert_int_equal(choose(graph, request, effort),
			 brute_force(graph, &request));
}

static void small_jobs_leave_a_whole_island(void **state)
{
	sclass_gpu_graph_t graph = islands(8, 4, 2);

	(void) state;
	assert_int_equal(best(&graph, 0xff, 1), 0x01);
	assert_int_equal(best(&graph, 0xfe, 1), 0x02);
	assert_int_equal(best(&graph, 0xfc, 1), 0x04);
	assert_int_equal(best(&graph, 0xf8, 1), 0x08);
	assert_int_equal(best(&graph, 0xf0, 4), 0xf0);
	assert_int_equal(best(&graph, 0x3f, 2), 0x30);
}

static void sockets_alone_are_packed_as_islands_are(void **state)
{
	sclass_gpu_graph_t graph = islands(8, 4, 0);

	(void) state;
	assert_int_equal(best(&graph, 0x7f, 1), 0x10);
	assert_int_equal(best(&graph, 0xf6, 3), 0x70);
}

static void the_weakest_link_counts_before_the_sum(void **state)
{
	sclass_gpu_graph_t graph = islands(6, 3, 1);

	(void) state;
	set_link(&graph, 0, 1, 100);
	set_link(&graph, 0, 2, 100);
	set_link(&graph, 1, 2, 0);
	assert_int_equal(best(&graph, 0x3f, 3), 0x38);
}

static void a_request_that_cannot_be_met_gets_nothing(void **state)
{
	sclass_gpu_graph_t graph = islands(8, 4, 2);
	sclass_gpu_request_t overlapping = any_of(0xff, 1);
	sclass_gpu_request_t taken = any_of(0x0f, 1);

	(void) state;
	overlapping.groups[overlapping.group_count++] = taken.groups[0];
	taken.free = 0x0e;
	assert_int_equal(best(&graph, 0x07, 4), 0);
	assert_int_equal(best(&graph, 0xff, 0), 0);
	assert_int_equal(choose(&graph, overlapping, SCLASS_SEARCH_QUICK), 0);
	assert_int_equal(choose(&graph, taken, SCLASS_SEARCH_QUICK), 0);
}

static void every_state_of_the_cube_mesh_equals_brute_force(void **state)
{
	sclass_gpu_graph_t graph = cube_mesh();

	(void) state;
	for (uint64_t free = 1; free < 256; free++)
		for (int wanted = 1; wanted <= 8; wanted++)
			assert_optimal(&graph, any_of(free, wanted),
				       SCLASS_SEARCH_QUICK);
}

static sclass_gpu_request_t random_request(int count)
{
	uint64_t half = nrand48(seed);
	uint64_t free = first_gpus(count) & (half | nrand48(seed));
	sclass_gpu_request_t request =
		any_of(free, 1 + random_below(count / 2 + 1));
	uint64_t type = nrand48(seed);

	if (!random_below(3)) {
		request.groups[0].among &= type;
		request.groups[0].wanted = 1 + random_below(3);
		request.groups[1].among = free & ~type;
		request.groups[1].wanted = random_below(3);
		request.group_count = 2;
	}
	if (!random_below(3))
		request.starved = nrand48(seed);
	if (!random_below(6))
		request.per_socket = 1 + random_below(2);
	return request;
}

static void random_requests_on_random_graphs_equal_brute_force(void **state)
{
	(void) state;
	for (int round = 0; round < 3000; round++) {
		int count = 1 + round % 16;
		sclass_gpu_graph_t graph = random_graph(
			count, random_below(2) ? count : 1 + count / 4);

		assert_optimal(&graph, random_request(count),
			       SCLASS_SEARCH_THOROUGH);
	}
}

static void sixteen_free_gpus_equal_brute_force_at_every_size(void **state)
{
	(void) state;
	for (int wanted = 1; wanted <= 16; wanted++) {
		sclass_gpu_graph_t graph = random_graph(16, 16);

		/* With no weakest link to prune by, it sees every set. */
		for (int a = 0; a < 16 && wanted % 2 == 0; a++)
			for (int b = a % 2; b < a; b += 2)
				set_link(&graph, a, b, 0);
		assert_optimal(&graph, any_of(0xffff, wanted),
			       SCLASS_SEARCH_THOROUGH);
	}
}

static void sixty_four_gpus_are_taken_by_whole_islands(void **state)
{
	sclass_gpu_graph_t graph = islands(64, 8, 100);
	uint64_t free = UINT64_MAX & ~(uint64_t) 0x01000101;

	(void) state;
	assert_int_equal(best(&graph, free, 8), 0xff0000);
	assert_int_equal(best(&graph, free, 32), 0xffffffff00000000);
	assert_int_equal(best(&graph, UINT64_MAX, 64), UINT64_MAX);
}

/* No search of every set would end here. */
static void a_clique_hidden_among_sixty_four_unlike_gpus_is_found(void **state)
{
	const uint64_t clique = 0x8421842184218421 & ~(uint64_t) 1;
	sclass_gpu_graph_t graph = random_graph(64, 64);

	(void) state;
	FOR_EACH_GPU (a, clique)
		FOR_EACH_GPU (b, clique & (SCLASS_GPU(a) - 1))
			set_link(&graph, a, b, 50);
	assert_int_equal(
		choose(&graph, any_of(UINT64_MAX, 15), SCLASS_SEARCH_QUICK),
		clique);
	for (int wanted = 16; wanted <= 64; wanted += 8)
		assert_int_equal(
			sclass_gpu_count(best(&graph, UINT64_MAX, wanted)),
			wanted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(small_jobs_leave_a_whole_island),
		cmocka_unit_test(sockets_alone_are_packed_as_islands_are),
		cmocka_unit_test(the_weakest_link_counts_before_the_sum),
		cmocka_unit_test(a_request_that_cannot_be_met_gets_nothing),
		cmocka_unit_test(
			every_state_of_the_cube_mesh_equals_brute_force),
		cmocka_unit_test(
			random_requests_on_random_graphs_equal_brute_force),
		cmocka_unit_test(
			sixteen_free_gpus_equal_brute_force_at_every_size),
		cmocka_unit_test(sixty_four_gpus_are_taken_by_whole_islands),
		cmocka_unit_test(
			a_clique_hidden_among_sixty_four_unlike_gpus_is_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
