/* A trace: one row for each job. doc/simulate.md has the columns. */
#ifndef SCLASS_TRACE_H
#define SCLASS_TRACE_H

#include "contrib/sclass/history/history.h"

/* The history has its nodes. `config` names classes by their QOS. 0 or -1. */
int trace_read(history_t *history, const char *text,
	       const sclass_config_t *config, sclass_error_t *err);

#endif
