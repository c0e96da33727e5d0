/* sclass.conf in the controller, with its last good copy (Q4). */
#ifndef CONTROLLER_SETTINGS_H
#define CONTROLLER_SETTINGS_H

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

#endif
