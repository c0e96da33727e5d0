/* Serving one of slurmctld's RPCs, in all of its releases. */
#include <stdatomic.h>

#include "plugin/controller/compat/rpc.h"

static atomic_int open_het_submissions;
static rpc_handler_t slurm_submit_het_job;

void compat_intercept_rpc(slurm_msg_type_t type, rpc_handler_t ours,
			  rpc_handler_t *slurms)
{
	for (slurmctld_rpc_t *rpc = slurmctld_rpcs; rpc->msg_type; rpc++) {
		if (rpc->msg_type == type && rpc->func != ours) {
			*slurms = rpc->func;
			rpc->func = ours;
		}
	}
}

static void submit_het_job(slurm_msg_t *message)
{
	open_het_submissions++;
	slurm_submit_het_job(message);
	open_het_submissions--;
}

void compat_watch_het_submissions(void)
{
	if (!SLURM_SINCE(24, 5))
		compat_intercept_rpc(REQUEST_SUBMIT_BATCH_HET_JOB,
				     submit_het_job, &slurm_submit_het_job);
}

bool compat_het_submission_is_open(void)
{
	return open_het_submissions;
}

void compat_respond(slurm_msg_t *request, slurm_msg_type_t type, void *data)
{
#if SLURM_SINCE(24, 11)
	(void) send_msg_response(request, type, data);
#else
	slurm_msg_t response;

#if SLURM_SINCE(23, 2)
	response_init(&response, request, type, data);
#else
	response_init(&response, request);
	response.msg_type = type;
	response.data = data;
#endif
	(void) slurm_send_node_msg(request->conn_fd, &response);
#endif
}
