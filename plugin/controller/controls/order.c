/* What all of an operator's calls go through. */
#include <string.h>

#include "plugin/controller/agent.h"
#include "plugin/controller/controls/order.h"
#include "plugin/controller/controls/store.h"
#include "plugin/controller/gate/sort.h"
#include "plugin/controller/gate/timetable.h"
#include "plugin/controller/scheduler.h"
#include "plugin/controller/setup.h"
#include "sclass/excerpt.h"

#include "src/common/uid.h"

sclass_outcome_t order_fail(const order_t *order, const char *cause)
{
	xfree(order->call->text);
	return rpc_answer(order->call, SCLASS_FAILED, "%s", cause);
}

static sclass_outcome_t apply(const order_t *order,
			      sclass_outcome_t (*carry_out)(void *), void *arg)
{
	sclass_outcome_t outcome;

	if (!setup_is_complete())
		return rpc_answer(
			order->call, SCLASS_FAILED,
			"sclass stands by, as slurm.conf lacks one of its plugins; see 'sclass check'");
	/* An update that came before the order must not count against it. */
	(void) scheduler_catch_up();
	outcome = carry_out(arg);
	if (outcome != SCLASS_DONE)
		return outcome;
	/* Even if it changes nothing: the last save may have failed. */
	(void) store_change();
	scheduler_read_all();
	timetable_forget();
	sort_note_end();
	agent_request_pass();
	agent_wake();
	return outcome;
}

sclass_outcome_t order_give(order_t *order,
			    sclass_outcome_t (*carry_out)(void *), void *arg)
{
	rpc_call_t *call = order->call;
	sclass_outcome_t outcome;
	char *name;
	int failure;

	if (!validate_operator(call->uid)) {
		info("sclass: refused '%s' to uid %u, who is no operator",
		     order->verb, call->uid);
		return rpc_answer(
			call, SCLASS_DENIED,
			"permission denied: only Slurm's operators and administrators may %s",
			order->verb);
	}
	name = uid_to_string(call->uid);
	order->who = xstrdup_printf("%s (uid %u)", sclass_excerpt(name).text,
				    call->uid);
	lock_slurmctld(agent_locks);
	outcome = apply(order, carry_out, arg);
	unlock_slurmctld(agent_locks);
	xfree(order->who);
	xfree(name);
	if (outcome != SCLASS_DONE || !(failure = store_save()))
		return outcome;
	(void) order_fail(order,
			  "that is in force, but a restart would undo it");
	return rpc_answer(call, SCLASS_FAILED,
			  ": slurmctld cannot write to StateSaveLocation: %s",
			  strerror(failure));
}
