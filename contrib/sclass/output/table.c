/* Rows for people and programs, through libsmartcols where that is quick
 * enough. */
#include "contrib/sclass/output/table.h"

#include <inttypes.h>
#include <libsmartcols.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "contrib/sclass/output/text.h"

#define NOT_SHOWN (-1)
#define WIDEST_PARAGRAPH 80
#define NARROWEST_CUT 8

struct table {
	struct libscols_table *rows;
	struct libscols_line *row;
	const column_t *columns;
	format_t format;
	int count;
	bool has_only_ascii;

	/* JSON is written row by row, as libsmartcols takes longer than squeue.
	 */
	FILE *json;
	char *json_text, **cells;
	size_t json_length;
	bool has_row;

	int position[]; /* by column, among those shown */
};

void output_option(output_t *output, int option)
{
	if (option == OPTION_JSON)
		output->format = FORMAT_JSON;
	else if (option == 'P')
		output->format = FORMAT_PARSABLE;
	else if (option == 'n')
		output->no_header = true;
}

bool output_has_colour(void)
{
	const char *off = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(off && *off) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

static void add_column(table_t *table, const char *name, int flags)
{
	int layout = (flags & COLUMN_NUMBER ? SCOLS_FL_RIGHT : 0) |
		     (flags & (COLUMN_SHRINKS | COLUMN_SHRINKS_FIRST) ?
			      SCOLS_FL_TRUNC :
			      0);

	must(scols_table_new_column(table->rows, name, 0, layout));
}

table_t *table_create(const char *name, const column_t *columns, int count,
		      const output_t *output)
{
	table_t *table = must_allocate(1, sizeof(*table) + count * sizeof(int));
	bool for_people = output->format == FORMAT_PEOPLE;
	int shown = 0;

	table->rows = must(scols_new_table());
	table->columns = columns;
	table->format = output->format;
	table->count = count;
	scols_table_set_name(table->rows, name);
	scols_table_enable_noheadings(table->rows, output->no_header);
	scols_table_enable_colors(table->rows,
				  for_people && output_has_colour());
	table->has_only_ascii = true;
	if (output->format == FORMAT_JSON) {
		table->cells = must_allocate(count, sizeof(char *));
		table->json = must(
			open_memstream(&table->json_text, &table->json_length));
	}
	if (output->format == FORMAT_PARSABLE) {
		scols_table_enable_raw(table->rows, true);
		scols_table_set_column_separator(table->rows, "|");
	}

	for (int i = 0; i < count; i++) {
		const char *heading =
			for_people ? columns[i].title : columns[i].key;

		table->position[i] = heading ? shown++ : NOT_SHOWN;
		if (heading)
			add_column(table, heading, columns[i].flags);
	}
	return table;
}

static struct libscols_cell *cell_of(const table_t *table, int column)
{
	if (table->position[column] == NOT_SHOWN || table->json)
		return NULL;
	return scols_line_get_cell(table->row, table->position[column]);
}

/* The text is harmless, so it has no control character. */
static void write_string(FILE *json, const char *text)
{
	putc_unlocked('"', json);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			putc_unlocked('\\', json);
		putc_unlocked(*text, json);
	}
	putc_unlocked('"', json);
}

static void write_json_row(table_t *table)
{
	const char *before = "\n         ";

	for (int i = 0; i < table->count; i++) {
		const column_t *column = &table->columns[i];
		char *text = table->cells[i];

		if (!column->key)
			continue;
		fputs_unlocked(before, table->json);
		write_string(table->json, column->key);
		fputs_unlocked(": ", table->json);
		if (!text || !*text)
			fputs_unlocked("null", table->json);
		else if (column->flags & COLUMN_BOOLEAN)
			fputs_unlocked(*text == 'y' ? "true" : "false",
				       table->json);
		else if (column->flags & COLUMN_NUMBER)
			fputs_unlocked(text, table->json);
		else
			write_string(table->json, text);
		before = ",\n         ";
		free(text);
		table->cells[i] = NULL;
	}
}

static void finish_row(table_t *table)
{
	if (table->json && table->has_row)
		write_json_row(table);
	if (!table->row || table->format != FORMAT_PEOPLE)
		return;
	for (int i = 0; i < table->count; i++) {
		struct libscols_cell *cell = cell_of(table, i);

		if (cell && !scols_cell_get_data(cell))
			table_text(table, i, "-");
	}
}

