/*
 * Starting a job where Slurm's scheduler cannot be given an order.
 *
 * Old releases take jobs by id under sched/builtin with priority/basic. The
 * first that is refused ends the pass, so the one whose turn it is may starve.
 */
#ifndef CONTROLLER_LAUNCH_H
#define CONTROLLER_LAUNCH_H

#include "plugin/controller/order/line.h"

/* Does nothing under any other scheduler. */
void launch_if_unsorted(const seat_t *seat);

#endif
