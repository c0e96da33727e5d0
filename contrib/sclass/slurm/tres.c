/* What Slurm's lists of resources say besides the count of GPUs. */
#include "contrib/sclass/slurm/tres.h"

#include <string.h>

#include "contrib/sclass/output/text.h"

#define UNITS "KMGTP"
#define DIGITS "0123456789"

/* `unit` is the place in UNITS of the unit that a bare number has, or -1. */
static int64_t find_value(const char *text, const char *name, int unit)
{
	size_t length = strlen(name);

	for (const char *item = text; item; item = text_list_next(item)) {
		if (strncasecmp(item, name, length) != 0 || item[length] != '=')
			continue;

		char *end;
		double value = strtod(item + length + 1, &end);
		const char *given = *end ? strchr(UNITS, *end) : NULL;

		for (int at = unit; given && at < given - UNITS; at++)
			value *= 1024;
		for (int at = unit; given && at > given - UNITS; at--)
			value /= 1024;
		return value > 0 && value <= INT32_MAX ? (int64_t) value : 0;
	}
	return 0;
}

int64_t tres_count(const char *text, const char *name)
{
	return find_value(text, name, -1);
}

int64_t tres_megabytes(const char *text)
{
	return find_value(text, "mem", 1);
}

const char *tres_gpu_type(const char *text, size_t *length)
{
	const char *at = text ? strstr(text, "gres/gpu:") : NULL;

	at = at ? strchr(at, ':') + 1 : NULL;
	*length = at ? strcspn(at, "=,") : 0;
	return at;
}

const char *gres_gpu_type(const char *text, size_t *length)
{
	for (const char *item = text; item; item = text_list_next(item)) {
		const char *at =
			strncmp(item, "gres", 4) || !item[4] ? item : item + 5;

		if (strncmp(at, "gpu:", 4) != 0)
			continue;
		at += 4;
		*length = strcspn(at, ":=,(");
		/* A type can be all digits, but then a count follows. */
		if (*length > strspn(at, DIGITS) ||
		    (*length && at[*length] == ':'))
			return at;
	}
	*length = 0;
	return NULL;
}
