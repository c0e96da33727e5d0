/* The order in which Slurm's schedulers try jobs. */
#ifndef CONTROLLER_SORT_H
#define CONTROLLER_SORT_H

#include "plugin/controller/compat/compat.h"

/* False both ways leaves it to Slurm's priority. */
bool sort_goes_before(const job_queue_rec_t *a, const job_queue_rec_t *b);

/* No hook says that a sort begins or ends, but any other hook means that it
 * has. */
void sort_note_end(void);

#endif
