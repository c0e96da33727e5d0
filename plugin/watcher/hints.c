/* The files that inotify says were written. */
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "plugin/watcher/hints.h"
#include "sclass/memory.h"

/* All of a user's programs share a limit, which can be as low as 8,192. */
#define MOST_FOLDERS 512

/* These hold the 16,384 events that the kernel queues by default. */
#define BUFFER_SIZE 8192
#define MOST_READS 128

struct hints {
	int file; /* -1 if the user has no instance left */
	char *folders[MOST_FOLDERS + 1]; /* by watch, which count up from 1 */
	int count;
	alignas(struct inotify_event) char events[BUFFER_SIZE];
	size_t length, next;
};

hints_t *hints_create(void)
{
	hints_t *hints = sclass_alloc(1, sizeof(*hints));

	hints->file = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	return hints;
}

void hints_destroy(hints_t *hints)
{
	for (int i = 0; i <= MOST_FOLDERS; i++)
		free(hints->folders[i]);
	if (hints->file >= 0)
		close(hints->file);
	free(hints);
}

void hints_add_folder(hints_t *hints, const char *path)
{
	int watch = hints->count < MOST_FOLDERS ?
			    inotify_add_watch(hints->file, path,
					      IN_CLOSE_WRITE | IN_MOVED_TO |
						      IN_ONLYDIR) :
			    -1;

	if (watch < 0 || watch > MOST_FOLDERS)
		return;
	/* A folder that was renamed keeps its watch. */
	hints->count += !hints->folders[watch];
	free(hints->folders[watch]);
	hints->folders[watch] = sclass_copy(path, strlen(path) + 1, 1);
}

void hints_fetch(hints_t *hints)
{
	ssize_t length;

	hints->length = hints->next = 0;
	for (int i = 0;
	     i < MOST_READS &&
	     (length = read(hints->file, hints->events, BUFFER_SIZE)) > 0;
	     i++)
		hints->length = length;
}

bool hints_next(hints_t *hints, char path[PATH_MAX])
{
	while (hints->next < hints->length) {
		const struct inotify_event *event =
			(const void *) (hints->events + hints->next);

		hints->next += sizeof(*event) + event->len;
		if (event->len && event->name[0] != '.' && event->wd > 0 &&
		    event->wd <= MOST_FOLDERS && hints->folders[event->wd] &&
		    snprintf(path, PATH_MAX, "%s/%s", hints->folders[event->wd],
			     event->name) < PATH_MAX)
			return true;
	}
	return false;
}
