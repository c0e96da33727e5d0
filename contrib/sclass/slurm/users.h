/* User names, looked up once each. */
#ifndef SCLASS_USERS_H
#define SCLASS_USERS_H

#include <stdint.h>

/* The number, if the user has no name here. Lives as long as the program. */
const char *user_name(uint32_t uid);

/* Of the first name or number in a list with commas. Exits if it is unknown. */
uint32_t user_id(const char *list);

#endif
