/* What `sbatch --test-only` hears: the victims that a real job would get (V4).
 */
#ifndef CONTROLLER_FORECAST_H
#define CONTROLLER_FORECAST_H

#include "plugin/controller/allocator.h"

/* For SELECT_MODE_WILL_RUN outside backfill. */
int forecast_test(job_test_t *test);

#endif
