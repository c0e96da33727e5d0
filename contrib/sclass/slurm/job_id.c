/* Job ids as people write them, and the task lists of job arrays. */
#include "contrib/sclass/slurm/job_id.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/output/text.h"

/* Slurm gives the highest values meanings of their own. */
#define LARGEST_NUMBER (UINT32_MAX - 16)

static bool read_number(const char **at, uint32_t *number)
{
	char *end;

	if (!isdigit((unsigned char) **at))
		return false;

	unsigned long long value = strtoull(*at, &end, 10);

	*at = end;
	*number = (uint32_t) value;
	return value <= LARGEST_NUMBER;
}

/* Whether `mark` and a number are next. */
static bool read_marked(const char **at, char mark, uint32_t *number)
{
	const char *after = *at + 1;

	if (**at != mark || !read_number(&after, number))
		return false;
	*at = after;
	return true;
}

bool job_id_parse(const char *text, job_id_t *id)
{
	const char *at = text + strspn(text, " \t");
	uint32_t task;

	*id = (job_id_t){ .component = JOB_ID_WHOLE };
	if (!read_number(&at, &id->job) || !id->job)
		return false;

	const char *mark = at;

	if (!strncmp(at, "_[", 2)) {
		at += 2 + strspn(at + 2, "0123456789-,:%]+");
		id->tasks = at[-1] == ']' ? mark + 2 : NULL;
	} else if (read_marked(&at, '_', &task)) {
		id->tasks = mark + 1;
	} else {
		read_marked(&at, '+', &id->component);
	}
	return !at[strspn(at, " \t\r\n")];
}

typedef struct {
	uint32_t first, last, step;
} range_t;

/* Set `text` and zero the rest. */
typedef struct {
	const char *text;
	size_t digits, bit; /* of a mask */
} reader_t;

static bool next_bit(reader_t *reader, range_t *range)
{
	const char *digits = reader->text + 2;

	if (!reader->bit)
		reader->digits = strspn(digits, "0123456789abcdefABCDEF");
	while (reader->bit / 4 < reader->digits) {
		uint32_t task = reader->bit++;
		int digit = tolower(
			(unsigned char) digits[reader->digits - 1 - task / 4]);
		int bits = isdigit(digit) ? digit - '0' : digit - 'a' + 10;

		*range = (range_t){ task, task, 1 };
		if (bits & 1 << task % 4)
			return true;
	}
	return false;
}

static bool next_range(reader_t *reader, range_t *range)
{
	if (!strncmp(reader->text, "0x", 2))
		return next_bit(reader, range);
	while (read_number(&reader->text, &range->first)) {
		range->last = range->first;
		range->step = 1;
		read_marked(&reader->text, '-', &range->last);
		read_marked(&reader->text, ':', &range->step);
		reader->text += *reader->text == ',';
		if (range->step && range->last >= range->first)
			return true;
	}
	return false;
}

task_list_t task_list_read(const char *text)
{
	reader_t reader = { .text = text };
	task_list_t list = { 0 };

	for (range_t range; next_range(&reader, &range);) {
		if (!list.count || range.first < list.lowest)
			list.lowest = range.first;
		list.count += (range.last - range.first) / range.step + 1;
	}
	return list;
}

int task_list_expand(const char *text, uint32_t *tasks, int most)
{
	reader_t reader = { .text = text };
	int count = 0;

	for (range_t range; next_range(&reader, &range);)
		for (int64_t task = range.first;
		     task <= range.last && count < most; task += range.step)
			tasks[count++] = (uint32_t) task;
	return count;
}

static bool has_task(const char *text, uint32_t task)
{
	reader_t reader = { .text = text };

	for (range_t range; next_range(&reader, &range);)
		if (task >= range.first && task <= range.last &&
		    (task - range.first) % range.step == 0)
			return true;
	return false;
}

static void print_range(FILE *out, int64_t first, int64_t last)
{
	if (first < 0)
		return;
	fprintf(out, "%s%" PRId64, ftell(out) ? "," : "", first);
	if (last > first)
		fprintf(out, "-%" PRId64, last);
}

char *task_list_select(const char *text, const char *wanted)
{
	reader_t reader = { .text = text };
	int64_t first = -1, last = -2;
	char *chosen;
	size_t size;
	FILE *out = must(open_memstream(&chosen, &size));

	for (range_t range; next_range(&reader, &range);) {
		for (int64_t task = range.first; task <= range.last;
		     task += range.step) {
			if (wanted && !has_task(wanted, task))
				continue;
			if (task != last + 1) {
				print_range(out, first, last);
				first = task;
			}
			last = task;
		}
	}
	print_range(out, first, last);
	if (!fclose(out) && size)
		return chosen;
	free(chosen);
	return NULL;
}
