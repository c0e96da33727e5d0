/* Waits, work lost and the use of GPUs over time, as SVG. */
#ifndef SCLASS_OUTCOME_PLOT_H
#define SCLASS_OUTCOME_PLOT_H

#include <stdio.h>

#include "contrib/sclass/reports/outcome.h"

/* One line for each outcome. The model has a job. */
void outcome_plot(FILE *file, const model_t *model, const outcome_t *outcomes,
		  int count);

#endif
