/* The text of a submission: what comes in, and what goes back. */
#ifndef CONTROLLER_SUBMIT_TEXT_H
#define CONTROLLER_SUBMIT_TEXT_H

#include "plugin/controller/compat/compat.h"
#include "sclass/request.h"

/* Its value, or NULL. */
const char *submit_variable(char *const *env, uint32_t count, const char *name);

/* The options in a SPANK environment; nothing else is set. */
sclass_request_t submit_options(char *const *spank_env, uint32_t count);

/* Add a line to the xstring `*message`, unless either is NULL or empty. */
void submit_tell(char **message, const char *text);

/* Give the AdminComment in `desc` the block of `current`, and no other. */
int submit_guard_facts(job_desc_msg_t *desc, const char *current);

#endif
