/* "pause [QUEUE]..." and "resume [QUEUE]..." (C1). */
#include <string.h>

#include "plugin/controller/clock.h"
#include "plugin/controller/controls/order.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/events/nodes.h"
#include "plugin/controller/records/queues.h"
#include "sclass/excerpt.h"

static sclass_outcome_t check(const order_t *order, char *name)
{
	const sclass_pause_t *pause =
		sclass_controls_pause(store_controls(), name);
	const part_record_t *part = find_part_record(name);

	/* A pause outlasts its queue, which may come back. */
	if (order->is_undo && pause && *pause->queue)
		return SCLASS_DONE;
	if (!part)
		return rpc_answer(order->call, SCLASS_NOT_FOUND,
				  "no queue '%s'; 'sclass queues' lists them",
				  sclass_excerpt(name).text);
	if (!queue_find(part))
		return rpc_answer(
			order->call, SCLASS_FAILED,
			"sclass does not manage the partition '%s', whose jobs preempt nobody",
			sclass_excerpt(name).text);
	if (!*name || strlen(name) > SCLASS_MAX_NAME || strchr(name, '\n'))
		return rpc_answer(order->call, SCLASS_INVALID,
				  "the name '%s' cannot be stored",
				  sclass_excerpt(name).text);
	return SCLASS_DONE;
}

static bool set(const order_t *order, const char *name)
{
	sclass_pause_t pause = { .at = clock_now(),
				 .by = order->call->uid,
				 .is_resumed = order->is_undo };
	const char *done = order->is_undo ? "resumed" : "paused";
	char *place =
		*name ? xstrdup_printf("queue %s", sclass_excerpt(name).text) :
			xstrdup("all queues");
	int changed;

	memcpy(pause.queue, name, strlen(name));
	changed = sclass_controls_set_pause(store_change(), &pause);
	if (changed > 0)
		info("sclass: preemption is %s in %s, by %s", done, place,
		     order->who);
	else
		done = order->is_undo ? "not paused" : "already paused";
	(void) rpc_answer(order->call, SCLASS_DONE, "Preemption is %s in %s.\n",
			  done, place);
	xfree(place);
	return changed >= 0;
}

static sclass_outcome_t carry_out(void *arg)
{
	const order_t *order = arg;
	const rpc_call_t *call = order->call;
	sclass_outcome_t outcome;

	for (int i = 0; i < call->argc; i++)
		if ((outcome = check(order, call->argv[i])))
			return outcome;
	nodes_note_queues_changed();
	for (int i = 0; i < MAX(call->argc, 1); i++)
		if (!set(order, call->argc ? call->argv[i] : ""))
			return order_fail(order, "slurmctld is out of memory");
	return SCLASS_DONE;
}

sclass_outcome_t rpc_pause(rpc_call_t *call)
{
	order_t order = { .call = call, .verb = "pause" };

	return order_give(&order, carry_out, &order);
}

sclass_outcome_t rpc_resume(rpc_call_t *call)
{
	order_t order = { .call = call, .verb = "resume", .is_undo = true };

	return order_give(&order, carry_out, &order);
}
