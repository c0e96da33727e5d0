/* A file's state, and the clocks. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "plugin/watcher/file.h"

/* Times are compared and subtracted, so absurd ones are cut. */
static int64_t nanoseconds(struct statx_timestamp time)
{
	const int64_t latest = INT64_MAX / SECOND / 2;

	if (time.tv_sec < 0)
		return 0;
	return (time.tv_sec < latest ? time.tv_sec : latest) * SECOND +
	       time.tv_nsec;
}

bool file_read(int folder, const char *path, bool follows_link, file_t *file)
{
	/* NFS would else answer from a cache that is up to a minute old. */
	int flags =
		AT_STATX_FORCE_SYNC | (follows_link ? 0 : AT_SYMLINK_NOFOLLOW);
	struct statx state;

	if (statx(folder, path, flags,
		  STATX_TYPE | STATX_INO | STATX_SIZE | STATX_MTIME |
			  STATX_CTIME,
		  &state))
		return false;
	*file = (file_t){
		.is_folder = S_ISDIR(state.stx_mode),
		.is_regular = S_ISREG(state.stx_mode),
		.device = makedev(state.stx_dev_major, state.stx_dev_minor),
		.inode = state.stx_ino,
		.size = state.stx_size,
		.written_at = nanoseconds(state.stx_mtime),
		.changed_at = nanoseconds(state.stx_ctime),
	};
	/* An old file can carry a date in the future. */
	if (file->written_at > file->changed_at)
		file->written_at = file->changed_at;
	return true;
}

int64_t clock_read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}
