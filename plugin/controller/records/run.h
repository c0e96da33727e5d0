/* A job's present or last run, as the accounting has it. */
#ifndef CONTROLLER_RUN_H
#define CONTROLLER_RUN_H

#include "plugin/controller/compat/compat.h"
#include "sclass/saves.h"

sclass_span_t job_run(const job_record_t *job);

/* V6, in GPU-seconds. */
int64_t job_unsaved_work(const job_record_t *job);

#endif
