/* The path that a user has written, made a real one. */
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "plugin/watcher/pattern.h"

static const char *variable_or(const char *name, const char *otherwise)
{
	return getenv(name) ? getenv(name) : otherwise;
}

/* NULL if the letter stands for nothing. */
static const char *value_of(char letter)
{
	switch (letter) {
	case 'j':
		return getenv("SLURM_JOB_ID");
	case 'A':
		return variable_or("SLURM_ARRAY_JOB_ID",
				   getenv("SLURM_JOB_ID"));
	case 'a':
		return getenv("SLURM_ARRAY_TASK_ID");
	case 'u':
		return getenv("SLURM_JOB_USER");
	case 'x':
		return getenv("SLURM_JOB_NAME");
	case '%':
		return "%";
	default:
		return NULL;
	}
}

static const char *home(void)
{
	const struct passwd *user = getpwuid(getuid());

	return variable_or("HOME", user ? user->pw_dir : "~");
}

char *pattern_expand(const char *pattern)
{
	char *path;
	size_t length;
	FILE *text = open_memstream(&path, &length);

	if (!text)
		abort();
	if (pattern[0] == '~' && (!pattern[1] || pattern[1] == '/')) {
		fputs(home(), text);
		pattern++;
	}
	for (const char *at = pattern; *at; at++) {
		const char *value = *at == '%' ? value_of(at[1]) : NULL;

		if (value)
			fputs(value, text);
		else
			fputc(*at, text);
		at += value != NULL;
	}
	if (fclose(text))
		abort();
	while (length > 1 && path[length - 1] == '/')
		path[--length] = '\0';
	return path;
}