void table_add_row(table_t *table)
{
	finish_row(table);
	if (table->json)
		fputs(table->has_row ? "\n      },{" : "\n      {",
		      table->json);
	else
		table->row = must(scols_table_new_line(table->rows, NULL));
	table->has_row = true;
}

void table_text(table_t *table, int column, const char *text)
{
	if (table->position[column] == NOT_SHOWN || !text)
		return;

	char *harmless = text_harmless(text);

	if (table->json) {
		free(table->cells[column]);
		table->cells[column] = harmless;
		return;
	}
	for (char *at = harmless; *at; at++) {
		table->has_only_ascii &= !(*at & 0x80);
		if (*at == '|' && table->format == FORMAT_PARSABLE)
			*at = '?';
	}
	scols_cell_refer_data(cell_of(table, column), harmless);
}

void table_format(table_t *table, int column, const char *format, ...)
{
	char text[256];
	va_list args;

	if (table->position[column] == NOT_SHOWN)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	table_text(table, column, text);
}

void table_take(table_t *table, int column, char *text)
{
	table_text(table, column, text);
	free(text);
}

void table_append(table_t *table, int column, const char *text)
{
	if (table->position[column] == NOT_SHOWN)
		return;

	const char *old = table->json ?
				  table->cells[column] :
				  scols_cell_get_data(cell_of(table, column));

	table_take(table, column, text_format("%s%s", old, text));
}

void table_boolean(table_t *table, int column, bool value)
{
	table_text(table, column, value ? "yes" : "no");
}

void table_number(table_t *table, int column, int64_t number)
{
	if (number >= 0)
		table_format(table, column, "%" PRId64, number);
}

void table_seconds(table_t *table, int column, int64_t seconds)
{
	if (seconds >= 0 && table->format == FORMAT_PEOPLE)
		table_text(table, column, text_duration(seconds).text);
	else
		table_number(table, column, seconds);
}

void table_colour(table_t *table, int column, sclass_class_t class)
{
	static const char *const colours[SCLASS_CLASS_COUNT] = {
		[SCLASS_HIGH] = "red",
		[SCLASS_MEDIUM] = "brown",
		[SCLASS_LOW] = "green",
		[SCLASS_SHARED_MEDIUM] = "cyan",
		[SCLASS_SHARED_LOW] = "cyan",
		[SCLASS_SHARED_CLUSTER] = "magenta",
	};
	struct libscols_cell *cell = cell_of(table, column);

	if (cell && colours[class] && scols_table_colors_wanted(table->rows))
		scols_cell_set_color(cell, colours[class]);
}

static struct libscols_iter *from_first_row(void)
{
	return must(scols_new_iter(SCOLS_ITER_FORWARD));
}

static int column_width(const table_t *table, int column)
{
	struct libscols_iter *rows = from_first_row();
	size_t width = strlen(table->columns[column].title);
	struct libscols_line *row;

	while (!scols_table_next_line(table->rows, rows, &row)) {
		size_t length = text_length(scols_cell_get_data(
			scols_line_get_cell(row, table->position[column])));

		width = length > width ? length : width;
	}
	scols_free_iter(rows);
	return (int) width;
}

/* Returns how much narrower it has become. */
static int cut_column(table_t *table, int column, int excess)
{
	int width = column_width(table, column);
	int limit =
		width - excess > NARROWEST_CUT ? width - excess : NARROWEST_CUT;

	if (limit >= width)
		return 0;

	struct libscols_iter *rows = from_first_row();

	while (!scols_table_next_line(table->rows, rows, &table->row)) {
		struct libscols_cell *cell = cell_of(table, column);

		scols_cell_refer_data(
			cell, text_shortened(scols_cell_get_data(cell), limit));
	}
	scols_free_iter(rows);
	return width - limit;
}

/* Left to itself, libsmartcols cuts all columns alike, and leaves no mark. */
static void fit_terminal(table_t *table)
{
	static const int turns[] = { COLUMN_SHRINKS_FIRST, COLUMN_SHRINKS };
	int excess = -1 - (int) scols_table_get_termwidth(table->rows);

	for (int i = 0; i < table->count; i++)
		if (table->columns[i].title)
			excess += 1 + column_width(table, i);
	for (size_t turn = 0; turn < COUNT_OF(turns); turn++)
		for (int i = 0; i < table->count && excess > 0; i++)
			if (table->columns[i].title &&
			    table->columns[i].flags & turns[turn])
				excess -= cut_column(table, i, excess);
}

