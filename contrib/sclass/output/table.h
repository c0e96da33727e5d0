/* Rows for people, as JSON, or with "|" between the fields. */
#ifndef SCLASS_TABLE_H
#define SCLASS_TABLE_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#include "sclass/class.h"
#include "sclass/error.h"

typedef enum {
	FORMAT_PEOPLE,
	FORMAT_JSON,
	FORMAT_PARSABLE,
} format_t;

typedef struct {
	format_t format;
	bool no_header;
} output_t;

#define OPTION_JSON 256

/* clang-format off */
#define OUTPUT_OPTIONS \
	{ "json", no_argument, NULL, OPTION_JSON }, \
	{ "parsable", no_argument, NULL, 'P' }, \
	{ "noheader", no_argument, NULL, 'n' }
/* clang-format on */

#define OUTPUT_HELP                                                            \
	"      --json              print JSON\n"                               \
	"  -P, --parsable          print every field, with '|' between them\n" \
	"  -n, --noheader          leave out the header\n"                     \
	"  -h, --help              show this text\n"

/* Takes one of OUTPUT_OPTIONS, and ignores any other option. */
void output_option(output_t *output, int option);

/* Whether stdout is a terminal and the user has not turned colour off. */
bool output_has_colour(void);

enum {
	COLUMN_NUMBER = 1 << 0, /* right-aligned, and a number in JSON */
	COLUMN_SHRINKS = 1 << 1, /* may be cut on a narrow terminal */
	COLUMN_SHRINKS_FIRST = 1 << 2,
	COLUMN_BOOLEAN = 1 << 3,
};

typedef struct {
	const char *title; /* NULL: only for programs */
	const char *key; /* NULL: only for people */
	int flags;
} column_t;

typedef struct table table_t;

/* `name` is the key of the JSON array. `columns` must outlive the table. */
table_t *table_create(const char *name, const column_t *columns, int count,
		      const output_t *output);

/* The setters fill this row. A cell that stays unset is "-", null or empty. */
void table_add_row(table_t *table);

/* Any text is made harmless. NULL leaves the cell unset. */
void table_text(table_t *table, int column, const char *text);
void table_format(table_t *table, int column, const char *format, ...)
	SCLASS_PRINTF(3);

/* As table_text(), and frees the text. */
void table_take(table_t *table, int column, char *text);

/* Adds to a cell that is set. */
void table_append(table_t *table, int column, const char *text);

/* "yes" or "no", and a boolean in JSON. */
void table_boolean(table_t *table, int column, bool value);

/* Negative leaves the cell unset. */
void table_number(table_t *table, int column, int64_t number);

/* A number of seconds, or for people a duration. Negative leaves it unset. */
void table_seconds(table_t *table, int column, int64_t seconds);

void table_colour(table_t *table, int column, sclass_class_t class);

/* Prints and destroys it. */
void table_finish(table_t *table);

/* Text for people, broken at spaces to fit a terminal. */
void output_paragraph(const char *first_indent, const char *indent,
		      const char *text);

/* The same on one line, so that it can be pasted. */
void output_line(const char *indent, const char *text);

#endif
