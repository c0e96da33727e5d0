/* User names, looked up once each. */
#ifndef SCLASS_USERS_H
#define SCLASS_USERS_H

#include <stdbool.h>
#include <stdint.h>

/* The number, if the user has no name here. Lives as long as the program. */
const char *user_name(uint32_t uid);

/* Those of -u and --me. An empty set stands for everyone. Free `uids`. */
typedef struct {
	uint32_t *uids;
	int count;
} user_set_t;

void user_set_add(user_set_t *set, uint32_t uid);

/* Names or numbers, with commas. Exits if one is unknown. */
void user_set_add_list(user_set_t *set, const char *list);

bool user_set_has(const user_set_t *set, uint32_t uid);

#endif
