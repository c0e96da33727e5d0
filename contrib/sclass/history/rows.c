/* A file of rows under a header. */
#include "contrib/sclass/history/rows.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "contrib/sclass/output/text.h"
#include "plugin/config/text_file.h"
#include "sclass/memory.h"

#define SEPARATORS ",;\t|"
#define MOST_TITLE_LINES 100
#define LONGEST_ROW (1 << 20)
#define NO_COLUMN (-1)

typedef struct {
	struct csv_parser parser;
	char *text; /* of the row's cells, each with its NUL */
	size_t length;
	SCLASS_ARRAY(size_t) starts;
	bool is_complete;
} splitter_t;

typedef struct {
	int columns[ROWS_MAX_FIELDS]; /* by field */
	int known, width;
	const char *repeated; /* a field that has two columns */
	char separator;
} header_t;

static char *read_stream(FILE *file, size_t *length, sclass_error_t *err)
{
	size_t size = 1 << 16;
	struct stat status;
	char *data = NULL;

	if (!fstat(fileno(file), &status) && status.st_size > ROWS_MAX_BYTES)
		*length = status.st_size;
	for (; *length <= ROWS_MAX_BYTES; size *= 2) {
		data = must(realloc(data, size + 2));
		*length += fread(data + *length, 1, size + 1 - *length, file);
		data[*length] = '\0';
		if (feof(file))
			return data;
		if (ferror(file))
			break;
	}
	if (ferror(file))
		sclass_fail(err, "%s", strerror(errno));
	else
		sclass_fail(err, "larger than the limit of %d MiB",
			    ROWS_MAX_BYTES >> 20);
	free(data);
	return NULL;
}

char *rows_load(const char *path, sclass_error_t *err)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "r") : stdin;
	size_t length = 0;

	if (!file) {
		sclass_fail(err, "%s", strerror(errno));
		return NULL;
	}

	char *data = read_stream(file, &length, err);

	if (file != stdin)
		fclose(file);
	return data ? sclass_text_decode(data, length, err) : NULL;
}

static void add_cell(void *cell, size_t length, void *arg)
{
	splitter_t *splitter = arg;
	const char *from = cell;

	for (; length && isspace((unsigned char) *from); length--)
		from++;
	while (length && isspace((unsigned char) from[length - 1]))
		length--;
	SCLASS_APPEND(splitter->starts, splitter->length);
	if (length)
		memcpy(splitter->text + splitter->length, from, length);
	splitter->length += length;
	splitter->text[splitter->length++] = '\0';
}

static void end_row(int terminator, void *arg)
{
	(void) terminator;
	((splitter_t *) arg)->is_complete = true;
}

static const char *cell_at(const splitter_t *splitter, int column)
{
	if (column == NO_COLUMN || column >= splitter->starts.count)
		return "";
	return splitter->text + splitter->starts.items[column];
}

/* Splits the row at `*text`, and moves that and `*line` past it. */
static int split(splitter_t *splitter, char separator, const char **text,
		 int *line, sclass_error_t *err)
{
	const char *start = *text;

	csv_fini(&splitter->parser, NULL, NULL, NULL);
	csv_set_delim(&splitter->parser, separator);
	/* Slurm's commands quote nothing. */
	csv_set_quote(&splitter->parser, separator == '|' ? '\0' : '"');
	splitter->starts.count = 0;
	splitter->length = 0;
	for (splitter->is_complete = false; !splitter->is_complete;) {
		size_t length = strcspn(*text, "\n");

		if (*text > start && (!**text || *text - start > LONGEST_ROW))
			return sclass_fail(err, "a quote is never closed");
		if (length > LONGEST_ROW)
			return sclass_fail(err,
					   "longer than the limit of 1 MiB");
		csv_parse(&splitter->parser, *text, length, add_cell, end_row,
			  splitter);
		csv_parse(&splitter->parser, "\n", 1, add_cell, end_row,
			  splitter);
		*text += length + ((*text)[length] == '\n');
		++*line;
	}
	return 0;
}

static bool is_name(const char *cell, const char *name)
{
	for (;; cell++, name++) {
		while (*cell && !isalnum((unsigned char) *cell))
			cell++;
		while (*name && !isalnum((unsigned char) *name))
			name++;
		if (tolower((unsigned char) *cell) != tolower(*name))
			return false;
		if (!*name)
			return true;
	}
}

