/* Whose turn it is, and who must keep off which nodes (O1, O3, O5). */
#include "plugin/controller/order/turn.h"
#include "plugin/controller/preemption/claims.h"

/* Of one row, this many different requests keep nodes from lower classes. */
#define MAX_SHAPES 1000

/* The first waiting seat, or `self` if that comes sooner. */
static seat_t *first_up_to(row_t *row, const seat_t *self)
{
	if (row->head_epoch != standing_epoch())
		row->head = 0;
	row->head_epoch = standing_epoch();
	for (; row->head < row->count; row->head++) {
		seat_t *seat = row->seats[row->head];

		if (seat == self || standing_is_waiting(seat, NULL))
			return seat;
		/* Slurm sees no obstacle for `self`; those behind are moot. */
		if (self && line_compare(seat->ticket, self->ticket) > 0)
			break;
	}
	return NULL;
}

seat_t *turn_head(row_t *row)
{
	return first_up_to(row, NULL);
}

bool turn_is_head(const seat_t *seat)
{
	row_t *row = line_row(seat);

	if (row->head_epoch != standing_epoch() ||
	    (row->head < row->count && row->seats[row->head]->ticket->is_void))
		turn_head(row);
	return row->head < row->count && row->seats[row->head] == seat;
}

bool turn_lacks_quota(const seat_t *seat, const outline_t *outline)
{
	const queue_t *queue = seat->lane->queue;
	tally_t room;

	if (!queue->quota)
		return false;
	room = claims_quota_room(queue, seat->ticket->job_id);
	return !quota_fits(queue, &room, &outline->need, &outline->stock);
}

/* Whether, as far as its own queue goes, it is this job's turn anywhere. */
static bool has_turn(const seat_t *seat, const outline_t *outline)
{
	sclass_class_t class = seat->ticket->place.class;
	bitstr_t *nodes;
	bool has_any;

	if (class == SCLASS_HIGH)
		return turn_head(line_row(seat)) == seat;
	nodes = bit_copy(outline->usable);
	while (++class <= SCLASS_HIGH)
		bit_and_not(nodes, seat->lane->rows[class].usable);
	has_any = bit_ffs(nodes) >= 0;
	FREE_NULL_BITMAP(nodes);
	return has_any;
}

static void add_wants(row_t *row, const seat_t *seat, const outline_t *outline)
{
	bit_or(row->usable, outline->usable);
	if (!turn_lacks_quota(seat, outline) &&
	    (has_turn(seat, outline) || !outline_has_idle_gpus(outline)))
		bit_or(row->wanted, outline->usable);
}

static void collect_wants(row_t *row, const lane_t *lane)
{
	const part_record_t *part = queue_part(lane->queue);
	uint64_t walk = standing_new_walk();
	bitstr_t *all;
	int shapes = 0;

	if (!turn_head(row))
		return;
	all = bit_copy(standing_available());
	bit_and(all, part->node_bitmap);
	for (int i = row->head; i < row->count && shapes < MAX_SHAPES; i++) {
		shape_t *shape;

		if (!standing_is_waiting(row->seats[i], &shape) ||
		    shape->walk == walk)
			continue;
		shape->walk = walk;
		shapes++;
		add_wants(row, row->seats[i], shape->outline);
		if (bit_super_set(all, row->wanted))
			break;
	}
	FREE_NULL_BITMAP(all);
}

/* Brings the rows from high down to `class` up to date. */
static row_t *row_wants(lane_t *lane, sclass_class_t class)
{
	bool is_stale = false;

	for (sclass_class_t rank = SCLASS_HIGH; rank >= class; rank--) {
		row_t *row = &lane->rows[rank];

		is_stale |= row->wants_epoch != standing_epoch();
		if (!is_stale)
			continue;
		FREE_NULL_BITMAP(row->usable);
		FREE_NULL_BITMAP(row->wanted);
		row->usable = bit_alloc(node_record_count);
		row->wanted = bit_alloc(node_record_count);
		collect_wants(row, lane);
		row->wants_epoch = standing_epoch();
	}
	return &lane->rows[class];
}

/* Returns a waiting job that took nodes away, or 0. */
static uint32_t yield_to(const seat_t *seat, lane_t *lane, bitstr_t *nodes)
{
	sclass_class_t own = seat->ticket->place.class;
	bool same_queue = lane == seat->lane;
	uint32_t job_id = 0;

	for (sclass_class_t class = SCLASS_HIGH; class > own; class --) {
		bitstr_t *theirs;
		seat_t *head;
		row_t *row;

		if (!lane->rows[class].count ||
		    !sclass_order_yields(own, class, same_queue, false))
			continue;
		row = row_wants(lane, class);
		theirs = sclass_order_yields(own, class, same_queue, true) ?
				 row->usable :
				 row->wanted;
		if (!bit_overlap_any(nodes, theirs))
			continue;
		bit_and_not(nodes, theirs);
		if (!job_id && (head = turn_head(row)))
			job_id = head->ticket->job_id;
	}
	return job_id;
}

/* `job` is set as soon as the job has to leave any node to another. */
sclass_verdict_t turn_narrow(const seat_t *seat, bitstr_t *nodes)
{
	sclass_verdict_t verdict = { 0 };

	if (seat->ticket->place.class == SCLASS_HIGH) {
		const seat_t *first = first_up_to(line_row(seat), seat);

		if (first && line_compare(first->ticket, seat->ticket) < 0)
			return (sclass_verdict_t){ SCLASS_WHY_TURN,
						   first->ticket->job_id, 0 };
		return verdict;
	}
	for (int i = 0; i < line_lane_count(); i++) {
		lane_t *lane = line_lane(i);
		uint32_t job_id;

		if (xstrcmp(lane->reservation, seat->lane->reservation))
			continue;
		job_id = yield_to(seat, lane, nodes);
		verdict.job = verdict.job ? verdict.job : job_id;
	}
	if (verdict.job && bit_ffs(nodes) < 0)
		verdict.why = SCLASS_WHY_HIGHER_CLASS;
	return verdict;
}

void turn_narrow_newcomer(const seat_t *seat, bitstr_t *nodes)
{
	for (int i = 0; i < line_lane_count(); i++) {
		lane_t *lane = line_lane(i);

		if (xstrcmp(lane->reservation, seat->lane->reservation))
			continue;
		for (sclass_class_t class = SCLASS_HIGH;
		     class > seat->ticket->place.class; class --)
			if (lane->rows[class].count)
				bit_and_not(nodes,
					    row_wants(lane, class)->wanted);
	}
}

sclass_verdict_t turn_nodes(const seat_t *seat, const outline_t *outline,
			    bitstr_t **nodes)
{
	sclass_verdict_t verdict;

	*nodes = bit_copy(outline->usable);
	verdict = turn_narrow(seat, *nodes);
	for (int i = 0; !verdict.why && verdict.job && i < outline->count;
	     i++) {
		const component_t *component = &outline->components[i];

		if (bit_overlap(component->usable, *nodes) <
			    component->demand.min_nodes ||
		    (component->required &&
		     !bit_super_set(component->required, *nodes)))
			verdict.why = SCLASS_WHY_HIGHER_CLASS;
	}
	return verdict;
}
