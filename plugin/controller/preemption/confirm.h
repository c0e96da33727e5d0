/* The last word on a set of victims: cons_tres's, and the quota's (P2). */
#ifndef CONTROLLER_CONFIRM_H
#define CONTROLLER_CONFIRM_H

#include "plugin/controller/preemption/ledger.h"
#include "plugin/controller/order/outline.h"

typedef struct {
	job_record_t *leader;
	const queue_t *queue;
	const ledger_t *ledger;
	const component_t *components;
	int count;
	tally_t room; /* in the quota, before any new victim */
} case_t;

/* `confirm` of sclass_problem_t, for a case_t. */
bool confirm_plan(void *arg, sclass_plan_t *plan, bool anywhere);

/* The nodes that a plan gives to one component. Free them. */
bitstr_t *confirm_nodes(const case_t *at, const sclass_plan_t *plan,
			int component);

/* The least that the job needs of its quota on the plan's nodes. */
sclass_need_t confirm_need(const case_t *at, const sclass_plan_t *plan);

#endif
