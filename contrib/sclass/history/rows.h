/* A file of rows under a header, however it was saved, through libcsv. */
#ifndef SCLASS_ROWS_H
#define SCLASS_ROWS_H

#include <stdbool.h>
#include <stdint.h>

#include "sclass/error.h"

#define ROWS_MAX_BYTES (512 << 20)
#define ROWS_MAX_FIELDS 16

typedef struct {
	const char *name; /* only its letters and digits are compared */
	bool is_required;
} field_t;

typedef struct {
	const field_t *fields;
	const char *cells[ROWS_MAX_FIELDS]; /* by field; NULL if empty */
	char separator;
} row_t;

typedef struct {
	const field_t *fields;
	int field_count;
	const char *hint; /* how to get such a file */
	int (*take)(void *arg, const row_t *row, sclass_error_t *err);
} rows_format_t;

/* A file, or "-" for standard input, as plain UTF-8. Free it. Or NULL. */
char *rows_load(const char *path, sclass_error_t *err);

/* Hands each row to `take`. Returns 0, or -1 with the line and the cause. */
int rows_read(const char *text, const rows_format_t *format, void *arg,
	      sclass_error_t *err);

#endif
