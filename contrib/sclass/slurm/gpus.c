/* GPU counts, out of Slurm's two ways of writing resources. */
#include "contrib/sclass/slurm/gpus.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "contrib/sclass/output/text.h"

static bool skip(const char **at, const char *word)
{
	size_t length = strlen(word);

	if (strncasecmp(*at, word, length) != 0)
		return false;
	*at += length;
	return true;
}

/* Slurm writes 1024 as 1K. */
static int64_t read_count(const char *text, char **end)
{
	int64_t count = strtoll(text, end, 10);

	if (count < 0 || count > INT32_MAX)
		return 0;
	if (*end > text && (**end == 'K' || **end == 'k')) {
		(*end)++;
		return count * 1024;
	}
	return count;
}

int64_t gpus_in_tres(const char *text, const char *type)
{
	int64_t typed = 0;

	for (const char *item = text; item; item = text_list_next(item)) {
		const char *at = item;
		char *end;

		if (!skip(&at, "gres/gpu"))
			continue;
		if (!type && *at == '=')
			return read_count(at + 1, &end);
		if (!skip(&at, ":") || (type && !skip(&at, type)))
			continue;
		if (!type)
			at += strcspn(at, "=,");
		if (*at == '=')
			typed += read_count(at + 1, &end);
	}
	return typed;
}

/* One item, such as "gpu:a100:4", which ends at `end`. */
static int64_t gpus_in_item(const char *at, const char *end, const char *type)
{
	bool type_matches = !type;
	int64_t count = 1;

	if (!skip(&at, "gres:"))
		skip(&at, "gres/");
	if (!skip(&at, "gpu"))
		return 0;
	while (at < end && (*at == ':' || *at == '=')) {
		const char *field = at + 1;
		char *after;
		int64_t number = read_count(field, &after);

		at = field + strcspn(field, ":=");
		if (at > end)
			at = end;
		if (after == end)
			count = number;
		else if (type && skip(&field, type) && field == at)
			type_matches = true;
	}
	return at == end && type_matches ? count : 0;
}

/* The opening bracket of a note such as "(IDX:0,2)", or the item's end. */
static const char *item_end(const char *item)
{
	const char *end = item + strcspn(item, ",(");

	/* An untyped GPU can be written "gpu:(null):2". */
	while (*end == '(' && end > item && end[-1] == ':')
		end += 1 + strcspn(end + 1, ",(");
	return end;
}

int64_t gpus_in_gres(const char *text, const char *type)
{
	int64_t count = 0;

	for (const char *item = text; item;) {
		const char *end = item_end(item);

		count += gpus_in_item(item, end, type);
		item = text_list_next(*end == '(' ? strchr(end, ')') : end);
	}
	return count;
}

/* "0,2-4)" */
static void note_indexes(shared_gpus_t *shared, const char *at)
{
	for (char *end; isdigit((unsigned char) *at);
	     at = end + (*end == ',')) {
		long first = strtol(at, &end, 10);
		long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

		for (long i = first; i <= last && i < GPUS_MAX_INDEX; i++) {
			shared->indexed += !(shared->bits[i / 8] >> i % 8 & 1);
			shared->bits[i / 8] |= 1 << i % 8;
		}
	}
}

/* "2/4,0/4,-/4)", where the last is a GPU that a job has whole. */
static int64_t count_in_use(const char *at)
{
	int64_t count = 0;

	for (at--; *at == '(' || *at == ','; at += strcspn(at, ",)"))
		count += strtol(++at, NULL, 10) > 0;
	return count;
}

void gpus_note_shared(shared_gpus_t *shared, const char *text)
{
	int64_t counted = 0;

	for (const char *item = text; item;) {
		const char *end = item_end(item), *note = end + 1;

		if (*end == '(' &&
		    (skip(&item, "shard:") || skip(&item, "mps:"))) {
			if (skip(&note, "IDX:"))
				note_indexes(shared, note);
			else
				counted += count_in_use(note);
		}
		item = text_list_next(*end == '(' ? strchr(end, ')') : end);
	}
	if (counted > shared->counted)
		shared->counted = counted;
}

int64_t gpus_shared(const shared_gpus_t *shared)
{
	return shared->indexed > shared->counted ? shared->indexed :
						   shared->counted;
}
