/*
 * How often one user's processes on this host call slurmctld about one thing.
 *
 * A call costs slurmctld about the same whether it is taken or refused, so it
 * has to be stopped here. Each user has one sparse table in shared memory, in
 * which subjects may displace each other. That only ever allows a call more.
 */
#include "contrib/sclass/slurm/throttle.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "sclass/memory.h"

#define BURST INT64_C(3)
#define PERIOD INT64_C(5)
#define SLOTS 65536

typedef struct {
	uint64_t subject;
	int64_t called_at;
	int64_t paid_until; /* each call moves it on by a period */
} slot_t;

static int table = -1;
static off_t offset;
static slot_t slot;
static bool is_confirmed;

/* -1 if there is none that is this user's alone. */
static int open_table(void)
{
	struct stat state;
	char name[32];
	int file;

	snprintf(name, sizeof(name), "/sclass-%u", geteuid());
	file = shm_open(name, O_RDWR | O_CREAT, S_IRUSR | S_IWUSR);
	if (file < 0 || (!fstat(file, &state) && S_ISREG(state.st_mode) &&
			 state.st_uid == geteuid() && state.st_nlink == 1))
		return file;
	close(file);
	return -1;
}

static bool write_slot(void)
{
	return pwrite(table, &slot, sizeof(slot), offset) == sizeof(slot);
}

/* The next process must hear of a failure too. */
static void take_back(void)
{
	slot = (slot_t){ 0 };
	if (!is_confirmed)
		write_slot();
}

bool throttle_allows(const char *subject)
{
	int64_t now = time(NULL);
	uint64_t hash = 0;
	bool allows;

	for (; *subject; subject++)
		hash = sclass_hash(hash, (unsigned char) *subject);
	if ((table = open_table()) < 0)
		return true;
	offset = (off_t) (hash % SLOTS * sizeof(slot));
	/* No lock: a process that is suspended must not hold up other jobs. */
	if (pread(table, &slot, sizeof(slot), offset) != sizeof(slot) ||
	    slot.subject != hash || slot.called_at > now)
		slot = (slot_t){ .subject = hash };
	allows = slot.called_at != now &&
		 slot.paid_until <= now + (BURST - 1) * PERIOD;
	slot.called_at = now;
	slot.paid_until =
		(slot.paid_until > now ? slot.paid_until : now) + PERIOD;
	if (allows && write_slot())
		atexit(take_back);
	return allows;
}

void throttle_confirm(int64_t pause)
{
	is_confirmed = true;
	if (pause <= PERIOD)
		return;
	slot.paid_until = slot.called_at + pause + (BURST - 1) * PERIOD;
	write_slot();
}
