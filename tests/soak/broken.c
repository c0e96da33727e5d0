/*
 * Faults for the soak's checker to find. The linker's --wrap puts them in place
 * of two of the policy's rules, in a copy of the controller's library.
 */
#include "sclass/order.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
bool __wrap_sclass_may_preempt(sclass_class_t preemptor, sclass_class_t victim,
			       bool same_queue)
{
	(void) same_queue;
	return victim != SCLASS_NO_CLASS && preemptor > victim;
}

bool __wrap_sclass_order_yields(sclass_class_t job, sclass_class_t waiting,
				bool same_queue, bool waits_for_quota)
{
	(void) job;
	(void) waiting;
	(void) same_queue;
	(void) waits_for_quota;
	return false;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
