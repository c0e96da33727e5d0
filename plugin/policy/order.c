/* Who goes first (O1, O4), and who holds whom back (O1, O3, O5). */
#include "sclass/order.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static sclass_class_t sort_class(const sclass_place_t *place)
{
	return place->class == SCLASS_NO_CLASS ? SCLASS_MEDIUM : place->class;
}

int sclass_order_by_wait(const sclass_place_t *a, const sclass_place_t *b)
{
	/* A job that is not eligible has no time yet, and will join the tail.
	 */
	if (!a->since != !b->since)
		return a->since ? -1 : 1;
	if (a->since != b->since)
		return COMPARE(a->since, b->since);
	if (a->job_id != b->job_id)
		return COMPARE(a->job_id, b->job_id);
	return COMPARE(a->task_id, b->task_id);
}

int sclass_order_compare(const sclass_place_t *a, const sclass_place_t *b)
{
	if (sort_class(a) != sort_class(b))
		return COMPARE(sort_class(b), sort_class(a));
	if (a->promoted_at != b->promoted_at)
		return COMPARE(b->promoted_at, a->promoted_at);
	if (a->class == SCLASS_HIGH)
		return sclass_order_by_wait(a, b);
	return COMPARE(b->was_preempted, a->was_preempted);
}

bool sclass_order_yields(sclass_class_t job, sclass_class_t waiting,
			 bool same_queue, bool waits_for_quota)
{
	if (job == SCLASS_NO_CLASS || waiting <= job)
		return false;
	if (same_queue)
		return true;
	return job <= SCLASS_SHARED_LOW && !waits_for_quota &&
	       sclass_class_kind(waiting) == SCLASS_KIND_BASE;
}
