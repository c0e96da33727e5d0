/* Somebody else's text, made fit for a log line or a terminal. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "sclass/excerpt.h"

sclass_excerpt_t sclass_excerpt_n(const char *text, size_t length)
{
	sclass_excerpt_t excerpt = { "" };
	size_t used = 0;

	for (size_t i = 0; text && i < length && text[i]; i++) {
		unsigned char byte = text[i];
		char *end = excerpt.text + used;

		if (used + sizeof("\\xNN...") > sizeof(excerpt.text)) {
			memcpy(end, "...", sizeof("..."));
			break;
		}
		if (byte >= ' ' && byte <= '~')
			excerpt.text[used++] = text[i];
		else
			used += snprintf(end, sizeof("\\xNN"), "\\x%02x", byte);
	}
	return excerpt;
}

sclass_excerpt_t sclass_excerpt(const char *text)
{
	return sclass_excerpt_n(text, SIZE_MAX);
}
