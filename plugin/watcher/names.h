/* What the path of a file says of it. Paths are relative to the watched one. */
#ifndef WATCHER_NAMES_H
#define WATCHER_NAMES_H

#include <stdbool.h>

typedef enum {
	KIND_CHECKPOINT,
	KIND_TEMPORARY, /* it gets another name once it is whole */
	KIND_LOG, /* or anything else that a job writes without saving */
} kind_t;

kind_t name_kind(const char *path);

/* Whether it is likely to be one of several files of a checkpoint. */
bool name_is_part(const char *path);

/* Whether they are of different saves, as "ckpt-1" and "ckpt-2.tmp" are. */
bool names_are_successive(const char *a, const char *b);

#endif
