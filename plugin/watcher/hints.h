/* The files that inotify says were written. It knows only of this node's
 * writes. */
#ifndef WATCHER_HINTS_H
#define WATCHER_HINTS_H

#include <limits.h>
#include <stdbool.h>

typedef struct hints hints_t;

hints_t *hints_create(void);
void hints_destroy(hints_t *hints);

/* Only the first so many folders are taken. */
void hints_add_folder(hints_t *hints, const char *path);

/* Takes the latest hints since the last call, and drops all before them. */
void hints_fetch(hints_t *hints);

/* Steps through those. */
bool hints_next(hints_t *hints, char path[PATH_MAX]);

#endif
