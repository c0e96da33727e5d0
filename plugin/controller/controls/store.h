/* The operators' controls in force, and their file (C1-C3). */
#ifndef CONTROLLER_CONTROLS_STORE_H
#define CONTROLLER_CONTROLS_STORE_H

#include "sclass/controls.h"

/* As slurmctld reads its own state: at a start or a takeover. */
void store_load(void);

/* With the job read lock. */
const sclass_controls_t *store_controls(void);

/* These two with the job write lock. What it returns has to be saved. */
sclass_controls_t *store_change(void);
bool store_is_changed(void);

/* With no lock. Returns 0, or the errno for which the file is out of date. */
int store_save(void);

#endif
