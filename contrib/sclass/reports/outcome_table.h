/* The outcomes of a history side by side, and what they leave out. */
#ifndef SCLASS_OUTCOME_TABLE_H
#define SCLASS_OUTCOME_TABLE_H

#include "contrib/sclass/history/history.h"
#include "contrib/sclass/output/table.h"
#include "contrib/sclass/reports/outcome.h"

/* For programs, what is left out goes to stderr. */
void outcome_show(const history_t *history, const outcome_t *outcomes,
		  int count, outcome_keys_t keys, const output_t *output);

#endif
