/*
 * A job's request as the victim search models it. The model may accept what
 * cons_tres would refuse, and never the reverse.
 */
#ifndef CONTROLLER_DEMAND_H
#define CONTROLLER_DEMAND_H

#include "plugin/controller/records/resources.h"

/* One component of a job. */
typedef struct {
	sclass_demand_t demand;
	bitstr_t *usable;
	bitstr_t *required; /* or NULL */
} component_t;

/* Adds the GRES that the job asks for. */
void demand_add_kinds(kinds_t *kinds, const job_record_t *job);

/* For a job that is being visited. `usable` and `required` are left NULL. */
sclass_demand_t demand_of(const job_record_t *job, const kinds_t *kinds);

/* The least that it takes on any one of its nodes. */
sclass_amount_t demand_least(const sclass_demand_t *demand);

/* The most that it takes on any one of `node_count` nodes. */
sclass_amount_t demand_most(const sclass_demand_t *demand, int node_count);

#endif
