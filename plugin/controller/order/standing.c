/* Whether a pending job is waiting, in the policy's sense. */
#include "plugin/controller/order/standing.h"
#include "plugin/controller/order/arrivals.h"
#include "plugin/controller/clock.h"
#include "plugin/controller/records/job_limits.h"
#include "plugin/controller/records/jobs.h"

/* No hook tells of new node features or of a reservation that draws near. */
#define OUTLINE_LIFE (10 * SECOND)
#define OBSTACLE_LIFE SECOND

/* Seconds that nodes have to register, once slurmctld has loaded its state. */
#define REGISTRATION_WAIT 120

static xhash_t *shapes;
static bitstr_t *available, *awaited;
static time_t made_at, seen_at, loaded_at;
static uint64_t epoch = 1, walks;

uint64_t standing_epoch(void)
{
	return epoch;
}

void standing_end_epoch(void)
{
	epoch++;
}

uint64_t standing_new_walk(void)
{
	return ++walks;
}

bitstr_t *standing_available(void)
{
	return available;
}

static void shape_key(void *item, const char **key, uint32_t *length)
{
	*key = (const char *) &((shape_t *) item)->key;
	*length = sizeof(uint64_t);
}

static void destroy_shape(void *item)
{
	shape_t *shape = item;

	outline_destroy(shape->outline);
	xfree(shape);
}

void standing_clear(void)
{
	xhash_free(shapes);
	FREE_NULL_BITMAP(available);
	epoch++;
}

void standing_expect_nodes(void)
{
	loaded_at = time(NULL);
}

/* Takes `nodes` over. */
static void set_available(bitstr_t *nodes)
{
	time_t now = time(NULL);

	bit_and_not(nodes, rs_node_bitmap);
	if (!available || !bit_equal(nodes, available) ||
	    last_resv_update >= made_at) {
		standing_clear();
		shapes = xhash_init(shape_key, destroy_shape);
		made_at = now;
	}
	FREE_NULL_BITMAP(available);
	available = nodes;
	epoch += now != seen_at;
	seen_at = now;
}

static bool is_awaited(const node_record_t *node)
{
	return node && !node->slurmd_start_time && !IS_NODE_NO_RESPOND(node) &&
	       !IS_NODE_DOWN(node) && !IS_NODE_FUTURE(node) &&
	       !IS_NODE_DRAIN(node) && !IS_NODE_FAIL(node) &&
	       !IS_NODE_CLOUD(node) && !IS_NODE_POWERED_DOWN(node) &&
	       !IS_NODE_POWERING_DOWN(node) && !IS_NODE_POWERING_UP(node);
}

/* No job that needs such a node may lose its turn or its claim meanwhile. */
static bitstr_t *with_awaited_nodes(bitstr_t *known)
{
	bool is_early = time(NULL) - loaded_at < REGISTRATION_WAIT;
	bitstr_t *nodes = bit_copy(known);

	FREE_NULL_BITMAP(awaited);
	awaited = bit_alloc(node_record_count);
	for (int i = 0; is_early && i < node_record_count; i++)
		if (is_awaited(node_record_table_ptr[i]))
			bit_set(awaited, i);
	bit_or(nodes, awaited);
	return nodes;
}

bool standing_awaits_any(bitstr_t *nodes)
{
	return bit_overlap_any(nodes, awaited);
}

/* During a pass, Slurm also takes out the nodes that it has set aside. */
void standing_refresh(void)
{
	bitstr_t *nodes;

	nodes = available ? bit_copy(available) :
			    with_awaited_nodes(up_node_bitmap);
	bit_and_not(nodes, avail_node_bitmap);
	FOR_EACH_NODE (index, nodes) {
		const node_record_t *node = node_record_table_ptr[index];

		if (!node || IS_NODE_DOWN(node) || IS_NODE_DRAIN(node) ||
		    IS_NODE_FAIL(node))
			bit_clear(nodes, index);
	}
	bit_or(nodes, avail_node_bitmap);
	set_available(nodes);
}

static void drop_if_old(void *item, void *now)
{
	shape_t *shape = item;

	if (shape->expires <= *(int64_t *) now)
		xhash_delete(shapes, (const char *) &shape->key,
			     sizeof(shape->key));
}

void standing_review(void)
{
	int64_t now = clock_steady();

	set_available(with_awaited_nodes(avail_node_bitmap));
	xhash_walk(shapes, drop_if_old, &now);
	epoch++;
}

