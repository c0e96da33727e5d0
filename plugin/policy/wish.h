/* What a request asks for, before any queue has a say (S1, S2, S5). */
#ifndef POLICY_WISH_H
#define POLICY_WISH_H

#include "sclass/excerpt.h"
#include "sclass/request.h"

typedef struct {
	sclass_class_t class; /* none if none is given */
	const char *qos; /* one of the class's, if the request insists on it */
	bool is_jupyter;
} sclass_wish_t;

/* Fails for a class that is empty or unknown, and if two sources disagree. */
int sclass_wish_read(const sclass_request_t *request,
		     const sclass_config_t *config, sclass_wish_t *wish,
		     sclass_error_t *warning, sclass_error_t *err);

/* The first class that the request gives, as it was typed. */
sclass_excerpt_t sclass_wish_as_typed(const sclass_request_t *request);

/* The class that a QOS stands for, or else the class of that name. */
sclass_class_t sclass_wish_class_of(const sclass_config_t *config,
				    const char *name);

#endif
