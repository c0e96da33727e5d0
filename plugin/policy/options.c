/* One of sbatch's options, in a script and on a command line (S1). */
#include <string.h>
#include <strings.h>

#include "sclass/options.h"

#define BLANKS " \t\r\v\f"
/* sbatch's short options that take no value, and so can lead another. */
#define FLAGS "HOQWsv"

/*
 * If the word, which ends at a space or NUL, is the option: what follows its
 * name. That is "=VALUE", or VALUE after a letter, or the word's end.
 */
static const char *after_name(const char *word, sclass_option_t option)
{
	size_t length = strcspn(word, "= ");

	if (word[0] != '-')
		return NULL;
	if (word[1] != '-') {
		word += 1 + strspn(word + 1, FLAGS);
		return option.letter && *word == option.letter ? word + 1 :
								 NULL;
	}
	if (length < strlen("--xx") ||
	    strncmp(word + 2, option.name, length - 2) != 0)
		return NULL;
	return word + length;
}

/* Steps over one word of a line, and takes its quotes off. */
static bool next_word(const char **line, sclass_word_t *word)
{
	const char *at = *line + strspn(*line, BLANKS);
	size_t length = 0;
	char quote = 0;

	for (; *at && *at != '\n'; at++) {
		if (*at == '\\' && at[1] && at[1] != '\n') {
			at++;
		} else if (quote ? *at == quote : *at == '"' || *at == '\'') {
			quote = quote ? 0 : *at;
			continue;
		} else if (!quote && strchr(BLANKS "#", *at)) {
			break;
		}
		if (length < sizeof(word->text) - 1)
			word->text[length++] = *at;
	}
	word->text[length] = '\0';
	*line = at;
	return length;
}

static bool starts_component(const char *word)
{
	return !strcasecmp(word, "hetjob") || !strcasecmp(word, "packjob");
}

/* The next line, unless it is a command. */
static const char *next_header_line(const char *at)
{
	if (!(at = strchr(at, '\n')))
		return NULL;
	at++;
	at += strspn(at, BLANKS);
	return *at == '#' || *at == '\n' ? at : NULL;
}

bool sclass_script_option(const char *script, const char *directive,
			  sclass_option_t option, sclass_word_t *value)
{
	bool found = false, is_value = false;
	sclass_word_t word;

	for (const char *at = script; at; at = next_header_line(at)) {
		if (strncmp(at, directive, strlen(directive)) != 0)
			continue;
		for (at += strlen(directive); next_word(&at, &word);) {
			const char *rest =
				is_value ? word.text :
					   after_name(word.text, option);

			if (starts_component(word.text))
				return found;
			if (!rest)
				continue;
			rest += !is_value && *rest == '=';
			is_value = !is_value && !*rest && rest[-1] != '=';
			memcpy(value->text, rest, strlen(rest) + 1);
			found = !is_value;
		}
	}
	return found;
}

bool sclass_line_has_option(const char *line, size_t length,
			    sclass_option_t option, const char *value)
{
	size_t size = strlen(value);

	if (size >= sizeof(sclass_word_t))
		return false;
	for (const char *at = line;
	     (at = strchr(at, ' ')) && (size_t) (at - line) < length;) {
		const char *rest = after_name(++at, option);

		if (!rest)
			continue;
		rest += *rest == '=' || *rest == ' ';
		if (!strncmp(rest, value, size) &&
		    (!rest[size] || rest[size] == ' '))
			return true;
	}
	return false;
}
