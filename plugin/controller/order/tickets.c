/* The tickets by job id. */
#include "plugin/controller/order/tickets.h"

static ticket_t **buckets;
static uint32_t size, count;

/* The link that points to the job's ticket, or else the end of its chain. */
static ticket_t **link_to(uint32_t job_id)
{
	ticket_t **link = &buckets[job_id % size];

	while (*link && (*link)->job_id != job_id)
		link = &(*link)->next_in_bucket;
	return link;
}

static void insert(ticket_t *ticket)
{
	ticket->next_in_bucket = NULL;
	*link_to(ticket->job_id) = ticket;
}

static void grow(void)
{
	ticket_t **old = buckets;
	uint32_t old_size = size;

	/* Odd, so that every second or fourth id spreads as well. */
	size = 2 * size + 61;
	buckets = xcalloc(size, sizeof(ticket_t *));
	for (uint32_t i = 0; i < old_size; i++) {
		for (ticket_t *ticket = old[i], *next; ticket; ticket = next) {
			next = ticket->next_in_bucket;
			insert(ticket);
		}
	}
	xfree(old);
}

ticket_t *tickets_find(uint32_t job_id)
{
	return count ? *link_to(job_id) : NULL;
}

void tickets_add(ticket_t *ticket)
{
	if (count++ == size)
		grow();
	insert(ticket);
}

ticket_t *tickets_remove(uint32_t job_id)
{
	ticket_t *ticket = tickets_find(job_id);

	if (!ticket)
		return NULL;
	*link_to(job_id) = ticket->next_in_bucket;
	if (!--count) {
		xfree(buckets);
		size = 0;
	}
	return ticket;
}

uint32_t tickets_count(void)
{
	return count;
}
