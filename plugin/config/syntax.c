/* The syntax of slurm.conf: KEY=VALUE, comments, continuation and Include. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "plugin/config/syntax.h"
#include "plugin/config/text_file.h"
#include "sclass/excerpt.h"

#define BLANKS " \t\v\f"
#define INCLUDE "Include"
#define MAX_DEPTH 16
#define MAX_FILES 256
#define MAX_PAIRS 32

/* Stands where a continuation joined two lines, so lines can be counted. */
#define JOINT '\n'

typedef struct {
	char *path;
	char *text;
	char *unread;
	int lines_read;
} file_t;

typedef struct {
	file_t files[MAX_DEPTH]; /* each includes the next */
	int depth;
	int opened;
	int line; /* of what is being parsed, or of the error */
	sclass_pairs_fn *take;
	void *arg;
} reader_t;

/* Cut the next line out of the file, in place, without comments. */
static char *next_line(file_t *file)
{
	char *line = file->unread, *from = line, *to = line;
	bool continued;

	do {
		continued = false;
		while (*from && *from != '\n' && *from != '#') {
			if (*from == '\\') {
				char next = from[1 + strspn(from + 1, BLANKS)];

				continued = !next || next == '\n' ||
					    (next == '#' && from[1] != '#');
				if (continued)
					break;
				from++;
			}
			*to++ = *from++;
		}
		from = strchrnul(from, '\n');
		from += *from != '\0';
		file->lines_read++;
		if (continued)
			*to++ = JOINT;
	} while (continued && *from);
	file->unread = from;
	*to = '\0';
	return line;
}

static char *skip_blanks(reader_t *reader, char *at)
{
	for (; *at && strchr(BLANKS "\n", *at); at++)
		reader->line += *at == JOINT;
	return at;
}

/*
 * Close up the word at `*at`, which runs to one of `stops`, and step past it.
 * Returns its end, for the caller to terminate once it has looked at `*at`.
 */
static char *cut_word(reader_t *reader, char **at, const char *stops)
{
	char *to = *at;

	for (; **at && !strchr(stops, **at); (*at)++) {
		if (**at == JOINT)
			reader->line++;
		else
			*to++ = **at;
	}
	return to;
}

/* NULL if a quote is left open. */
static char *cut_value(reader_t *reader, char **at)
{
	bool quoted = **at == '"';
	char *value = *at += quoted;
	char *end = cut_word(reader, at, quoted ? "\"" : BLANKS);
	bool at_end = !**at;

	*at += !at_end;
	*end = '\0';
	return quoted && at_end ? NULL : value;
}

static int cut_pair(reader_t *reader, char **at, sclass_pair_t *pair,
		    sclass_error_t *err)
{
	sclass_excerpt_t rest = sclass_excerpt_n(*at, strcspn(*at, "\n"));
	char *key_end;

	*pair = (sclass_pair_t){ .key = *at, .line = reader->line };
	key_end = cut_word(reader, at, BLANKS "=");
	*at = skip_blanks(reader, *at);
	if (**at == '=' && key_end > pair->key) {
		*key_end = '\0';
		*at = skip_blanks(reader, *at + 1);
		if ((pair->value = cut_value(reader, at)))
			return 0;
		sclass_fail(err, "%s: a quote is not closed", rest.text);
	} else {
		sclass_fail(err, "%s: expected KEY=VALUE", rest.text);
	}
	reader->line = pair->line;
	return -1;
}

static int parse_pairs(reader_t *reader, char *at, sclass_error_t *err)
{
	sclass_pair_t pairs[MAX_PAIRS];
	int count = 0;

	for (; *at; at = skip_blanks(reader, at)) {
		if (count == MAX_PAIRS)
			return sclass_fail(err, "more than %d keys on one line",
					   MAX_PAIRS);
		if (cut_pair(reader, &at, &pairs[count++], err))
			return -1;
	}
	for (int done = 0, taken; done < count; done += taken) {
		const sclass_pair_t *culprit = &pairs[done];

		taken = reader->take(reader->arg, &pairs[done], count - done,
				     &culprit, err);
		if (taken < 0) {
			reader->line = culprit->line;
			return sclass_fail_in(
				err, "%s=%s", sclass_excerpt(culprit->key).text,
				sclass_excerpt(culprit->value).text);
		}
	}
	return 0;
}

/* A relative `name` is in the folder of the file that includes it. */
static int open_file(reader_t *reader, const char *name, const char *text,
		     sclass_error_t *err)
{
	const char *parent =
		reader->depth ? reader->files[reader->depth - 1].path : "";
	const char *slash = *name == '/' ? NULL : strrchr(parent, '/');
	file_t file = { 0 };

	if (reader->depth == MAX_DEPTH)
		return sclass_fail(
			err, "includes nest more than %d deep; is it a loop?",
			MAX_DEPTH);
	if (reader->opened++ == MAX_FILES)
		return sclass_fail(err, "more than %d files", MAX_FILES);
	if (asprintf(&file.path, "%.*s%s",
		     slash ? (int) (slash + 1 - parent) : 0, parent, name) < 0)
		return sclass_fail(err, "out of memory");
	file.unread = file.text =
		text ? strdup(text) : sclass_text_file_read(file.path, err);
	if (text && !file.text)
		sclass_fail(err, "out of memory");
	if (!file.text) {
		free(file.path);
		return -1;
	}
	reader->files[reader->depth++] = file;
	return 0;
}

static void close_file(reader_t *reader)
{
	file_t *file = &reader->files[--reader->depth];

	free(file->path);
	free(file->text);
}

static int parse_include(reader_t *reader, char *at, sclass_error_t *err)
{
	const char *name = cut_value(reader, &at);

	if (!name || !*name || *skip_blanks(reader, at))
		return sclass_fail(err, INCLUDE " takes one file name");
	if (open_file(reader, name, NULL, err))
		return sclass_fail_in(err, INCLUDE " %s",
				      sclass_excerpt(name).text);
	return 0;
}

static int parse_line(reader_t *reader, file_t *file, sclass_error_t *err)
{
	size_t length = strlen(INCLUDE);
	char *at;

	reader->line = file->lines_read + 1;
	at = skip_blanks(reader, next_line(file));
	if (!strncasecmp(at, INCLUDE, length) && strchr(BLANKS, at[length]))
		return parse_include(reader, skip_blanks(reader, at + length),
				     err);
	return parse_pairs(reader, at, err);
}

int sclass_syntax_read(const char *path, const char *text,
		       sclass_pairs_fn *take, void *arg, sclass_error_t *err)
{
	reader_t reader = { .take = take, .arg = arg };
	int rc = 0;

	if (open_file(&reader, path, text, err))
		return sclass_fail_in(err, "%s", path);
	while (reader.depth) {
		file_t *file = &reader.files[reader.depth - 1];

		if (rc || !*file->unread)
			close_file(&reader);
		else if (parse_line(&reader, file, err))
			rc = sclass_fail_in(err, "%s:%d", file->path,
					    reader.line);
	}
	return rc;
}
