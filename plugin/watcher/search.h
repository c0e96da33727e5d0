/* Finding the files of a folder that have been written, at a bounded cost. */
#ifndef WATCHER_SEARCH_H
#define WATCHER_SEARCH_H

#include "plugin/watcher/file.h"

typedef struct search search_t;

/* A regular file. It may be found any number of times. */
typedef void (*found_t)(void *arg, const char *path, const file_t *file);

/* Finds only what was written from `since` on. */
search_t *search_create(const char *root, int64_t since, found_t found,
			void *arg);
void search_destroy(search_t *search);

/* Goes on for a share of `elapsed`, the time since the last call. */
void search_continue(search_t *search, int64_t elapsed);

#endif
