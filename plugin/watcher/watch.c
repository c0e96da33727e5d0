/*
 * Telling, from the files under a path, when a job has finished a save (V6).
 *
 * A file is busy while it changes, or is open for writing. It is a save once it
 * is quiet and no other file of the same save is busy. A job that saves too
 * often to be quiet has finished a save when it has begun the next.
 */
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/watcher/names.h"
#include "plugin/watcher/search.h"
#include "plugin/watcher/watch.h"
#include "plugin/watcher/writers.h"
#include "sclass/memory.h"

/* So many of the files that were written last are read at every look. */
#define MOST_RECENT 64

typedef struct {
	char *path;
	const char *name; /* the part of it below the root */
	file_t file;
	bool is_temporary, is_gone, is_open;
	bool has_grown; /* in place, since it became busy */
	int64_t busy_since, busy_at; /* on the steady clock */
} recent_t;

struct watch {
	const char *root;
	search_t *search;
	recent_t recent[MOST_RECENT];
	int count;
	int64_t now; /* of this look */
	bool must_find_writers, has_found_writers; /* in this look */

	/* When files were written; 0 if there is none. */
	int64_t saved_at; /* the last save */
	int64_t followed_at; /* the last that another save has followed */
	int64_t waiting_since; /* on the steady clock: for a new file to be
				  quiet */
};

static bool is_busy(const watch_t *watch, const recent_t *recent)
{
	return !recent->is_gone && watch->now - recent->busy_at < WATCH_QUIET;
}

static bool is_unreported(const watch_t *watch, const recent_t *recent)
{
	return !recent->is_temporary &&
	       recent->file.written_at > watch->saved_at;
}

static void raise_to(int64_t *time, int64_t other)
{
	if (other > *time)
		*time = other;
}

static void begin_version(watch_t *watch, recent_t *recent)
{
	recent->busy_since = watch->now;
	recent->has_grown = recent->is_open = false;
	watch->must_find_writers = true;
}

/* The one that was written first makes room, unless `file` is older still. */
static recent_t *find_room(watch_t *watch, const file_t *file)
{
	recent_t *oldest = watch->recent;

	if (watch->count < MOST_RECENT)
		return &watch->recent[watch->count++];
	for (int i = 1; i < MOST_RECENT; i++)
		if (watch->recent[i].file.written_at < oldest->file.written_at)
			oldest = &watch->recent[i];
	if (oldest->file.written_at >= file->written_at)
		return NULL;
	free(oldest->path);
	return oldest;
}

static void note_found(void *arg, const char *path, const file_t *file)
{
	watch_t *watch = arg;
	size_t skip = strlen(watch->root);
	recent_t *recent;
	kind_t kind;

	if (file->written_at <= watch->saved_at)
		return;
	for (int i = 0; i < watch->count; i++)
		if (!strcmp(watch->recent[i].path, path))
			return;
	skip += path[skip] == '/';
	kind = name_kind(path + skip);
	if (kind == KIND_LOG || !(recent = find_room(watch, file)))
		return;
	*recent = (recent_t){
		.path = sclass_copy(path, strlen(path) + 1, 1),
		.file = *file,
		.is_temporary = kind == KIND_TEMPORARY,
		.busy_at = watch->now,
	};
	recent->name = recent->path + skip;
	begin_version(watch, recent);
}

static void read_again(watch_t *watch, recent_t *recent)
{
	const file_t *old = &recent->file;
	bool is_same_inode, has_grown;
	file_t file;

	recent->is_gone = !file_read(AT_FDCWD, recent->path, true, &file) ||
			  !file.is_regular;
	if (recent->is_gone)
		return;
	is_same_inode = file.inode == old->inode;
	if (is_same_inode && file.size == old->size &&
	    file.written_at == old->written_at)
		return;
	has_grown = is_same_inode && file.size > old->size;
	if (!is_busy(watch, recent) && !recent->is_open)
		begin_version(watch, recent);
	else if (has_grown)
		recent->has_grown = true;
	else if (!recent->is_temporary && !name_is_part(recent->name) &&
		 !(is_same_inode && recent->is_open)) {
		raise_to(&watch->followed_at, old->written_at);
		begin_version(watch, recent);
	}
	recent->busy_at = watch->now;
	recent->file = file;
}

static void note_writer(void *arg, const file_t *file)
{
	watch_t *watch = arg;

	for (int i = 0; i < watch->count; i++) {
		recent_t *recent = &watch->recent[i];

		if (recent->file.inode == file->inode &&
		    recent->file.device == file->device) {
			recent->is_open = true;
			recent->busy_at = watch->now;
		}
	}
}

/* That is costly, so it is done as a file gets busy and as it seems quiet. */
static void find_writers(watch_t *watch)
{
	if (watch->has_found_writers)
		return;
	watch->has_found_writers = true;
	for (int i = 0; i < watch->count; i++)
		watch->recent[i].is_open = false;
	writers_for_each(note_writer, watch);
}

