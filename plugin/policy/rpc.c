/* The answer to a call to the controller's library. */
#include <string.h>

#include "sclass/rpc.h"

static const char *const names[] = {
	[SCLASS_DONE] = "done",		  [SCLASS_DENIED] = "denied",
	[SCLASS_NOT_FOUND] = "not-found", [SCLASS_INVALID] = "invalid",
	[SCLASS_FAILED] = "failed",	  [SCLASS_UNANSWERED] = "unanswered",
};

const char *sclass_outcome_name(sclass_outcome_t outcome)
{
	return names[outcome];
}

sclass_outcome_t sclass_rpc_read(const char *answer, const char **text)
{
	static const char opening[] = SCLASS_RPC_WORD " ";
	const char *end = answer ? strchr(answer, '\n') : NULL;

	*text = "slurmctld does not run sclass, or runs an older one";
	if (!end || strncmp(answer, opening, strlen(opening)) != 0)
		return SCLASS_UNANSWERED;
	answer += strlen(opening);
	*text = end + 1;
	for (sclass_outcome_t outcome = 0; outcome < SCLASS_FAILED; outcome++)
		if (strlen(names[outcome]) == (size_t) (end - answer) &&
		    !strncmp(answer, names[outcome], end - answer))
			return outcome;
	return SCLASS_FAILED;
}
