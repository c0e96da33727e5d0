/* The pending jobs of each queue, in their order. */
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/records/jobs.h"
#include "plugin/controller/order/line.h"
#include "plugin/controller/order/tickets.h"

static lane_t **lanes;
static int lane_count;
static bool in_batch;

ticket_t *line_ticket(uint32_t job_id)
{
	return tickets_find(job_id);
}

bool line_is_empty(void)
{
	return !tickets_count();
}

int line_lane_count(void)
{
	return lane_count;
}

lane_t *line_lane(int index)
{
	return lanes[index];
}

row_t *line_row(const seat_t *seat)
{
	return &seat->lane->rows[seat->ticket->place.class];
}

seat_t *line_seat(ticket_t *ticket, const queue_t *queue)
{
	for (int i = 0; ticket && i < ticket->seat_count; i++)
		if (ticket->seats[i].lane->queue == queue)
			return &ticket->seats[i];
	return NULL;
}

int line_compare(const ticket_t *a, const ticket_t *b)
{
	int order = sclass_order_compare(&a->place, &b->place);

	if (order)
		return order;
	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	return sclass_order_by_wait(&a->place, &b->place);
}

static int compare_seats(const void *a, const void *b)
{
	return line_compare((*(seat_t *const *) a)->ticket,
			    (*(seat_t *const *) b)->ticket);
}

static lane_t *lane_for(const queue_t *queue, const char *reservation)
{
	for (int i = 0; i < lane_count; i++)
		if (lanes[i]->queue == queue &&
		    !xstrcmp(lanes[i]->reservation, reservation))
			return lanes[i];
	xrecalloc(lanes, lane_count + 1, sizeof(lane_t *));
	lanes[lane_count] = xmalloc(sizeof(lane_t));
	lanes[lane_count]->queue = queue;
	lanes[lane_count]->reservation = xstrdup(reservation);
	return lanes[lane_count++];
}

static void sit_down(seat_t *seat)
{
	row_t *row = line_row(seat);
	int low = in_batch ? row->count : 0, high = row->count;

	while (low < high) {
		int middle = (low + high) / 2;

		if (compare_seats(&row->seats[middle], &seat) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (row->count == row->size) {
		row->size = 2 * row->size + 8;
		xrecalloc(row->seats, row->size, sizeof(seat_t *));
	}
	memmove(&row->seats[low + 1], &row->seats[low],
		(row->count++ - low) * sizeof(seat_t *));
	row->seats[low] = seat;
	row->head = MIN(row->head, low);
	row->wants_epoch = 0;
}

static sclass_place_t place_of(const job_record_t *job, sclass_class_t class)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);
	sclass_place_t place = {
		.class = class,
		.since = facts.since,
		.job_id = job->array_job_id ? job->array_job_id : job->job_id,
		.task_id = job->array_task_id,
		.was_preempted = facts.preemptions > 0,
	};

	if (job_is_array(job))
		place.task_id =
			(uint32_t) bit_ffs(job->array_recs->task_id_bitmap);
	return place;
}

static int count_queues(const job_record_t *job, sclass_class_t *class)
{
	const char *names = job->partition;
	const queue_t *queue;
	int count = 0;

	while ((queue = queue_next_in(&names)))
		if (queue_job_class(queue, job)) {
			*class = queue_job_class(queue, job);
			count++;
		}
	return count;
}

ticket_t *line_enter(job_record_t *leader)
{
	const char *reservation = job_reservation(leader);
	const char *names = leader->partition;
	sclass_class_t class = SCLASS_NO_CLASS;
	int count = count_queues(leader, &class);
	const queue_t *queue;
	ticket_t *ticket;

	line_leave(leader->job_id);
	if (!count)
		return NULL;
	ticket = xmalloc(sizeof(*ticket) + count * sizeof(seat_t));
	ticket->job_id = leader->job_id;
	ticket->priority = leader->priority;
	ticket->qos_id = leader->qos_id;
	ticket->place = place_of(leader, class);
	ticket->request = job_hash_request(leader);
	ticket->circumstances = job_hash_circumstances(leader);
	ticket->time_limit = job_hash_time_limit(leader);
	ticket->verdict = sclass_verdict_read(leader->system_comment);
	while ((queue = queue_next_in(&names))) {
		seat_t *seat = &ticket->seats[ticket->seat_count];

		if (!queue_job_class(queue, leader) || line_seat(ticket, queue))
			continue;
		*seat = (seat_t){ .ticket = ticket,
				  .lane = lane_for(queue, reservation) };
		ticket->seat_count++;
		sit_down(seat);
	}
	tickets_add(ticket);
	return ticket;
}

void line_leave(uint32_t job_id)
{
	ticket_t *ticket = tickets_remove(job_id);

	if (!ticket)
		return;
	ticket->is_void = true;
	for (int i = 0; i < ticket->seat_count; i++)
		line_row(&ticket->seats[i])->wants_epoch = 0;
}

void line_begin_batch(void)
{
	in_batch = true;
}

/* Returns whether any seat is left. A ticket goes with its last seat. */
static bool tidy_row(row_t *row, uint64_t census)
{
	bool is_sorted = true;
	int kept = 0;

	for (int i = 0; i < row->count; i++) {
		seat_t *seat = row->seats[i];
		ticket_t *ticket = seat->ticket;

		if (!ticket->is_void && ticket->counted != census)
			line_leave(ticket->job_id);
		if (ticket->is_void) {
			if (!--ticket->seat_count)
				xfree(ticket);
			continue;
		}
		is_sorted &= !kept ||
			     compare_seats(&row->seats[kept - 1], &seat) <= 0;
		row->seats[kept++] = seat;
	}
	row->count = kept;
	row->head = 0;
	row->wants_epoch = 0;
	if (!is_sorted)
		qsort(row->seats, kept, sizeof(seat_t *), compare_seats);
	return kept > 0;
}

static void destroy_lane(lane_t *lane)
{
	for (int class = 0; class < SCLASS_CLASS_COUNT; class ++) {
		xfree(lane->rows[class].seats);
		FREE_NULL_BITMAP(lane->rows[class].usable);
		FREE_NULL_BITMAP(lane->rows[class].wanted);
	}
	xfree(lane->reservation);
	xfree(lane);
}

void line_end_batch(uint64_t census)
{
	int kept = 0;

	for (int i = 0; i < lane_count; i++) {
		bool is_used = false;

		for (int class = 0; class < SCLASS_CLASS_COUNT; class ++)
			is_used |= tidy_row(&lanes[i]->rows[class], census);
		if (is_used)
			lanes[kept++] = lanes[i];
		else
			destroy_lane(lanes[i]);
	}
	lane_count = kept;
	in_batch = false;
}

void line_clear(void)
{
	line_end_batch(UINT64_MAX);
	xfree(lanes);
}
