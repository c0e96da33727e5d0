/* Showing Slurm some nodes as they would be without some of their jobs. */
#ifndef CONTROLLER_SCENE_H
#define CONTROLLER_SCENE_H

#include "plugin/controller/compat/compat.h"

typedef struct scene scene_t;

/*
 * Until scene_end(), under the same locks, only `nodes` take jobs, and only the
 * jobs in `staying` run. cons_tres has its own books, which stay as they are.
 */
scene_t *scene_begin(bitstr_t *nodes, list_t *staying);
void scene_end(scene_t *scene);

#endif
