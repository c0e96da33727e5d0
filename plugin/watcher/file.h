/* A file's state, and the clocks. Times are in nanoseconds. */
#ifndef WATCHER_FILE_H
#define WATCHER_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define SECOND INT64_C(1000000000)

typedef struct {
	bool is_folder, is_regular;
	uint64_t device, inode, size;
	int64_t written_at; /* when its content last changed */
	int64_t changed_at; /* or its name, its owner or its mode */
} file_t;

/* False, with errno set, if it cannot be had. `folder` is as for openat(). */
bool file_read(int folder, const char *path, bool follows_link, file_t *file);

int64_t clock_read(clockid_t clock);

#endif