/* libsmartcols prints no header without a row; squeue does. */
static void print_lone_header(const table_t *table)
{
	size_t count = scols_table_get_ncols(table->rows);

	for (size_t i = 0; i < count; i++) {
		struct libscols_column *column =
			scols_table_get_column(table->rows, i);

		if (i)
			putchar(table->format == FORMAT_PARSABLE ? '|' : ' ');
		fputs(scols_cell_get_data(scols_column_get_header(column)),
		      stdout);
	}
	putchar('\n');
}

/* The header, if `row` is NULL. */
static void print_plain_row(const table_t *table, struct libscols_line *row,
			    const int *widths)
{
	int owed = -1; /* spaces, which end no line */

	for (int i = 0; i < table->count; i++) {
		const column_t *column = &table->columns[i];

		if (!column->title)
			continue;

		const char *text =
			row ? scols_cell_get_data(scols_line_get_cell(
				      row, table->position[i])) :
			      column->title;
		int padding = widths[i] - (int) strlen(text);
		bool is_number = column->flags & COLUMN_NUMBER;

		for (owed += 1 + (is_number ? padding : 0); owed > 0; owed--)
			putchar_unlocked(' ');
		fputs_unlocked(text, stdout);
		owed = is_number ? 0 : padding;
	}
	putchar_unlocked('\n');
}

/* libsmartcols would measure each character several times, though all are 1
 * wide. */
static void print_plain(const table_t *table)
{
	int *widths = must_allocate(table->count, sizeof(int));
	struct libscols_iter *rows = from_first_row();
	struct libscols_line *row;

	for (int i = 0; i < table->count; i++)
		if (table->columns[i].title)
			widths[i] = column_width(table, i);
	if (!scols_table_is_noheadings(table->rows))
		print_plain_row(table, NULL, widths);
	while (!scols_table_next_line(table->rows, rows, &row))
		print_plain_row(table, row, widths);
	scols_free_iter(rows);
	free(widths);
}

static void print_json(table_t *table)
{
	(void) must(fclose(table->json) ? NULL : table->json_text);
	printf("{\n   \"%s\": [", scols_table_get_name(table->rows));
	fwrite(table->json_text, 1, table->json_length, stdout);
	puts(table->has_row ? "\n      }\n   ]\n}" : "]\n}");
	free(table->json_text);
	free((void *) table->cells);
}

void table_finish(table_t *table)
{
	finish_row(table);
	if (table->format == FORMAT_PEOPLE && isatty(STDOUT_FILENO))
		fit_terminal(table);
	if (table->json)
		print_json(table);
	else if (table->has_row && table->format == FORMAT_PEOPLE &&
		 table->has_only_ascii && !isatty(STDOUT_FILENO))
		print_plain(table);
	else if (table->has_row)
		scols_print_table(table->rows);
	else if (!scols_table_is_noheadings(table->rows))
		print_lone_header(table);
	scols_unref_table(table->rows);
	free(table);
}

/* Into a pipe or a file a paragraph stays one line, for grep. */
static size_t paragraph_width(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		return SIZE_MAX;
	if (!size.ws_col || size.ws_col > WIDEST_PARAGRAPH)
		return WIDEST_PARAGRAPH;
	return size.ws_col;
}

void output_paragraph(const char *first_indent, const char *indent,
		      const char *text)
{
	char *harmless = text_harmless(text);
	size_t width = paragraph_width();
	size_t used = strlen(first_indent);
	const char *gap = "";
	char *rest;

	fputs(first_indent, stdout);
	for (char *word = strtok_r(harmless, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest)) {
		if (*gap && used + 1 + strlen(word) >= width) {
			printf("\n%s", indent);
			used = strlen(indent);
			gap = "";
		}
		used += printf("%s%s", gap, word);
		gap = " ";
	}
	putchar('\n');
	free(harmless);
}

void output_line(const char *indent, const char *text)
{
	char *harmless = text_harmless(text);

	printf("%s%s\n", indent, harmless);
	free(harmless);
}
