/* What a job that has not started would add to the usage of limits. */
#ifndef CONTROLLER_CHARGE_H
#define CONTROLLER_CHARGE_H

#include "plugin/controller/compat/compat.h"
#include "sclass/host.h"

/* Its TRES on the nodes that cons_tres has just chosen. Free the amounts. */
sclass_charge_t charge_of(job_record_t *job, bitstr_t *nodes);

#endif
