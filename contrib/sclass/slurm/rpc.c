/* Calls to sclass in the controller. */
#include "contrib/sclass/slurm/rpc.h"

#include <errno.h>
#include <string.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/api.h"

/* libslurm exports it in every release, but declares it in no header. */
extern void slurm_xfree(void **memory);

sclass_outcome_t rpc_try(const char *const *words, char **text)
{
	char *answer = NULL;
	const char *body;
	int count = 0;

	while (words[count])
		count++;

	const char **argv = must_allocate(count + 2, sizeof(*argv));

	argv[0] = SCLASS_RPC_WORD;
	memcpy((void *) (argv + 1), (const void *) words,
	       count * sizeof(*argv));
	api_enter();
	int failed = slurm_load_burst_buffer_stat(count + 1, (char **) argv,
						  &answer);
	api_leave();
	if (failed)
		api_fail("slurmctld", errno);

	sclass_outcome_t outcome = sclass_rpc_read(answer, &body);

	*text = must(strdup(body));
	slurm_xfree((void **) &answer);
	free((void *) argv);
	return outcome;
}

status_t rpc_exit_status(sclass_outcome_t outcome)
{
	switch (outcome) {
	case SCLASS_DONE:
		return STATUS_OK;
	case SCLASS_NOT_FOUND:
		return STATUS_NOT_FOUND;
	case SCLASS_INVALID:
		return STATUS_USAGE;
	default:
		return STATUS_FAILED;
	}
}

char *rpc_call(const char *const *words)
{
	char *text;
	sclass_outcome_t outcome = rpc_try(words, &text);

	if (outcome != SCLASS_DONE)
		command_exit(rpc_exit_status(outcome), "%s", text);
	return text;
}
