/* Keeping what the allocator picks within a quota (A1). */
#include "plugin/controller/placement/placement.h"
#include "plugin/controller/placement/node.h"
#include "plugin/controller/quota/fit.h"
#include "plugin/controller/records/resources.h"

typedef struct {
	job_test_t *test;
	const sclass_quota_t *quota;
	sclass_tally_t room;
	bitstr_t *offered;
	uint64_t *hidden; /* by node index: GPUs that it must not get */
} attempt_t;

/* The first limit that the picked GPUs would exceed, or -1. */
static int exceeded_limit(const attempt_t *attempt)
{
	for (int i = 0; i < attempt->quota->count; i++) {
		int64_t gpus = 0;

		FOR_EACH_NODE (index, attempt->test->nodes)
			gpus += job_picked_gpus(attempt->test->job,
						node_record_table_ptr[index],
						attempt->quota->limits[i].type);
		if (gpus > MAX(attempt->room.by_limit[i], 0))
			return i;
	}
	return -1;
}

static void keep_small_nodes(attempt_t *attempt, int limit)
{
	const char *type = attempt->quota->limits[limit].type;
	int64_t room = MAX(attempt->room.by_limit[limit], 0);

	FOR_EACH_NODE (index, attempt->offered)
		if (node_implied_gpu_count(node_record_table_ptr[index], type) *
			    attempt->test->min_nodes >
		    room)
			bit_clear(attempt->offered, index);
}

/* Leaves `room` free GPUs of the type, on `nodes`. Returns the rest of it. */
static int64_t ration(attempt_t *attempt, bitstr_t *nodes, const char *type,
		      int64_t room)
{
	FOR_EACH_NODE (index, nodes) {
		const node_record_t *node = node_record_table_ptr[index];
		node_gpus_t gpus;
		uint64_t excess;

		if (!node_gpu_count(node, type))
			continue;
		if (!node_gpus_read(node, &gpus)) {
			bit_clear(attempt->offered, index);
			continue;
		}
		excess = gpus.free & node_gpus_of_type(node, type);
		for (; excess && room > 0; room--)
			excess &= excess - 1;
		attempt->hidden[index] |= excess;
	}
	return room;
}

/* The nodes that cons_tres wanted get the room first. */
static void ration_type(attempt_t *attempt, int limit)
{
	const char *type = attempt->quota->limits[limit].type;
	bitstr_t *others = bit_copy(attempt->offered);
	int64_t room = attempt->room.by_limit[limit];

	if (!attempt->hidden)
		attempt->hidden = xcalloc(node_record_count, sizeof(uint64_t));
	bit_and_not(others, attempt->test->nodes);
	room = ration(attempt, attempt->test->nodes, type, room);
	ration(attempt, others, type, room);
	FREE_NULL_BITMAP(others);
}

static void set_hidden(const attempt_t *attempt, bool hide)
{
	node_gpus_t gpus;

	for (int i = 0; attempt->hidden && i < node_record_count; i++)
		if (attempt->hidden[i] &&
		    node_gpus_read(node_record_table_ptr[i], &gpus))
			(hide ? node_gpus_hide :
				node_gpus_unhide)(&gpus, attempt->hidden[i]);
}

static int allocate(attempt_t *attempt)
{
	int rc;

	bit_copybits(attempt->test->nodes, attempt->offered);
	set_hidden(attempt, true);
	rc = placement_allocate(attempt->test);
	set_hidden(attempt, false);
	return rc;
}

/* Leaves cons_tres less to choose from. False if nothing is left to take. */
static bool narrow(attempt_t *attempt, int limit)
{
	job_test_t *test = attempt->test;
	uint32_t count = bit_set_count(test->nodes);
	int64_t gpus = 0;

	if (count > test->min_nodes) {
		FOR_EACH_NODE (index, test->nodes)
			gpus += job_picked_gpus(
				test->job, node_record_table_ptr[index],
				attempt->quota->limits[limit].type);
		count = (uint32_t) (count *
				    MAX(attempt->room.by_limit[limit], 0) /
				    MAX(gpus, 1));
		count = MAX(count, test->min_nodes);
		if (count < test->req_nodes) {
			test->req_nodes = test->max_nodes = count;
			return true;
		}
	}
	if (compat_wants_whole_nodes(test->job))
		keep_small_nodes(attempt, limit);
	else if (attempt->quota->limits[limit].type)
		ration_type(attempt, limit);
	else
		return false;
	return true;
}

int quota_allocate(job_test_t *test, const sclass_quota_t *quota,
		   const sclass_tally_t *room)
{
	attempt_t attempt = { .test = test, .quota = quota };
	int rc, limit, tries;

	if (!quota)
		return placement_allocate(test);
	attempt.room = *room;
	attempt.offered = bit_copy(test->nodes);
	tries = quota->count + 2;
	while ((rc = allocate(&attempt)) == SLURM_SUCCESS &&
	       (limit = exceeded_limit(&attempt)) >= 0) {
		free_job_resources(&test->job->job_resrcs);
		if (!tries-- || !narrow(&attempt, limit)) {
			rc = ESLURM_NODES_BUSY;
			break;
		}
	}
	FREE_NULL_BITMAP(attempt.offered);
	xfree(attempt.hidden);
	return rc;
}