static shape_t *shape_of(const seat_t *seat)
{
	const ticket_t *ticket = seat->ticket;
	uint64_t terms = hash_number(ticket->circumstances, ticket->time_limit);
	uint64_t request =
		ticket->is_provisional ? ticket->job_id : ticket->request;
	uint64_t key = hash_number(hash_number(request, terms),
				   seat->lane->queue->index);
	shape_t *shape = xhash_get(shapes, (const char *) &key, sizeof(key));

	if (!shape) {
		shape = xmalloc(sizeof(*shape));
		shape->key = key;
		shape->expires = clock_steady() + OUTLINE_LIFE;
		xhash_add(shapes, shape);
	}
	return shape;
}

void standing_rule_out(shape_t *shape, sclass_why_t why, int64_t life)
{
	shape->outline->obstacle = why;
	shape->expires = clock_steady() + life;
	epoch++;
}

/* `charge` has the earlier components. */
static sclass_why_t find_obstacle(job_record_t *job, charge_t *charge)
{
	if (job->resv_name && job_test_resv_now(job) != SLURM_SUCCESS)
		return SCLASS_WHY_RESERVATION;
	if (job->license_list &&
	    license_job_test(job, time(NULL), true) != SLURM_SUCCESS)
		return SCLASS_WHY_LICENSES;
	charge_add_job(charge, job, NULL);
	return limits_allow(job, charge) ? SCLASS_WHY_UNKNOWN :
					   SCLASS_WHY_LIMIT;
}

static sclass_why_t judge(job_record_t *leader, const queue_t *queue)
{
	part_record_t *part = queue_part(queue);
	sclass_why_t why = SCLASS_WHY_UNKNOWN;
	charge_t charge = { 0 };

	if (!part || !part->node_bitmap || !(part->state_up & PARTITION_SCHED))
		return SCLASS_WHY_IMPOSSIBLE;
	FOR_EACH_COMPONENT (job, leader) {
		job_visit_t visit;

		why = job_visit(&visit, job, part) ?
			      find_obstacle(job, &charge) :
			      SCLASS_WHY_IMPOSSIBLE;
		job_visit_end(&visit);
		if (why)
			break;
	}
	charge_release(&charge);
	return why;
}

/* What does not follow from its shape. */
static sclass_why_t own_obstacle(job_record_t *leader)
{
	sclass_why_t why = arrivals_hindrance(leader);

	if (why)
		return why;
	if (leader->state_reason == FAIL_ACCOUNT ||
	    leader->state_reason == FAIL_QOS)
		return SCLASS_WHY_LIMIT;
	if (job_is_throttled(leader, 0))
		return SCLASS_WHY_THROTTLE;
	FOR_EACH_COMPONENT (job, leader)
		if (job->burst_buffer && bb_g_job_test_stage_in(job, true) != 1)
			return SCLASS_WHY_BURST_BUFFER;
	return SCLASS_WHY_UNKNOWN;
}

static sclass_why_t standing_of(const seat_t *seat, shape_t **found)
{
	const ticket_t *ticket = seat->ticket;
	job_record_t *job;
	sclass_why_t why;
	shape_t *shape;

	if (ticket->is_void)
		return SCLASS_WHY_UNKNOWN;
	/* The end of these two sends the job to the tail, so it can be late. */
	if (ticket->hindrance == SCLASS_WHY_HELD ||
	    ticket->hindrance == SCLASS_WHY_DEPENDENCY)
		return ticket->hindrance;
	job = find_job_record(ticket->job_id);
	if (!arrivals_is_pending(job))
		return SCLASS_WHY_UNKNOWN;
	if ((why = own_obstacle(job)))
		return why;

	shape = shape_of(seat);
	if (found)
		*found = shape;
	if (shape->epoch != epoch)
		shape->obstacle = judge(job, seat->lane->queue);
	shape->epoch = epoch;
	if (shape->obstacle)
		return shape->obstacle;
	if (!shape->outline) {
		shape->outline =
			outline_create(job, seat->lane->queue, available);
		if (shape->outline->obstacle)
			shape->expires = clock_steady() + OBSTACLE_LIFE;
	}
	why = shape->outline->obstacle;
	return why ? why : SCLASS_WHY_RESOURCES;
}

sclass_why_t standing_explain(const seat_t *seat, shape_t **shape)
{
	sclass_why_t why = standing_of(seat, shape);

	if (why != SCLASS_WHY_IMPOSSIBLE || (*shape)->obstacle)
		return why;
	outline_name_obstacle((*shape)->outline,
			      find_job_record(seat->ticket->job_id),
			      seat->lane->queue, available);
	return (*shape)->outline->obstacle;
}

bool standing_is_waiting(const seat_t *seat, shape_t **shape)
{
	return standing_of(seat, shape) == SCLASS_WHY_RESOURCES;
}
