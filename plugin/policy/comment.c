/* KEY=VALUE in the free text of a job's comment (S2). */
#include <string.h>

#include "sclass/comment.h"

/* A quote has a backslash before it in JSON that was quoted again. */
static const char *const quotes[] = {
	"\"", "'", "`", "\\\"", "\u201c", "\u201d", "\u2018", "\u2019", NULL,
};
static const char *const spaces[] = { " ", "\t", "\r", "\n", "\u00a0", NULL };

/* The length of the one of `marks` that `text` starts with, or 0. */
static size_t mark_at(const char *text, const char *const *marks)
{
	for (; *marks; marks++) {
		if (*text == **marks && !strncmp(text, *marks, strlen(*marks)))
			return strlen(*marks);
	}
	return 0;
}

static const char *skip_spaces(const char *text)
{
	for (size_t length; (length = mark_at(text, spaces));)
		text += length;
	return text;
}

/* Not tolower(): no locale may change what a comment means. */
static int fold(char byte)
{
	if (byte >= 'A' && byte <= 'Z')
		return byte - 'A' + 'a';
	return byte == '-' ? '_' : byte;
}

static bool starts_with_key(const char *text, const char *key)
{
	for (; *key; text++, key++) {
		if (fold(*text) != *key)
			return false;
	}
	return true;
}

/* A dash joins two words into one; dashes that only lead a word do not. */
static bool follows_a_word(const char *comment, const char *at)
{
	unsigned char lead;
	int last;

	while (at > comment && at[-1] == '-')
		at--;
	if (at == comment)
		return false;
	last = fold(at[-1]);
	if ((last >= 'a' && last <= 'z') || (last >= '0' && last <= '9') ||
	    last == '_')
		return true;
	/* Accented, Greek and Cyrillic letters: two bytes of UTF-8. */
	lead = at - comment > 1 ? at[-2] : 0;
	return lead >= 0xc3 && lead <= 0xdf && (at[-1] & 0xc0) == 0x80;
}

static sclass_value_t read_value(const char *text)
{
	size_t quote = mark_at(text, quotes);
	const char *start = skip_spaces(text + quote), *end = start;

	for (const char *at = start; *at && !mark_at(at, quotes);) {
		size_t space = mark_at(at, spaces);

		if (!quote && (space || strchr(",;&|)]}", *at)))
			break;
		/* The full stop of a sentence is no part of the value. */
		if (!space && (quote || *at != '.'))
			end = at + 1;
		at += space ? space : 1;
	}
	return (sclass_value_t){ start, end - start };
}

bool sclass_comment_next(const char *comment, const char *key,
			 sclass_value_t *value)
{
	const char *at = value->start ? value->start + value->length : comment;

	for (; at && *at; at++) {
		const char *sign;

		if (!starts_with_key(at, key) || follows_a_word(comment, at))
			continue;
		sign = at + strlen(key);
		sign = skip_spaces(sign + mark_at(sign, quotes));
		if (*sign == '=' || *sign == ':') {
			*value = read_value(skip_spaces(sign + 1));
			return true;
		}
	}
	return false;
}
