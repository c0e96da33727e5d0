/*
 * GPUs that are cut into shards or MPS. When cons_tres tries a job with others
 * removed, it forgets that a GPU is either whole or shared, and says yes too
 * soon.
 */
#ifndef CONTROLLER_SHARING_H
#define CONTROLLER_SHARING_H

#include "plugin/controller/records/demand.h"

/*
 * Takes out of `nodes` those where the runners that are not `gone` leave too
 * few whole GPUs, or too little of one. False if the rest cannot be enough.
 */
bool sharing_narrow(const sclass_demand_t *demand, const kinds_t *kinds,
		    list_t *gone, bitstr_t *nodes);

#endif
