/*
 * Numbers and times as people write them. Each returns 0, or -1 with the column
 * and the value. An empty cell is an error only in a required column, and
 * otherwise leaves the result as it is.
 */
#ifndef SCLASS_CELLS_H
#define SCLASS_CELLS_H

#include "contrib/sclass/history/rows.h"

#define LONGEST_SECONDS (10 * 365 * 24 * 3600)

/* Says that the cell is `what`, or that it is empty. Returns -1. */
int cell_fail(const row_t *row, int field, const char *what,
	      sclass_error_t *err);

/* A whole number from 0 to `most`. */
int cell_count(const row_t *row, int field, int64_t most, int64_t *count,
	       sclass_error_t *err);

/* Seconds, or [DAYS-][HH:]MM:SS. Fractions are rounded. */
int cell_duration(const row_t *row, int field, int64_t *seconds,
		  sclass_error_t *err);

/* Seconds, or a date and time, which is in UTC unless it says otherwise. */
int cell_time(const row_t *row, int field, int64_t *time, bool *is_date,
	      sclass_error_t *err);

/* 0 or 1, no or yes, false or true. */
int cell_flag(const row_t *row, int field, bool *flag, sclass_error_t *err);

/* Whether it is empty, or one of Slurm's or a spreadsheet's words for that. */
bool cell_is_unset(const row_t *row, int field);

#endif
