/*
 * The tickets by job id, for line.c alone.
 *
 * A sort of Slurm's job queue looks up four for each comparison, and xhash is
 * too slow for that with 100,000 jobs. Consecutive ids need no hash.
 */
#ifndef CONTROLLER_TICKETS_H
#define CONTROLLER_TICKETS_H

#include "plugin/controller/order/line.h"

ticket_t *tickets_find(uint32_t job_id);

/* The job must have none yet. */
void tickets_add(ticket_t *ticket);

/* Returns the ticket for the caller to free, or NULL. */
ticket_t *tickets_remove(uint32_t job_id);

uint32_t tickets_count(void);

#endif
