/* What all of an operator's calls go through. */
#ifndef CONTROLLER_CONTROLS_ORDER_H
#define CONTROLLER_CONTROLS_ORDER_H

#include "plugin/controller/rpc/rpc.h"

typedef struct {
	rpc_call_t *call;
	const char *verb;
	bool is_undo;
	char *who; /* for the log */
} order_t;

/*
 * If the caller is an operator, runs `carry_out` with the locks of a cycle. The
 * scheduler knows of the change, and the file has it, before the answer goes.
 */
sclass_outcome_t order_give(order_t *order,
			    sclass_outcome_t (*carry_out)(void *), void *arg);

/* In the place of all that has been answered so far. */
sclass_outcome_t order_fail(const order_t *order, const char *cause);

#endif
