/* What the path of a file says of it. */
#include <ctype.h>
#include <fnmatch.h>
#include <stddef.h>
#include <string.h>

#include "plugin/watcher/names.h"

/* doc/user.md lists these. */
static const char *const logs[] = {
	"*.log",   "*.log.*",	   "log.*",   "*[-_]log.*", "log",   "*.out",
	"*.err",   "stdout*",	   "stderr*", "*.csv",	    "*.tsv", "*.jsonl",
	"*.yaml",  "*.yml",	   "*.lock",  "*.pid",	    "*.py",  "*.pyc",
	"*.wandb", "*.tfevents.*", NULL,
};
static const char *const temporaries[] = {
	"tmp*",		"*[-_.]tmp*",	    "temp[-_.]*",
	"*[-_.]temp",	"*[-_.]temp[-_.]*", "*.new",
	"*.part",	"*.partial",	    "*.incomplete",
	"*.inprogress", "*.writing",	    "*~",
	NULL,
};
static const char *const parts[] = {
	"*shard*", "*rank*", "*[0-9]-of-[0-9]*", "*.distcp", NULL,
};

static bool matches(const char *const *patterns, const char *name,
		    size_t length)
{
	char text[256];

	if (length >= sizeof(text))
		return false;
	*(char *) mempcpy(text, name, length) = '\0';
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, text, FNM_CASEFOLD))
			return true;
	return false;
}

static const char *base_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

kind_t name_kind(const char *path)
{
	const char *base = base_of(path);

	if (matches(logs, base, strlen(base)))
		return KIND_LOG;
	for (const char *at = path; *at; at += *at == '/') {
		size_t length = strcspn(at, "/");

		if (matches(temporaries, at, length))
			return KIND_TEMPORARY;
		at += length;
	}
	return KIND_CHECKPOINT;
}

bool name_is_part(const char *path)
{
	const char *base = base_of(path);

	/* A folder such as "step-100" holds one checkpoint. */
	for (const char *at = base - (base > path); at > path && at[-1] != '/';
	     at--)
		if (isdigit((unsigned char) at[-1]))
			return true;
	return matches(parts, base, strlen(base));
}

/* Steps to the next byte that is no digit. An extension counts as the end. */
static int next_letter(const char **at, const char *base)
{
	while (isdigit((unsigned char) **at))
		(*at)++;
	return !**at || (*at >= base && **at == '.') ? 0 : *(*at)++;
}

bool names_are_successive(const char *a, const char *b)
{
	const char *base_a = base_of(a), *base_b = base_of(b);
	int letter;

	if (base_a - a == base_b - b && !strncmp(a, b, base_a - a) &&
	    name_is_part(a))
		return false;
	do {
		letter = next_letter(&a, base_a);
		if (letter != next_letter(&b, base_b))
			return false;
	} while (letter);
	return true;
}
