/* A cluster's nodes and partitions, as sinfo has printed them. */
#ifndef SCLASS_SINFO_H
#define SCLASS_SINFO_H

#include "contrib/sclass/history/history.h"

/* Each partition becomes a base queue. 0 or -1. */
int sinfo_read(history_t *history, const char *text, sclass_error_t *err);

#endif
