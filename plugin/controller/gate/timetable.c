/* When the CPUs, memory and GPUs of each node come free. */
#include <stdlib.h>

#include "plugin/controller/answers/neighbours.h"
#include "plugin/controller/gate/timetable.h"
#include "plugin/controller/controls/controls.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/records/resources.h"
#include "plugin/controller/victim/victim.h"

/* Backfill starts a job's components once their times have come, ready or not.
 */
#define HET_MARGIN 60

#define KINDS (SCLASS_GPUS + 1)

typedef struct {
	int64_t of[KINDS];
} lot_t;

/* What a job gives back on one node. */
typedef struct {
	time_t time;
	int node;
	lot_t lot;
	uint32_t job_id, grace;
	sclass_class_t class; /* none if it cannot be stopped */
	int queue;
} release_t;

static SCLASS_ARRAY(release_t) releases;
static bool is_valid, is_sorted;
static sclass_class_t lowest_class; /* that can be stopped */
static lot_t *capacity, *held; /* by node index */
static int node_count;

/* Sums up the portions from `*at` on that are on one node. */
static lot_t next_lot(const portions_t *portions, int *at)
{
	int first = *at;
	lot_t lot = { 0 };

	for (; *at < portions->count &&
	       portions->items[*at].node == portions->items[first].node;
	     ++*at)
		if (portions->items[*at].resource.name < KINDS)
			lot.of[portions->items[*at].resource.name] +=
				portions->items[*at].count;
	return lot;
}

static void lot_add(lot_t *lot, const lot_t *other, int64_t factor)
{
	for (int i = 0; i < KINDS; i++)
		lot->of[i] += factor * other->of[i];
}

static int add_job(void *item, void *unused)
{
	job_record_t *job = item;
	portions_t portions = { 0 };
	release_t release = { .time = job->end_time, .job_id = job->job_id };
	const queue_t *queue;

	(void) unused;
	if (!job_is_active(job))
		return 0;
	if ((queue = queue_find(job->part_ptr)) &&
	    !controls_pause(queue->name) && job_is_stoppable(job_leader(job))) {
		release.class = queue_job_class(queue, job);
		release.queue = queue->index;
		release.grace = victim_grace(job);
	}
	if (release.class)
		lowest_class = MIN(lowest_class, release.class);
	job_add_portions(&portions, job);
	for (int at = 0; at < portions.count;) {
		release.node = portions.items[at].node;
		release.lot = next_lot(&portions, &at);
		SCLASS_APPEND(releases, release);
		lot_add(&held[release.node], &release.lot, 1);
	}
	free(portions.items);
	is_sorted = false;
	return 0;
}

void timetable_job_started(job_record_t *job)
{
	if (is_valid && node_count == node_record_count)
		add_job(job, NULL);
}

void timetable_forget(void)
{
	is_valid = false;
}

static void rebuild(void)
{
	portions_t portions = { 0 };

	node_count = node_record_count;
	xfree(capacity);
	xfree(held);
	capacity = xcalloc(node_count + 1, sizeof(*capacity));
	held = xcalloc(node_count + 1, sizeof(*held));
	for (int i = 0; i < node_count; i++) {
		int at = portions.count = 0;

		if (node_record_table_ptr[i])
			node_add_portions(&portions, node_record_table_ptr[i]);
		capacity[i] = next_lot(&portions, &at);
	}
	free(portions.items);
	releases.count = 0;
	lowest_class = SCLASS_HIGH;
	list_for_each(job_list, add_job, NULL);
	is_valid = true;
}

static int compare_releases(const void *left, const void *right)
{
	const release_t *a = left, *b = right;

	return (a->time > b->time) - (a->time < b->time);
}

static void update(void)
{
	if (!is_valid || node_count != node_record_count)
		rebuild();
	if (!is_sorted && releases.count)
		qsort(releases.items, releases.count, sizeof(release_t),
		      compare_releases);
	is_sorted = true;
}

/* The job for which the times are asked. */
typedef struct {
	sclass_class_t class; /* none if it cannot preempt */
	int queue;
	time_t now; /* or later, for a heterogeneous job */
} asker_t;

static asker_t asker_of(const job_record_t *job)
{
	const queue_t *queue = queue_find(job->part_ptr);
	bool may_preempt = queue && !controls_pause(queue->name);

	return (asker_t){ may_preempt ? queue_job_class(queue, job) :
					SCLASS_NO_CLASS,
			  queue ? queue->index : -1,
			  time(NULL) + (job->het_job_id ? HET_MARGIN : 0) };
}

/* When it would come free by a preemption, if that is sooner; or else 0. */
static time_t hastened(const asker_t *asker, const release_t *release)
{
	time_t time = asker->now + release->grace + 1;

	return release->class && time < release->time &&
			       sclass_may_preempt(asker->class, release->class,
						  asker->queue ==
							  release->queue) ?
		       time :
		       0;
}

int timetable_will_run(const job_test_t *test)
{
	asker_t asker = asker_of(test->job);
	SCLASS_ARRAY(release_t) saved = { 0 };
	int rc;

	if (asker.class > SCLASS_SHARED_CLUSTER)
		update();
	for (int i = 0;
	     asker.class > MAX(lowest_class, SCLASS_SHARED_CLUSTER) &&
	     i < releases.count;
	     i++) {
		const release_t *release = &releases.items[i];
		time_t time = hastened(&asker, release);
		job_record_t *job =
			time && bit_test(test->nodes, release->node) ?
				find_job_record(release->job_id) :
				NULL;

		if (!job || job->end_time <= time)
			continue;
		SCLASS_APPEND(saved, (release_t){ .time = job->end_time,
						  .job_id = job->job_id });
		job->end_time = time;
	}
	rc = allocator_test(test);
	for (int i = 0; i < saved.count; i++)
		find_job_record(saved.items[i].job_id)->end_time =
			saved.items[i].time;
	free(saved.items);
	return rc;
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

time_t timetable_keep_soonest(const job_record_t *job, bitstr_t *nodes,
			      const sclass_demand_t *demand, int64_t count)
{
	sclass_amount_t amount = sclass_demand_least(demand);
	lot_t least = { { amount.of[SCLASS_CPUS], amount.of[SCLASS_MEMORY],
			  amount.of[SCLASS_GPUS] } };
	asker_t asker = asker_of(job);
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
	/* Victims first, in a pass of their own. */
	for (int victims = asker.class > lowest_class; victims >= 0;
	     victims--) {
		for (int i = 0; count && i < releases.count; i++) {
			const release_t *release = &releases.items[i];
			lot_t *lack = &lacks[release->node];
			time_t time = is_lacking(lack) ?
					      hastened(&asker, release) :
					      0;

			if (!is_lacking(lack) || (time != 0) != victims)
				continue;
			lot_add(lack, &release->lot, -1);
			if (is_lacking(lack))
				continue;
			bit_set(nodes, release->node);
			last = MAX(last, time ? time : release->time);
			count--;
		}
	}
	xfree(lacks);
	return last;
}
