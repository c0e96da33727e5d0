/* Saying in each pending job's SystemComment why it has not started. */
#ifndef CONTROLLER_VERDICTS_H
#define CONTROLLER_VERDICTS_H

#include "plugin/controller/order/line.h"

void verdict_publish(ticket_t *ticket);

/* For the head of each row, and for the rest in turn while time allows. */
void verdicts_publish(void);

#endif
