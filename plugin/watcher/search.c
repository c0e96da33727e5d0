/*
 * Finding the files of a folder that have been written, at a bounded cost.
 *
 * Two walks go round the folders, and each stops where its time is up. The
 * quick one lists only folders that have changed, and reads the state of new
 * entries alone. The thorough one reads every file's, and so finds those that
 * are overwritten in place. It begins with those of which inotify has told.
 * Their time is wall time, so a slow file server gets fewer requests.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/watcher/hints.h"
#include "plugin/watcher/search.h"
#include "sclass/memory.h"

/* Each walk's share of the time, in percent, and the most that it can save up.
 */
#define QUICK_SHARE 2
#define THOROUGH_SHARE 1
#define MOST_CREDIT SECOND

#define MOST_FOLDERS 100000

/* Fingerprints of entries: 8 MiB, of which a small folder touches little. */
#define BUCKETS (1 << 18)
#define BUCKET_SIZE 8

/* A change this soon after another can leave a folder's time as it was. */
#define COARSEST_TIME (2 * SECOND)

typedef struct {
	char *path;
	uint64_t inode;
	int64_t changed_at; /* as it was listed; 0: list it again */
} folder_t;

typedef struct {
	bool is_thorough;
	int share;
	int64_t credit;
	int next; /* folder */
	DIR *listing;
	char path[PATH_MAX]; /* of the listing */
	uint64_t path_hash;
	bool is_old; /* no entry was added since the run began */
} walk_t;

struct search {
	int64_t since;
	found_t found;
	void *arg;
	SCLASS_ARRAY(folder_t) folders; /* the root is the first */
	void *paths; /* of those, for tsearch() */
	uint32_t (*fingerprints)[BUCKET_SIZE];
	hints_t *hints;
	walk_t quick, thorough;
};

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void add_folder(search_t *search, const char *path)
{
	char *copy;

	if (search->folders.count == MOST_FOLDERS ||
	    tfind(path, &search->paths, compare_paths))
		return;
	copy = sclass_copy(path, strlen(path) + 1, 1);
	tsearch(copy, &search->paths, compare_paths);
	SCLASS_APPEND(search->folders, (folder_t){ .path = copy });
}

static void drop_folder(search_t *search, folder_t *folder)
{
	tdelete(folder->path, &search->paths, compare_paths);
	free(folder->path);
	*folder = search->folders.items[--search->folders.count];
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	for (; *text; text++)
		hash = hash * 131 + (unsigned char) *text;
	return sclass_hash(hash, 0);
}

/* Whether the entry is new. Forgetting one costs only another look at it. */
static bool remember(search_t *search, const walk_t *walk,
		     const struct dirent *entry)
{
	uint64_t hash = sclass_hash(hash_text(walk->path_hash, entry->d_name),
				    entry->d_ino);
	uint32_t *bucket = search->fingerprints[hash % BUCKETS];
	uint32_t fingerprint = (hash >> 32) | 1;
	int slot = 0;

	while (slot < BUCKET_SIZE - 1 && bucket[slot] &&
	       bucket[slot] != fingerprint)
		slot++;
	if (bucket[slot] == fingerprint)
		return false;
	bucket[slot] = fingerprint;
	return true;
}

static void note_file(search_t *search, const char *path, const file_t *file)
{
	if (file->is_regular && file->written_at >= search->since)
		search->found(search->arg, path, file);
}

static bool needs_look(search_t *search, const walk_t *walk,
		       const struct dirent *entry)
{
	if (entry->d_name[0] == '.')
		return false;
	if (entry->d_type != DT_REG)
		return entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
	return walk->is_thorough ||
	       (remember(search, walk, entry) && !walk->is_old);
}

static void read_entry(search_t *search, walk_t *walk)
{
	const struct dirent *entry = readdir(walk->listing);
	file_t file = { .is_folder = true };
	char path[PATH_MAX];

	if (!entry) {
		closedir(walk->listing);
		walk->listing = NULL;
		return;
	}
	if (!needs_look(search, walk, entry) ||
	    snprintf(path, sizeof(path), "%s/%s", walk->path, entry->d_name) >=
		    PATH_MAX ||
	    (entry->d_type != DT_DIR &&
	     !file_read(dirfd(walk->listing), entry->d_name, false, &file)))
		return;
	if (file.is_folder)
		add_folder(search, path);
	else
		note_file(search, path, &file);
}

