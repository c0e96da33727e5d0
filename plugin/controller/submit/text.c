/* The text of a submission: what comes in, and what goes back. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/submit/text.h"
#include "sclass/facts.h"

const char *submit_variable(char *const *env, uint32_t count, const char *name)
{
	size_t length = strlen(name);

	for (uint32_t i = 0; env && i < count; i++) {
		if (env[i] && !strncmp(env[i], name, length) &&
		    env[i][length] == '=')
			return env[i] + length + 1;
	}
	return NULL;
}

sclass_request_t submit_options(char *const *spank_env, uint32_t count)
{
	return (sclass_request_t){
		.class_option = submit_variable(spank_env, count,
						SCLASS_CLASS_VARIABLE),
		.workload_option = submit_variable(spank_env, count,
						   SCLASS_WORKLOAD_VARIABLE),
		.inherited = submit_variable(spank_env, count,
					     SCLASS_INHERITED_VARIABLE),
	};
}

void submit_tell(char **message, const char *text)
{
	if (message && *text)
		xstrfmtcat(*message, "%ssclass: %s", *message ? "\n" : "",
			   text);
}

int submit_guard_facts(job_desc_msg_t *desc, const char *current)
{
	char *guarded;

	if (!desc->admin_comment)
		return SLURM_SUCCESS;
	if (!(guarded = sclass_comment_replace(current, desc->admin_comment)))
		return ENOMEM;
	xfree(desc->admin_comment);
	desc->admin_comment = xstrdup(guarded);
	free(guarded);
	return SLURM_SUCCESS;
}
