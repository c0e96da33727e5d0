/* How often one user's processes on this host call slurmctld about one thing.
 */
#ifndef SCLASS_THROTTLE_H
#define SCLASS_THROTTLE_H

#include <stdbool.h>
#include <stdint.h>

/*
 * Whether a call about `subject` may be made now: one a second, and beyond a
 * burst of three, one in five seconds. A call that it allows counts, unless the
 * program exits before throttle_confirm().
 */
bool throttle_allows(const char *subject);

/* The call was answered, and slurmctld wants no other for so many seconds. */
void throttle_confirm(int64_t pause);

#endif
