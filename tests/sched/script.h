/* Running the commands that README.md lists. */
#ifndef TESTS_SCHED_SCRIPT_H
#define TESTS_SCHED_SCRIPT_H

#include "tests/sched/cluster.h"

typedef SCLASS_ARRAY(char *) script_t;

typedef struct {
	bool is_lenient; /* a command for a job that it does not suit is skipped
			  */
	bool is_traced;
	int line; /* out: where it has failed, from 1 */
	char fault[256];
	int jobs, preemptions;
} script_run_t;

/* False at the first command that fails, or after which a rule is broken. */
bool script_run(const script_t *script, script_run_t *run);

void script_release(script_t *script);

/* The same for the same seed. */
script_t script_draw(uint64_t seed);

#endif
