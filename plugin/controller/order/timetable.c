/* When the CPUs, memory and GPUs of each node come free. */
#include <stdlib.h>

#include "plugin/controller/records/jobs.h"
#include "plugin/controller/order/standing.h"
#include "plugin/controller/order/timetable.h"

#define KINDS (RESOURCE_GPUS + 1)

typedef struct {
	int64_t of[KINDS];
} lot_t;

/* What a job gives back on one node. */
typedef struct {
	time_t time;
	int node;
	lot_t lot;
} release_t;

static release_t *releases;
static int release_count, release_size;
static bool is_sorted;
static lot_t *capacity, *held; /* by node index */
static int node_count;
static uint64_t made_in; /* an epoch */

static lot_t lot_of(sclass_amount_t amount)
{
	return (lot_t){ { amount.of[RESOURCE_CPUS], amount.of[RESOURCE_MEMORY],
			  amount.of[RESOURCE_GPUS] } };
}

static void lot_add(lot_t *lot, const lot_t *other, int64_t factor)
{
	for (int i = 0; i < KINDS; i++)
		lot->of[i] += factor * other->of[i];
}

static int add_job(void *item, void *unused)
{
	const job_record_t *job = item;
	kinds_t kinds = kinds_basic();
	int nth = 0;

	(void) unused;
	if (!job_is_active(job))
		return 0;
	FOR_EACH_NODE (index, job->job_resrcs->node_bitmap) {
		lot_t lot = lot_of(job_holding(job, nth++, &kinds).amount);

		if (index >= node_count)
			break;
		if (release_count == release_size) {
			release_size = 2 * release_size + 64;
			xrecalloc(releases, release_size, sizeof(*releases));
		}
		releases[release_count++] =
			(release_t){ job->end_time, index, lot };
		lot_add(&held[index], &lot, 1);
	}
	is_sorted = false;
	return 0;
}

void timetable_job_started(job_record_t *job)
{
	if (made_in == standing_epoch())
		add_job(job, NULL);
}

static void rebuild(void)
{
	kinds_t kinds = kinds_basic();

	made_in = standing_epoch();
	node_count = node_record_count;
	xfree(capacity);
	xfree(held);
	capacity = xcalloc(node_count + 1, sizeof(*capacity));
	held = xcalloc(node_count + 1, sizeof(*held));
	for (int i = 0; i < node_count; i++)
		if (node_record_table_ptr[i])
			capacity[i] = lot_of(node_capacity(
				node_record_table_ptr[i], &kinds));
	release_count = 0;
	list_for_each(job_list, add_job, NULL);
}

static int compare_releases(const void *left, const void *right)
{
	const release_t *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

static void update(void)
{
	if (made_in != standing_epoch() || node_count != node_record_count)
		rebuild();
	if (!is_sorted && release_count)
		qsort(releases, release_count, sizeof(*releases),
		      compare_releases);
	is_sorted = true;
}

static bool is_lacking(const lot_t *lack)
{
	for (int i = 0; i < KINDS; i++)
		if (lack->of[i] > 0)
			return true;
	return false;
}

/* What must be given back on a node before the job has room there. */
static lot_t lack_on(int index, const lot_t *least, bool whole_node)
{
	lot_t lack = held[index];

	for (int i = 0; i < KINDS; i++) {
		int64_t beside = capacity[index].of[i] - least->of[i];

		if (!whole_node || beside < 0)
			lack.of[i] = least->of[i] ? lack.of[i] - beside : 0;
	}
	return lack;
}

time_t timetable_keep_soonest(bitstr_t *nodes, const sclass_demand_t *demand,
			      int64_t count)
{
	lot_t least = lot_of(demand_least(demand));
	time_t last = 0;
	lot_t *lacks;

	update();
	lacks = xcalloc(node_count + 1, sizeof(*lacks));
	FOR_EACH_NODE (index, nodes) {
		if (index < node_count)
			lacks[index] =
				lack_on(index, &least, demand->whole_nodes);
		if (index >= node_count || !count || is_lacking(&lacks[index]))
			bit_clear(nodes, index);
		else
			count--;
	}
	for (int i = 0; count && i < release_count; i++) {
		lot_t *lack = &lacks[releases[i].node];

		if (!is_lacking(lack))
			continue;
		lot_add(lack, &releases[i].lot, -1);
		if (!is_lacking(lack)) {
			bit_set(nodes, releases[i].node);
			last = releases[i].time;
			count--;
		}
	}
	xfree(lacks);
	return last;
}
