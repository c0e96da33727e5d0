/* sclass.conf in the controller, with its last good copy (Q4). */
#ifndef CONTROLLER_SETTINGS_H
#define CONTROLLER_SETTINGS_H

#include <stdbool.h>

#include "sclass/config.h"

/*
 * Read sclass.conf, beside slurm.conf, and keep a copy in StateSaveLocation.
 * If the file is bad after a reconfigure or a takeover, log why and return the
 * last good settings.
 *
 * Returns NULL if the file is bad at a true start-up. A later call returns NULL
 * only if the copy is lost too: keep the settings that are in force.
 * It does I/O: hold no lock, and call it from one thread at a time.
 */
sclass_config_t *settings_load(sclass_error_t *err);

typedef struct {
	bool differs; /* from the settings in force, or is bad */
	sclass_error_t error; /* has text if it is bad */
	sclass_error_t rejection; /* the same, when it was last loaded */
} settings_file_t;

/*
 * sclass.conf as it is now, beside the text of sclass_config_format(). It does
 * I/O: hold no lock. Any thread may call it.
 */
settings_file_t settings_compare(const char *in_force);

#endif
