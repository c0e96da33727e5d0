/* What happens next: a binary heap. */
#include "contrib/sclass/simulator/state.h"

static bool is_sooner(const sim_timer_t *a, const sim_timer_t *b)
{
	return a->time != b->time ? a->time < b->time : a->job < b->job;
}

void timers_add(timers_t *timers, int64_t time, sim_job_t *job)
{
	sim_timer_t timer = { time, job };
	int at = timers->count;

	if (time >= NEVER)
		return;
	SCLASS_APPEND(*timers, timer);
	for (; at && is_sooner(&timer, &timers->items[(at - 1) / 2]);
	     at = (at - 1) / 2)
		timers->items[at] = timers->items[(at - 1) / 2];
	timers->items[at] = timer;
}

int64_t timers_next(const timers_t *timers)
{
	return timers->count ? timers->items->time : NEVER;
}

sim_timer_t timers_take(timers_t *timers)
{
	sim_timer_t *items = timers->items;
	sim_timer_t first = items[0], last = items[--timers->count];
	int at = 0;

	for (int child = 1; child < timers->count; child = 2 * at + 1) {
		child += child + 1 < timers->count &&
			 is_sooner(&items[child + 1], &items[child]);
		if (!is_sooner(&items[child], &last))
			break;
		items[at] = items[child];
		at = child;
	}
	items[at] = last;
	return first;
}
