/* Telling, from the files under a path, when a job has finished a save (V6). */
#ifndef WATCHER_WATCH_H
#define WATCHER_WATCH_H

#include "plugin/watcher/file.h"

/* A save is finished when nothing of it has changed for so long. */
#define WATCH_QUIET (10 * SECOND)

typedef struct watch watch_t;

/* Nothing that was written before `since` is a save. `root` must outlive it. */
watch_t *watch_create(const char *root, int64_t since);
void watch_destroy(watch_t *watch);

/*
 * One look, at the time `now` of a steady clock. Returns when the latest
 * finished save was written, or 0 if there is none yet.
 */
int64_t watch_look(watch_t *watch, int64_t now);

/*
 * The last look, which cannot wait for quiet. A job that has not succeeded may
 * have been killed as it wrote.
 */
int64_t watch_finish(watch_t *watch, int64_t now, bool has_succeeded);

#endif
