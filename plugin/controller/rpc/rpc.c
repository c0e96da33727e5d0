/*
 * Calls from the command and from jobs.
 *
 * No plugin interface has a call that an operator can make without a job, and a
 * site's job_submit script may refuse or rewrite anything that passes its
 * hooks. The RPC for a burst buffer's status takes words and returns a text, so
 * our handler stands before slurmctld's, and passes on what is not for sclass.
 */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/compat/rpc.h"
#include "plugin/controller/rpc/rpc.h"
#include "sclass/excerpt.h"
#include "sclass/saves.h"

static const struct {
	const char *name;
	sclass_outcome_t (*serve)(rpc_call_t *call);
} verbs[] = {
	{ SCLASS_SAVED_VERB, rpc_saved }, { "status", rpc_status },
	{ "pause", rpc_pause },		  { "resume", rpc_resume },
	{ "promote", rpc_promote },	  { "protect", rpc_protect },
};

static rpc_handler_t slurm_handler;

sclass_outcome_t rpc_answer(rpc_call_t *call, sclass_outcome_t outcome,
			    const char *format, ...)
{
	sclass_error_t line;
	va_list arguments;

	va_start(arguments, format);
	(void) vsnprintf(line.text, sizeof(line.text), format, arguments);
	va_end(arguments);
	xstrcat(call->text, line.text);
	return outcome;
}

bool rpc_read_number(const char *text, uint32_t *number)
{
	unsigned long long value = strtoull(text, NULL, 10);

	*number = value;
	return *text && !text[strspn(text, "0123456789")] && value < NO_VAL;
}

static sclass_outcome_t serve(const char *verb, rpc_call_t *call)
{
	for (int i = 0; i < call->argc; i++)
		if (!call->argv[i])
			return rpc_answer(call, SCLASS_INVALID,
					  "an argument is missing");
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!xstrcmp(verb, verbs[i].name))
			return verbs[i].serve(call);
	return rpc_answer(call, SCLASS_INVALID,
			  "slurmctld runs sclass %s, which has no '%s'",
			  SCLASS_VERSION, sclass_excerpt(verb).text);
}

static void handle(slurm_msg_t *message)
{
	const bb_status_req_msg_t *request = message->data;
	bb_status_resp_msg_t response = { 0 };
	sclass_outcome_t outcome;
	rpc_call_t call;

	if (!request || request->argc < 2 ||
	    xstrcmp(request->argv[0], SCLASS_RPC_WORD)) {
		slurm_handler(message);
		return;
	}
	call = (rpc_call_t){ message->auth_uid, (int) request->argc - 2,
			     request->argv + 2, NULL };
	outcome = serve(request->argv[1], &call);
	response.status_resp = xstrdup_printf(SCLASS_RPC_WORD " %s\n%s",
					      sclass_outcome_name(outcome),
					      call.text ? call.text : "");
	compat_respond(message, RESPONSE_BURST_BUFFER_STATUS, &response);
	xfree(response.status_resp);
	xfree(call.text);
}

void rpc_start(void)
{
	compat_intercept_rpc(REQUEST_BURST_BUFFER_STATUS, handle,
			     &slurm_handler);
}
