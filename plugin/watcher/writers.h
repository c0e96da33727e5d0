/* The files that this user's processes on this node have open for writing. */
#ifndef WATCHER_WRITERS_H
#define WATCHER_WRITERS_H

#include "plugin/watcher/file.h"

/* Of a file, only `device` and `inode` are set. */
void writers_for_each(void (*visit)(void *arg, const file_t *file), void *arg);

#endif
