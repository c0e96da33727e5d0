/* What sclass in the controller says of itself. */
#ifndef SCLASS_STATUS_H
#define SCLASS_STATUS_H

#include "sclass/controls.h"

typedef struct {
	bool is_known; /* or all else is 0: slurmctld does not run sclass */
	bool is_operator; /* this user is one */
	char *entries; /* its answer (sclass/entry.h), without the settings */
	sclass_controls_t controls;
	sclass_config_t *config; /* the settings in force */

	/* Of the sclass.conf that slurmctld would read: */
	bool file_differs; /* from the settings in force, or is bad */
	sclass_error_t file_error; /* has text if it is bad */
	sclass_error_t rejection; /* the same, when it was last loaded */

	/* Microseconds. */
	int64_t cycle_age, cycle_duration, longest_cycle;
} controller_status_t;

/* One RPC. */
void status_load(controller_status_t *status);
void status_destroy(controller_status_t *status);

/* When the queue's oldest claim was made, in Unix microseconds, or 0. */
int64_t status_oldest_claim(const controller_status_t *status,
			    const char *queue);

#endif
