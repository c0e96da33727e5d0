/* Error text that travels up to whoever can show it. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sclass/error.h"

int sclass_fail(sclass_error_t *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	(void) vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	return -1;
}

static void append(sclass_error_t *err, const char *text)
{
	size_t used = strlen(err->text);
	size_t length = strnlen(text, sizeof(err->text) - used - 1);

	memcpy(err->text + used, text, length);
	err->text[used + length] = '\0';
}

int sclass_fail_in(sclass_error_t *err, const char *format, ...)
{
	sclass_error_t cause = *err;
	va_list args;

	va_start(args, format);
	(void) vsnprintf(err->text, sizeof(err->text), format, args);
	va_end(args);
	append(err, ": ");
	append(err, cause.text);
	return -1;
}
