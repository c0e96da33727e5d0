/* What the scheduler asks, put to Slurm's code. All need the job write lock. */
#ifndef CONTROLLER_ANSWERS_H
#define CONTROLLER_ANSWERS_H

#include "sclass/host.h"

extern const sclass_host_t slurm_host;

#endif
