/* Whether slurm.conf turns on all three plugins. With fewer, sclass stands by.
 */
#ifndef CONTROLLER_SETUP_H
#define CONTROLLER_SETUP_H

#include <stdbool.h>

/* Reads slurm.conf's settings, and logs what is missing if that is news. */
void setup_check(void);

bool setup_is_complete(void);

#endif
