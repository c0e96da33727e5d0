/*
 * A job's request as the victim search models it. The model may accept what
 * cons_tres would refuse, and never the reverse.
 */
#ifndef CONTROLLER_DEMAND_H
#define CONTROLLER_DEMAND_H

#include "plugin/controller/records/resources.h"

/* Adds the GRES that the job asks for. */
void demand_add_kinds(sclass_kinds_t *kinds, const job_record_t *job);

/* For a job that is being visited. `usable` and `required` are left NULL. */
sclass_demand_t demand_of(const job_record_t *job, const sclass_kinds_t *kinds);

/* Whether it matters to the job on which sockets its cores are. */
bool demand_is_tied_to_sockets(const job_record_t *job);

#endif