/* Whether the quick walk has to list it. */
static bool has_changed(folder_t *folder, const file_t *state)
{
	if (folder->inode == state->inode &&
	    folder->changed_at == state->changed_at)
		return false;
	folder->inode = state->inode;
	folder->changed_at = state->changed_at;
	if (clock_read(CLOCK_REALTIME) - state->changed_at < COARSEST_TIME)
		folder->changed_at = 0;
	return true;
}

static void visit_folder(search_t *search, walk_t *walk)
{
	folder_t *folder = &search->folders.items[walk->next];
	bool is_root = !walk->next;
	file_t state = { 0 };

	if (file_read(AT_FDCWD, folder->path, is_root, &state) && is_root)
		note_file(search, folder->path, &state);
	if (!state.is_folder && !is_root) {
		drop_folder(search, folder);
		return;
	}
	walk->next++;
	if (!state.is_folder ||
	    (!walk->is_thorough && !has_changed(folder, &state)))
		return;
	(void) snprintf(walk->path, sizeof(walk->path), "%s", folder->path);
	walk->path_hash = hash_text(0, folder->path);
	walk->is_old = state.changed_at < search->since;
	if (!walk->is_thorough)
		hints_add_folder(search->hints, folder->path);
	walk->listing = opendir(folder->path);
}

static bool follow_hint(search_t *search)
{
	char path[PATH_MAX];
	file_t file;

	if (!hints_next(search->hints, path))
		return false;
	if (file_read(AT_FDCWD, path, false, &file))
		note_file(search, path, &file);
	return true;
}

/* False at the end of a round. */
static bool take_step(search_t *search, walk_t *walk)
{
	if (walk->is_thorough && follow_hint(search))
		return true;
	if (walk->listing)
		read_entry(search, walk);
	else if (walk->next < search->folders.count)
		visit_folder(search, walk);
	else
		walk->next = 0;
	return walk->next;
}

/* For as long as its credit lasts, and at most to the end of one round. */
static void go_on(search_t *search, walk_t *walk, int64_t elapsed)
{
	int64_t deadline;

	walk->credit += elapsed / 100 * walk->share;
	if (walk->credit > MOST_CREDIT)
		walk->credit = MOST_CREDIT;
	deadline = clock_read(CLOCK_MONOTONIC) + walk->credit;
	while (walk->credit > 0 && take_step(search, walk))
		walk->credit = deadline - clock_read(CLOCK_MONOTONIC);
	/* One request to a server that hung must not stop the walk for hours.
	 */
	if (walk->credit < -MOST_CREDIT / 10)
		walk->credit = -MOST_CREDIT / 10;
}

void search_continue(search_t *search, int64_t elapsed)
{
	go_on(search, &search->quick, elapsed);
	hints_fetch(search->hints);
	go_on(search, &search->thorough, elapsed);
}

search_t *search_create(const char *root, int64_t since, found_t found,
			void *arg)
{
	search_t *search = sclass_alloc(1, sizeof(*search));

	search->since = since;
	search->found = found;
	search->arg = arg;
	search->quick = (walk_t){ .share = QUICK_SHARE, .credit = MOST_CREDIT };
	search->thorough = (walk_t){ .is_thorough = true,
				     .share = THOROUGH_SHARE,
				     .credit = MOST_CREDIT / 10 };
	SCLASS_NEW(search->fingerprints, BUCKETS);
	search->hints = hints_create();
	add_folder(search, root);
	return search;
}

void search_destroy(search_t *search)
{
	if (search->quick.listing)
		closedir(search->quick.listing);
	if (search->thorough.listing)
		closedir(search->thorough.listing);
	hints_destroy(search->hints);
	tdestroy(search->paths, free);
	free(search->folders.items);
	free(search->fingerprints);
	free(search);
}
