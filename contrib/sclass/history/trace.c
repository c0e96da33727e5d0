/* A trace: one row for each job. */
#include "contrib/sclass/history/trace.h"

#include <string.h>

#include "contrib/sclass/history/cells.h"
#include "contrib/sclass/output/text.h"

#define MOST_GPUS 1000000
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* To the scheduler, the time 0 means none. */
#define ORIGIN 1

enum {
	SUBMIT,
	SECONDS,
	GPUS,
	CLASS,
	QUEUE,
	USER,
	TIME_LIMIT,
	SAVE_EVERY,
	REPORTS_SAVES,
};

static const field_t fields[] = {
	[SUBMIT] = { "submit", true },
	[SECONDS] = { "seconds", true },
	[GPUS] = { "gpus", true },
	[CLASS] = { "class", true },
	[QUEUE] = { "queue", false },
	[USER] = { "user", false },
	[TIME_LIMIT] = { "time_limit", false },
	[SAVE_EVERY] = { "save_every", false },
	[REPORTS_SAVES] = { "reports_saves", false },
};

typedef struct {
	history_t *history;
	const sclass_config_t *config;
	bool has_rows;
	bool has_other_times, has_fine_fraction; /* see note_day_number() */
} reader_t;

/* A spreadsheet may save a date as days since 1900, which look like seconds. */
static void note_day_number(reader_t *reader, const char *cell, int64_t number)
{
	const int64_t year_2010 = 40179, year_2050 = 54789;

	reader->has_other_times |= number < year_2010 || number > year_2050;
	reader->has_fine_fraction |= strlen(cell + strcspn(cell, ".,")) > 4;
}

static int read_submit(reader_t *reader, const row_t *row, int64_t *submit,
		       sclass_error_t *err)
{
	bool is_date = false;

	if (cell_time(row, SUBMIT, submit, &is_date, err))
		return -1;
	if (reader->has_rows && is_date != reader->history->has_dates)
		return cell_fail(row, SUBMIT,
				 is_date ? "a date, among rows with seconds" :
					   "in seconds, among rows with dates",
				 err);
	reader->history->has_dates = is_date;
	reader->has_rows = true;
	note_day_number(reader, row->cells[SUBMIT], *submit);
	*submit += ORIGIN;
	return 0;
}

static int read_optional(const row_t *row, int field, int64_t *seconds,
			 sclass_error_t *err)
{
	return cell_is_unset(row, field) ?
		       0 :
		       cell_duration(row, field, seconds, err);
}

static int read_class(const reader_t *reader, const row_t *row,
		      wanted_t *wanted, sclass_error_t *err)
{
	const char *name = row->cells[CLASS];

	if (!name)
		return cell_fail(row, CLASS, "", err);
	if (!(wanted->class = sclass_class_from_name(name)) &&
	    !(wanted->class = sclass_config_class(reader->config, name)))
		return cell_fail(
			row, CLASS,
			"none of high, medium, low, shared-medium, shared-low and shared-cluster",
			err);

	sclass_kind_t kind = sclass_class_kind(wanted->class);

	wanted->queue = row->cells[QUEUE];
	if (!wanted->queue)
		wanted->queue = kind == SCLASS_KIND_BASE ?
					reader->history->default_queue :
					sclass_kind_name(kind);
	return 0;
}

static int take(void *arg, const row_t *row, sclass_error_t *err)
{
	reader_t *reader = arg;
	history_t *history = reader->history;
	int64_t limit = 0, save_every = 0;
	model_job_t job = { 0 };
	wanted_t wanted = { 0 };

	if (read_submit(reader, row, &job.submit, err) ||
	    cell_duration(row, SECONDS, &job.seconds, err) ||
	    cell_count(row, GPUS, MOST_GPUS, &wanted.total.of[SCLASS_GPUS],
		       err) ||
	    read_class(reader, row, &wanted, err) ||
	    read_optional(row, TIME_LIMIT, &limit, err) ||
	    read_optional(row, SAVE_EVERY, &save_every, err) ||
	    cell_flag(row, REPORTS_SAVES, &job.reports_saves, err))
		return -1;
	job.time_limit = limit ? limit : NEVER;
	job.save_every = (int32_t) save_every;
	if (row->cells[USER])
		job.user = model_text(&history->model, row->cells[USER]);

	int added = history_add_job(history, job, &wanted, err);

	history->gaps[GAP_OVER_LIMIT] +=
		added > 0 && job.seconds > job.time_limit;
	return added < 0 ? -1 : 0;
}

/* Not by the row, so that the order of the file makes no difference. */
static int compare_jobs(const void *left, const void *right, void *arg)
{
	const model_job_t *a = left, *b = right;
	const model_queue_t *queues = arg;

	if (a->submit != b->submit)
		return COMPARE(a->submit, b->submit);

	const int orders[] = {
		COMPARE(model_gpus(b->request), model_gpus(a->request)),
		COMPARE(b->seconds, a->seconds),
		COMPARE(b->request->class, a->request->class),
		COMPARE(a->time_limit, b->time_limit),
		COMPARE(a->save_every, b->save_every),
		COMPARE(a->reports_saves, b->reports_saves),
		strcmp(queues[*a->request->queues].name,
		       queues[*b->request->queues].name),
	};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return strcmp(a->user ? a->user : "", b->user ? b->user : "");
}

int trace_read(history_t *history, const char *text,
	       const sclass_config_t *config, sclass_error_t *err)
{
	static const rows_format_t format = {
		fields, COUNT_OF(fields),
		"a trace has the columns submit, seconds, gpus and class, and sacct's output goes to --sacct",
		take
	};
	reader_t reader = { .history = history, .config = config };
	model_t *model = &history->model;

	if (rows_read(text, &format, &reader, err))
		return -1;
	if (!reader.has_rows)
		return sclass_fail(err, "no job follows the header");
	if (reader.has_fine_fraction && !reader.has_other_times)
		return sclass_fail(
			err,
			"on every line, submit looks like a spreadsheet's count of days; save it as dates, or as whole seconds");
	if (model->jobs.count)
		qsort_r(model->jobs.items, model->jobs.count,
			sizeof(model_job_t), compare_jobs, model->queues.items);
	return 0;
}