static header_t as_header(const splitter_t *splitter, char separator,
			  const rows_format_t *format)
{
	header_t header = { .separator = separator,
			    .width = splitter->starts.count };

	for (int i = 0; i < format->field_count; i++) {
		header.columns[i] = NO_COLUMN;
		for (int column = 0; column < header.width; column++) {
			if (!is_name(cell_at(splitter, column),
				     format->fields[i].name))
				continue;
			if (header.columns[i] != NO_COLUMN)
				header.repeated = format->fields[i].name;
			header.known += header.columns[i] == NO_COLUMN;
			header.columns[i] = column;
		}
	}
	return header;
}

/* With the separator that gives the most known names. */
static header_t best_header(splitter_t *splitter, const char *text,
			    const rows_format_t *format)
{
	char *line = must(strndup(text, strcspn(text, "\n")));
	header_t best = { 0 };

	for (const char *separator = SEPARATORS; *separator; separator++) {
		const char *at = line;
		sclass_error_t ignored;
		int count = 0;

		if (split(splitter, *separator, &at, &count, &ignored))
			continue;

		header_t header = as_header(splitter, *separator, format);

		if (header.known > best.known)
			best = header;
	}
	free(line);
	return best;
}

static int check_header(const header_t *header, const rows_format_t *format,
			sclass_error_t *err)
{
	if (header->repeated)
		return sclass_fail(err, "the header has '%s' twice",
				   header->repeated);
	for (int i = 0; i < format->field_count; i++)
		if (format->fields[i].is_required &&
		    header->columns[i] == NO_COLUMN)
			return sclass_fail(
				err, "the header has no column '%s'; %s",
				format->fields[i].name, format->hint);
	return 0;
}

/* It is the first line with two known names; those above it are a title. */
static int find_header(splitter_t *splitter, const char **text, int *line,
		       const rows_format_t *format, header_t *header,
		       sclass_error_t *err)
{
	while (**text && *line < MOST_TITLE_LINES) {
		*header = best_header(splitter, *text, format);
		*text += strcspn(*text, "\n");
		*text += **text == '\n';
		++*line;
		if (header->known < 2)
			continue;
		if (!check_header(header, format, err))
			return 0;
		return sclass_fail_in(err, "line %d", *line);
	}
	return sclass_fail(
		err,
		"line 1: no header, with commas, semicolons, tabs or '|' between its names; %s",
		format->hint);
}

static int take_row(const splitter_t *splitter, const header_t *header,
		    const rows_format_t *format, void *arg, sclass_error_t *err)
{
	row_t row = { .fields = format->fields,
		      .separator = header->separator };
	int filled = splitter->starts.count;
	bool repeats_header = true;

	while (filled && !*cell_at(splitter, filled - 1))
		filled--;
	for (int i = 0; i < format->field_count; i++) {
		const char *cell = cell_at(splitter, header->columns[i]);

		row.cells[i] = *cell ? cell : NULL;
		if (repeats_header && header->columns[i] != NO_COLUMN)
			repeats_header = is_name(cell, format->fields[i].name);
	}
	if (!filled || repeats_header)
		return 0;
	if (filled > header->width)
		return sclass_fail(err, "%d cells, but the header has %d",
				   filled, header->width);
	return format->take(arg, &row, err);
}

int rows_read(const char *text, const rows_format_t *format, void *arg,
	      sclass_error_t *err)
{
	splitter_t splitter = { .text = must_allocate(2 * LONGEST_ROW + 2, 1) };
	header_t header = { 0 };
	int line = 0;

	csv_init(&splitter.parser, CSV_REPALL_NL);

	int failure =
		find_header(&splitter, &text, &line, format, &header, err);

	while (!failure && *text) {
		int first = line + 1;

		/* A comment, and not a spreadsheet's "#DIV/0!". */
		if (!strncmp(text, "# ", 2)) {
			text += strcspn(text, "\n");
			continue;
		}
		if (split(&splitter, header.separator, &text, &line, err) ||
		    take_row(&splitter, &header, format, arg, err))
			failure = sclass_fail_in(err, "line %d", first);
	}
	csv_free(&splitter.parser);
	free(splitter.text);
	free(splitter.starts.items);
	return failure;
}
