/* The files that this user's processes on this node have open for writing. */
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugin/watcher/writers.h"

/* On a node with more open files than this, the others go unseen. */
#define MOST_DESCRIPTORS 20000

typedef struct {
	void (*visit)(void *arg, const file_t *file);
	void *arg;
	int left;
} scan_t;

static void read_process(scan_t *scan, const char *id)
{
	const struct dirent *entry;
	struct stat state;
	char path[300];
	DIR *listing;

	(void) snprintf(path, sizeof(path), "/proc/%s/fd", id);
	if (!(listing = opendir(path)))
		return;
	/* The mode of a link there is that in which the file was opened. */
	while ((entry = readdir(listing)) && scan->left-- > 0)
		if (!fstatat(dirfd(listing), entry->d_name, &state,
			     AT_SYMLINK_NOFOLLOW) &&
		    S_ISLNK(state.st_mode) && state.st_mode & S_IWUSR &&
		    !fstatat(dirfd(listing), entry->d_name, &state, 0))
			scan->visit(scan->arg,
				    &(file_t){ .device = state.st_dev,
					       .inode = state.st_ino });
	closedir(listing);
}

void writers_for_each(void (*visit)(void *arg, const file_t *file), void *arg)
{
	scan_t scan = { visit, arg, MOST_DESCRIPTORS };
	DIR *processes = opendir("/proc");
	const struct dirent *entry;

	if (!processes)
		return;
	while (scan.left > 0 && (entry = readdir(processes)))
		if (isdigit((unsigned char) entry->d_name[0]))
			read_process(&scan, entry->d_name);
	closedir(processes);
}
