/* Memory and text for a short-lived program. */
#include "contrib/sclass/output/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void *must(void *pointer)
{
	if (!pointer) {
		fputs("sclass: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return pointer;
}

void *must_allocate(size_t count, size_t size)
{
	return must(calloc(count ? count : 1, size));
}

char *text_format_list(const char *format, va_list args)
{
	char *text;

	return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = text_format_list(format, args);
	va_end(args);
	return text;
}

void text_append(char **text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *tail = text_format_list(format, args);
	va_end(args);

	char *whole = text_format("%s%s", *text ? *text : "", tail);

	free(*text);
	free(tail);
	*text = whole;
}

/* The length of the UTF-8 sequence at `text`, or 0 if it is not valid. */
static int decode(const unsigned char *text, uint32_t *code)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	int length = 0;

	*code = text[0];
	if (*code < 0x80)
		return 1;
	while (text[0] & (0x80 >> length))
		length++;
	if (length < 2 || length > 4)
		return 0;
	*code &= 0x7fU >> length;
	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3fU);
	}
	if (*code < lowest[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool steers_terminal(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

char *text_harmless(const char *text)
{
	const unsigned char *from = (const unsigned char *) (text ? text : "");
	char *copy = must_allocate(strlen((const char *) from) + 1, 1);
	char *to = copy;

	while (*from) {
		uint32_t code;
		int length = decode(from, &code);

		if (!length || steers_terminal(code))
			*to++ = '?';
		else
			to = mempcpy(to, from, length);
		from += length ? length : 1;
	}
	return copy;
}

bool text_list_has(const char *list, const char *item)
{
	size_t length = strcspn(item, ",");

	for (const char *at = list; at; at = text_list_next(at))
		if (strcspn(at, ",") == length && !strncmp(at, item, length))
			return true;
	return false;
}

const char *text_list_next(const char *list)
{
	const char *comma = list ? strchr(list, ',') : NULL;

	return comma ? comma + 1 : NULL;
}

size_t text_length(const char *text)
{
	size_t characters = 0;

	for (; *text; text++)
		characters += (*text & 0xc0) != 0x80;
	return characters;
}

char *text_shortened(const char *text, size_t limit)
{
	char *copy = text_harmless(text);
	char *last = copy;
	size_t characters = 0;

	for (char *at = copy; *at; at++) {
		if ((*at & 0xc0) == 0x80)
			continue;
		if (++characters > limit) {
			memcpy(last, "+", 2);
			break;
		}
		last = at;
	}
	return copy;
}

const char *text_plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

short_text_t text_duration(int64_t seconds)
{
	short_text_t out;

	if (seconds < 0)
		seconds = 0;

	int days = (int) (seconds / 86400);
	int hours = (int) (seconds / 3600 % 24);
	int minutes = (int) (seconds / 60 % 60);
	int rest = (int) (seconds % 60);

	if (days)
		snprintf(out.text, sizeof(out.text), "%d-%02d:%02d:%02d", days,
			 hours, minutes, rest);
	else if (hours)
		snprintf(out.text, sizeof(out.text), "%d:%02d:%02d", hours,
			 minutes, rest);
	else
		snprintf(out.text, sizeof(out.text), "%d:%02d", minutes, rest);
	return out;
}

short_text_t text_time(int64_t unix_time)
{
	short_text_t out = { "unknown" };
	time_t time = unix_time;
	struct tm local;

	if (localtime_r(&time, &local))
		strftime(out.text, sizeof(out.text), "%FT%T", &local);
	return out;
}
