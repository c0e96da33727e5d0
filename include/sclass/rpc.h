/*
 * Calls to the controller's library, in Slurm's RPC for a burst buffer's
 * status. A call is the words "sclass VERB ARGUMENT...", and its answer is the
 * line "sclass OUTCOME" and a text.
 */
#ifndef SCLASS_RPC_H
#define SCLASS_RPC_H

#define SCLASS_RPC_WORD "sclass"

/* The most tasks of an array that one call may name. */
#define SCLASS_MAX_NAMED_TASKS 1000

/* After any but the first, the text is the cause. */
typedef enum {
	SCLASS_DONE,
	SCLASS_DENIED, /* to this user */
	SCLASS_NOT_FOUND, /* no such job or queue */
	SCLASS_INVALID, /* a bad verb or argument */
	SCLASS_FAILED,
	SCLASS_UNANSWERED, /* by sclass: the controller does not run it */
} sclass_outcome_t;

const char *sclass_outcome_name(sclass_outcome_t outcome);

/* `answer` may be NULL. `*text` is never that, and may point into it. */
sclass_outcome_t sclass_rpc_read(const char *answer, const char **text);

#endif
