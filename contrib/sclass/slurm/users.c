/* User names, looked up once each: a lookup can go over the network. */
#include "contrib/sclass/slurm/users.h"

#include <pwd.h>
#include <string.h>

#include "contrib/sclass/command.h"
#include "contrib/sclass/output/text.h"

#define BUCKETS 1024

typedef struct user {
	struct user *next;
	uint32_t uid;
	char *name;
} user_t;

const char *user_name(uint32_t uid)
{
	static user_t *known[BUCKETS];
	user_t **link = &known[uid % BUCKETS];

	while (*link && (*link)->uid != uid)
		link = &(*link)->next;
	if (!*link) {
		const struct passwd *entry = getpwuid(uid);

		*link = must_allocate(1, sizeof(user_t));
		(*link)->uid = uid;
		(*link)->name = entry ? must(strdup(entry->pw_name)) :
					text_format("%u", uid);
	}
	return (*link)->name;
}

static uint32_t first_uid(const char *list)
{
	char *name = must(strndup(list, strcspn(list, ",")));
	const struct passwd *entry = getpwnam(name);
	char *end;
	unsigned long number = strtoul(name, &end, 10);

	if (!entry && (end == name || *end || number >= UINT32_MAX))
		command_exit(STATUS_NOT_FOUND, "no user '%s'", name);
	free(name);
	return entry ? entry->pw_uid : (uint32_t) number;
}

void user_set_add(user_set_t *set, uint32_t uid)
{
	set->uids = must(reallocarray(set->uids, set->count + 1, sizeof(uid)));
	set->uids[set->count++] = uid;
}

void user_set_add_list(user_set_t *set, const char *list)
{
	for (const char *at = list; at; at = text_list_next(at))
		user_set_add(set, first_uid(at));
}

bool user_set_has(const user_set_t *set, uint32_t uid)
{
	for (int i = 0; i < set->count; i++)
		if (set->uids[i] == uid)
			return true;
	return !set->count;
}
