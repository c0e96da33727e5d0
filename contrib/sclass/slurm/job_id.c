/* Job ids as people write them, and the task lists of job arrays. */
#include "contrib/sclass/slurm/job_id.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

	*id = (job_id_t){ .task = JOB_ID_WHOLE, .component = JOB_ID_WHOLE };
	if (!read_number(&at, &id->job) || !id->job)
		return false;
	if (!strncmp(at, "_[", 2))
		at += 2 + strspn(at + 2, "0123456789-,:%]+");
	else if (!read_marked(&at, '_', &id->task))
		read_marked(&at, '+', &id->component);
	return !at[strspn(at, " \t\r\n")];
}

static void add_range(task_list_t *list, uint32_t first, uint32_t last,
		      uint32_t step, uint32_t wanted)
{
	if (!step || last < first)
		return;
	if (!list->count || first < list->lowest)
		list->lowest = first;
	list->count += (last - first) / step + 1;
	if (wanted >= first && wanted <= last && (wanted - first) % step == 0)
		list->has_wanted = true;
}

static task_list_t read_mask(const char *digits, uint32_t wanted)
{
	size_t length = strspn(digits, "0123456789abcdefABCDEF");
	task_list_t list = { 0 };

	for (uint32_t task = 0; task / 4 < length; task++) {
		int digit =
			tolower((unsigned char) digits[length - 1 - task / 4]);
		int bits = isdigit(digit) ? digit - '0' : digit - 'a' + 10;

		if (bits & 1 << task % 4)
			add_range(&list, task, task, 1, wanted);
	}
	return list;
}

task_list_t task_list_read(const char *text, uint32_t wanted)
{
	task_list_t list = { 0 };
	uint32_t first;

	if (!strncmp(text, "0x", 2))
		return read_mask(text + 2, wanted);
	while (read_number(&text, &first)) {
		uint32_t last = first;
		uint32_t step = 1;

		read_marked(&text, '-', &last);
		read_marked(&text, ':', &step);
		add_range(&list, first, last, step, wanted);
		if (*text == ',')
			text++;
	}
	return list;
}
