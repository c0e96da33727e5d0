/* Serving one of slurmctld's RPCs, in all of its releases. */
#include "plugin/controller/compat/rpc.h"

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
