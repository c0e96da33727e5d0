/* The operators' controls in the views (C1-C3). */
#ifndef SCLASS_REPORTS_CONTROLS_H
#define SCLASS_REPORTS_CONTROLS_H

#include "contrib/sclass/output/table.h"
#include "contrib/sclass/slurm/job.h"

/* clang-format off */

/* Three columns for programs: whether, by whom and since when. */
#define CONTROL_COLUMNS(word) \
	{ NULL, word, COLUMN_BOOLEAN }, \
	{ NULL, word "_by", 0 }, \
	{ NULL, word "_at", COLUMN_NUMBER }
#define CONTROL_COLUMN_COUNT 3

#define MARK_COLUMNS CONTROL_COLUMNS("promoted"), CONTROL_COLUMNS("protected")
#define MARK_COLUMN_COUNT (2 * CONTROL_COLUMN_COUNT)

/* clang-format on */

/* They fill those columns, from the first on. `pause` may be NULL. */
void controls_set_pause(table_t *table, int column,
			const sclass_pause_t *pause);
void controls_set_marks(table_t *table, int column, const job_t *job);

/* "by ann since 2025-01-31T09:30:00". Free it. */
char *controls_origin(uint32_t by, int64_t at);

/* For people, under a table: a line for each pause that holds. */
void controls_print_pauses(const cluster_t *cluster, const output_t *output);

#endif
