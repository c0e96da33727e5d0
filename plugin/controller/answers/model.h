/* What a pending job needs, and which nodes it could use. */
#ifndef CONTROLLER_MODEL_H
#define CONTROLLER_MODEL_H

#include "sclass/host.h"

/* These are the calls of sclass_host_t. */
void answer_model(void *unused, const sclass_attempt_t *attempt,
		  const nodeset_t *nodes, sclass_request_model_t *model);
void answer_quota_need(void *unused, const sclass_attempt_t *attempt,
		       int component, const nodeset_t *nodes, int count,
		       sclass_need_t *need);

#endif
