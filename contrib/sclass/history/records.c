/* The accounting's records of runs, and the jobs that they were. */
#include "contrib/sclass/history/records.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/slurm/tres.h"
#include "sclass/saves.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The runs of one job: all but the last were preempted. */
typedef struct {
	const job_record_t *runs;
	int count;
} course_t;

void record_set_tres(job_record_t *record, const char *allocated,
		     const char *requested)
{
	size_t length = 0;
	const char *type = tres_gpu_type(requested, &length);

	record->total.of[SCLASS_CPUS] = tres_count(allocated, "cpu");
	record->total.of[SCLASS_MEMORY] = tres_megabytes(allocated);
	record->total.of[SCLASS_GPUS] = gpus_in_tres(allocated, NULL);
	record->nodes =
		(int) MIN(tres_count(allocated, "node"), MODEL_MAX_NODES);
	record->gpu_type = model_gpu_type(type, length);
}

/* Shorter ids first, which is the order of their numbers. */
static int compare_ids(const job_record_t *a, const job_record_t *b)
{
	int order = COMPARE(strlen(a->id), strlen(b->id));

	return order ? order : strcmp(a->id, b->id);
}

static int by_job_and_start(const void *left, const void *right)
{
	const job_record_t *a = left, *b = right;

	if (a->id != b->id)
		return compare_ids(a, b);
	if (!a->start != !b->start)
		return a->start ? -1 : 1;
	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	return COMPARE(b->is_preempted, a->is_preempted);
}

static int by_eligibility(const void *left, const void *right)
{
	const job_record_t *a = ((const course_t *) left)->runs;
	const job_record_t *b = ((const course_t *) right)->runs;

	return a->eligible != b->eligible ? COMPARE(a->eligible, b->eligible) :
					    COMPARE(a, b);
}

/* A run that has not ended lasts to the last time that any record has. */
static void mend_times(job_records_t *records)
{
	job_record_t *end = records->items + records->count;
	int64_t last = 0;

	for (job_record_t *run = records->items; run < end; run++)
		last = MAX(last, MAX(run->eligible, MAX(run->start, run->end)));
	for (job_record_t *run = records->items; run < end; run++) {
		run->is_unfinished |= !run->end;
		run->end = MAX(run->end ? run->end : last, run->start);
		if (!run->eligible || run->eligible > run->start)
			run->eligible = run->start;
	}
}

static int64_t lost_seconds(const job_record_t *record)
{
	sclass_span_t run = { record->start, record->end, 0 };

	return record->is_preempted ?
		       sclass_unsaved_seconds(&record->save, run) :
		       0;
}

static void add_recorded(history_t *history, const course_t *course)
{
	int job = history->model.jobs.count - 1;

	for (int i = 0; i < course->count; i++) {
		const job_record_t *record = &course->runs[i];
		run_t run = {
			.job = job,
			.queue =
				*history->model.jobs.items[job].request->queues,
			.pending_since =
				i ? MIN(record[-1].end, record->start) :
				    record->eligible,
			.start = record->start,
			.end = record->end,
			.lost_seconds = lost_seconds(record),
			.is_preempted = record->is_preempted,
		};

		SCLASS_APPEND(history->recorded, run);
	}
}

/* The job needs its last run, and what the others have saved. */
static int add_job(history_t *history, const course_t *course,
		   mapping_t *mapping, sclass_error_t *err)
{
	const job_record_t *last = &course->runs[course->count - 1];
	wanted_t wanted = { .total = last->total,
			    .nodes = last->nodes,
			    .gpu_type = last->gpu_type };
	model_job_t job = { .user = last->user,
			    .submit = course->runs->eligible,
			    .seconds = last->end - last->start,
			    .save_every = (int32_t) MIN(last->save.interval,
							INT32_MAX),
			    .reports_saves = last->save.is_reported };

	for (const job_record_t *run = course->runs; run < last; run++)
		job.seconds += run->end - run->start - lost_seconds(run);
	job.time_limit = MAX(last->time_limit, job.seconds);
	mapping_apply(mapping, last->qos, last->partition, &wanted);
	if (!wanted.queue)
		wanted.queue = history->default_queue;

	int added = history_add_job(history, job, &wanted, err);

	if (added <= 0)
		return added;
	history->gaps[GAP_UNFINISHED] += last->is_unfinished;
	history->gaps[GAP_COMPONENT] += last->is_component;
	add_recorded(history, course);
	return 0;
}

int records_add(history_t *history, job_records_t *records, mapping_t *mapping,
		sclass_error_t *err)
{
	SCLASS_ARRAY(course_t) courses = { 0 };
	int failure = 0;

	if (!records->count)
		return 0;
	mend_times(records);
	qsort(records->items, records->count, sizeof(job_record_t),
	      by_job_and_start);
	for (int i = 0; i < records->count; i++) {
		const job_record_t *run = &records->items[i];
		bool is_same_job = i && run[-1].id == run->id;

		if (!run->start)
			history->gaps[GAP_NEVER_RAN] += !is_same_job;
		else if (courses.count && is_same_job && run[-1].is_preempted)
			courses.items[courses.count - 1].count++;
		else
			SCLASS_APPEND(courses, (course_t){ run, 1 });
	}
	if (courses.count)
		qsort(courses.items, courses.count, sizeof(course_t),
		      by_eligibility);
	for (int i = 0; !failure && i < courses.count; i++)
		failure = add_job(history, &courses.items[i], mapping, err);
	free(courses.items);
	free(records->items);
	return failure;
}