/* What has been busy since long before a file was begun is some kind of log. */
static bool is_of_same_save(const recent_t *recent, const recent_t *other)
{
	return !names_are_successive(recent->name, other->name) &&
	       (other->is_temporary || name_is_part(other->name) ||
		recent->busy_since - other->busy_since <= WATCH_QUIET);
}

static bool is_quiet(const watch_t *watch, const recent_t *recent)
{
	if (recent->is_gone || is_busy(watch, recent))
		return false;
	for (int i = 0; i < watch->count; i++)
		if (is_busy(watch, &watch->recent[i]) &&
		    is_of_same_save(recent, &watch->recent[i]))
			return false;
	return true;
}

static bool is_followed(const watch_t *watch, const recent_t *recent)
{
	if (recent->busy_at == watch->now ||
	    (recent->is_open && !recent->is_gone))
		return false;
	for (int i = 0; i < watch->count; i++) {
		const recent_t *other = &watch->recent[i];

		if (other->file.written_at > recent->file.written_at &&
		    other->busy_since > recent->busy_since &&
		    names_are_successive(recent->name, other->name))
			return true;
	}
	return false;
}

static void read_files(watch_t *watch, int64_t now)
{
	int64_t elapsed = watch->now ? now - watch->now : 0;
	int kept = 0;

	for (int i = 0; i < watch->count; i++) {
		if (watch->recent[i].is_gone)
			free(watch->recent[i].path);
		else
			watch->recent[kept++] = watch->recent[i];
	}
	watch->count = kept;
	watch->now = now;
	watch->must_find_writers = watch->has_found_writers = false;
	for (int i = 0; i < watch->count; i++)
		read_again(watch, &watch->recent[i]);
	search_continue(watch->search, elapsed);
}

static int64_t find_save(watch_t *watch)
{
	int64_t saved_at = 0;

	for (int i = 0; i < watch->count; i++) {
		const recent_t *recent = &watch->recent[i];

		if (!is_unreported(watch, recent))
			continue;
		if (!watch->waiting_since)
			watch->waiting_since = watch->now;
		if (is_quiet(watch, recent))
			find_writers(watch);
		if (is_quiet(watch, recent))
			raise_to(&saved_at, recent->file.written_at);
		else if (is_followed(watch, recent))
			raise_to(&watch->followed_at, recent->file.written_at);
	}
	if (watch->waiting_since &&
	    watch->now - watch->waiting_since >= WATCH_QUIET)
		raise_to(&saved_at, watch->followed_at);
	return saved_at;
}

static int64_t note_save(watch_t *watch, int64_t saved_at)
{
	if (saved_at > watch->saved_at) {
		watch->saved_at = saved_at;
		watch->waiting_since = 0;
	}
	return watch->saved_at;
}

int64_t watch_look(watch_t *watch, int64_t now)
{
	read_files(watch, now);
	if (watch->must_find_writers)
		find_writers(watch);
	return note_save(watch, find_save(watch));
}

/* Whether it got its name after its content, as by a rename. */
static bool has_arrived_whole(const recent_t *recent)
{
	char *path = sclass_copy(recent->path, strlen(recent->path) + 1, 1);
	file_t folder;
	bool is_read = file_read(AT_FDCWD, dirname(path), true, &folder);

	free(path);
	return is_read && !recent->has_grown && !recent->is_open &&
	       folder.written_at >= recent->file.written_at;
}

static bool may_be_cut_short(const watch_t *watch, const recent_t *recent)
{
	for (int i = 0; i < watch->count; i++) {
		const recent_t *other = &watch->recent[i];

		if (is_busy(watch, other) &&
		    (other == recent || is_of_same_save(recent, other)) &&
		    (other->is_temporary || !has_arrived_whole(other)))
			return true;
	}
	return false;
}

int64_t watch_finish(watch_t *watch, int64_t now, bool has_succeeded)
{
	int64_t saved_at;

	read_files(watch, now);
	/* Those that were open when last seen have been closed by force. */
	watch->has_found_writers = true;
	saved_at = find_save(watch);
	raise_to(&saved_at, watch->followed_at);
	for (int i = 0; i < watch->count; i++) {
		const recent_t *recent = &watch->recent[i];

		if (is_unreported(watch, recent) && !recent->is_gone &&
		    (has_succeeded ||
		     (!recent->is_open && !may_be_cut_short(watch, recent))))
			raise_to(&saved_at, recent->file.written_at);
	}
	return note_save(watch, saved_at);
}

watch_t *watch_create(const char *root, int64_t since)
{
	watch_t *watch = sclass_alloc(1, sizeof(*watch));

	watch->root = root;
	watch->search = search_create(root, since, note_found, watch);
	return watch;
}

void watch_destroy(watch_t *watch)
{
	for (int i = 0; i < watch->count; i++)
		free(watch->recent[i].path);
	search_destroy(watch->search);
	free(watch);
}
