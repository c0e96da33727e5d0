/* The pending jobs of one queue, reservation and class, in their order. */
#include <string.h>

#include "plugin/sched/line.h"
#include "plugin/sched/relief.h"

/* A scan that adds or removes more records leaves the order to one sort. */
#define MAX_ORDERED_EDITS 64

line_t *line_obtain(sched_t *sched, queue_t *queue, uint64_t reservation,
		    sclass_class_t class)
{
	line_t *added;

	FOR_EACH (line_t, lines, sched->lines)
		if (lines->queue == queue && lines->reservation == reservation)
			return &lines[class];
	SCLASS_NEW(added, SCLASS_CLASS_COUNT);
	for (sclass_class_t each = 0; each < SCLASS_CLASS_COUNT; each++)
		added[each] = (line_t){ .queue = queue,
					.reservation = reservation,
					.class = each };
	SCLASS_APPEND(sched->lines, added);
	return &added[class];
}

int line_compare(const job_t *a, const job_t *b)
{
	int order = sclass_order_compare(&a->place, &b->place);

	if (order)
		return order;
	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	order = sclass_order_by_wait(&a->place, &b->place);
	return order ? order : (a->id > b->id) - (a->id < b->id);
}

static int compare_records(const void *a, const void *b)
{
	return line_compare((*(record_t *const *) a)->job,
			    (*(record_t *const *) b)->job);
}

/* The index of the first record that does not go before this one. */
static int position_of(const line_t *line, const record_t *record)
{
	int low = 0, high = line->records.count;

	while (low < high) {
		int middle = (low + high) / 2;

		if (line_compare(line->records.items[middle]->job,
				 record->job) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void give_up_order(line_t *line)
{
	for (int i = 0; !line->is_unsorted && i < line->records.count; i++)
		line->records.items[i]->index = i;
	line->is_unsorted = true;
}

static bool keeps_order(sched_t *sched, line_t *line)
{
	if (sched->is_scanning && ++sched->edits_in_scan > MAX_ORDERED_EDITS)
		give_up_order(line);
	return !line->is_unsorted;
}

void line_insert(sched_t *sched, record_t *record)
{
	line_t *line = record->line;
	int count = line->records.count;
	int at = keeps_order(sched, line) ? position_of(line, record) : count;

	SCLASS_APPEND(line->records, record);
	memmove(&line->records.items[at + 1], &line->records.items[at],
		(count - at) * sizeof(record_t *));
	line->records.items[at] = record;
	record->index = at;
	line->cursor = MIN(line->cursor, at);
}

void line_remove(sched_t *sched, record_t *record)
{
	line_t *line = record->line;
	bool is_sorted = keeps_order(sched, line);
	int at = is_sorted ? position_of(line, record) : record->index;
	record_t **records = line->records.items;
	int last = --line->records.count;

	INVARIANT(records[at] == record);
	if (is_sorted) {
		memmove(&records[at], &records[at + 1],
			(last - at) * sizeof(record_t *));
		line->cursor -= line->cursor > at;
	} else {
		records[at] = records[last];
		records[at]->index = at;
	}
}

void line_set_priority(job_t *job, uint32_t priority)
{
	if (job->priority != priority && job->place.class != SCLASS_HIGH)
		for (int i = 0; i < job->record_count; i++)
			give_up_order(job->records[i].line);
	job->priority = priority;
}

void line_sort(line_t *line)
{
	record_t **records = line->records.items;
	int in_order = 1;

	if (!line->is_unsorted)
		return;
	while (in_order < line->records.count &&
	       compare_records(&records[in_order - 1], &records[in_order]) < 0)
		in_order++;
	if (in_order < line->records.count)
		qsort(records, line->records.count, sizeof(record_t *),
		      compare_records);
	line->is_unsorted = false;
	line->cursor = 0;
}

static bool are_in_use(const line_t *lines)
{
	for (int class = 0; class < SCLASS_CLASS_COUNT; class ++)
		if (lines[class].records.count || lines[class].users)
			return true;
	return false;
}

void lines_sweep(sched_t *sched)
{
	int kept = 0;

	FOR_EACH (line_t, lines, sched->lines) {
		if (are_in_use(lines)) {
			sched->lines.items[kept++] = lines;
			continue;
		}
		for (int class = 0; class < SCLASS_CLASS_COUNT; class ++) {
			free(lines[class].records.items);
			free(lines[class].classes.items);
			free(lines[class].delayed.items);
			relief_forget_line(&lines[class]);
			free(lines[class].usable);
			free(lines[class].wanted);
		}
		free(lines);
	}
	sched->lines.count = kept;
}
