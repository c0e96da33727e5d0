/* Keeping only the claims that can still come true (P3). */
#ifndef CONTROLLER_AUDIT_H
#define CONTROLLER_AUDIT_H

#include <stdbool.h>

/* Both need a census under the same locks. */

/* Makes the claims again that the jobs' verdicts tell of. */
void audit_restore(void);

/* Drops the claims that have failed. Returns whether any has just ripened. */
bool audit_claims(void);

#endif
