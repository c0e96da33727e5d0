/* What a user can do about a pending job, and the command that does it. */
#ifndef SCLASS_ADVICE_H
#define SCLASS_ADVICE_H

#include "contrib/sclass/reports/explain.h"

/* The format is that of a command which changes nothing. */
void advise(explanation_t *out, const char *advice, const char *format, ...)
	SCLASS_PRINTF(3);

/* scontrol VERB JOB KEYVALUE */
typedef struct {
	const char *verb, *key, *value;
	/* Of a heterogeneous job: changing this component alone would do. */
	bool suits_component;
} change_t;

/* The command changes only what the user asked about. */
void advise_change(const explain_context_t *context, const job_t *job,
		   explanation_t *out, const char *advice, change_t change);

#endif
