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

uint32_t user_id(const char *list)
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
