/* The pending jobs of one queue, reservation and class, in their order. */
#ifndef SCHED_LINE_H
#define SCHED_LINE_H

#include "plugin/sched/context.h"

line_t *line_obtain(sched_t *sched, queue_t *queue, uint64_t reservation,
		    sclass_class_t class);

/* That of another class in the same queue and reservation. */
static inline line_t *line_sibling(const line_t *line, sclass_class_t class)
{
	return (line_t *) line + ((int) class - (int) line->class);
}

static inline bool lines_are_siblings(const line_t *a, const line_t *b)
{
	return line_sibling(a, b->class) == b;
}

static inline record_t *line_last(const line_t *line)
{
	return line->records.items[line->records.count - 1];
}

/* One of its jobs has turned out to be waiting after all. */
static inline void line_note_waiter(sched_t *sched, line_t *line)
{
	line->cursor = 0;
	sched->has_new_waiter = true;
}

/* Negative if `a` goes before `b` in a queue. Total. */
int line_compare(const job_t *a, const job_t *b);

/* For job_set_state(). */
void line_insert(sched_t *sched, record_t *record);
void line_remove(sched_t *sched, record_t *record);

void line_set_priority(job_t *job, uint32_t priority);

/* Call it before looking at the order of the records. */
void line_sort(line_t *line);

/* Frees the lines that nothing points to. */
void lines_sweep(sched_t *sched);

#endif
