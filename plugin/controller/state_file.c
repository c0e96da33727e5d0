/* sclass's own files in StateSaveLocation. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "plugin/controller/compat/compat.h"
#include "plugin/controller/state_file.h"

/* Not every file system can, and the file is in its place by now. */
static void sync_folder(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return;
	(void) fsync(fd);
	close(fd);
}

int state_file_replace(const char *path, const char *heading, const char *text)
{
	char *draft = xstrdup_printf("%s.new", path);
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	bool failed = fd < 0 || dprintf(fd, "%s%s", heading, text) < 0 ||
		      fsync(fd) || rename(draft, path);
	int cause = errno;

	if (fd >= 0)
		close(fd);
	if (failed)
		unlink(draft);
	else
		sync_folder(dirname(draft));
	xfree(draft);
	errno = cause;
	return failed ? -1 : 0;
}
