/* The pending jobs of each queue, in their order. */
#ifndef CONTROLLER_LINE_H
#define CONTROLLER_LINE_H

#include "plugin/controller/queues.h"

void line_job_will_change(job_record_t *job);

#endif
