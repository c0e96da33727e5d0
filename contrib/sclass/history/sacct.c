/* What sacct has printed. */
#include <string.h>

#include "contrib/sclass/history/cells.h"
#include "contrib/sclass/history/records.h"
#include "contrib/sclass/output/text.h"

enum {
	JOB_ID,
	JOB_ID_RAW,
	SUBMIT,
	ELIGIBLE,
	START,
	END,
	ELAPSED,
	ELAPSED_RAW,
	STATE,
	PARTITION,
	QOS,
	USER,
	TIME_LIMIT,
	ALLOCATED,
	REQUESTED,
	FACTS,
};

static const field_t fields[] = {
	[JOB_ID] = { "JobID", false },
	[JOB_ID_RAW] = { "JobIDRaw", false },
	[SUBMIT] = { "Submit", true },
	[ELIGIBLE] = { "Eligible", false },
	[START] = { "Start", true },
	[END] = { "End", true },
	[ELAPSED] = { "Elapsed", false },
	[ELAPSED_RAW] = { "ElapsedRaw", false },
	[STATE] = { "State", true },
	[PARTITION] = { "Partition", false },
	[QOS] = { "QOS", false },
	[USER] = { "User", false },
	[TIME_LIMIT] = { "Timelimit", false },
	[ALLOCATED] = { "AllocTRES", true },
	[REQUESTED] = { "ReqTRES", false },
	[FACTS] = { "AdminComment", false },
};

#define HINT                                                                   \
	"save the output of 'sacct -a -D -X -P -S TIME -o "                    \
	"JobID,User,Partition,QOS,Submit,Eligible,Start,End,State,Timelimit,AllocTRES,ReqTRES,AdminComment'"

typedef struct {
	model_t *model;
	job_records_t records;
} reader_t;

static int read_time(const row_t *row, int field, int64_t *time,
		     sclass_error_t *err)
{
	bool is_date;

	return cell_is_unset(row, field) ?
		       0 :
		       cell_time(row, field, time, &is_date, err);
}

static int read_times(const row_t *row, job_record_t *record,
		      sclass_error_t *err)
{
	int64_t elapsed = -1;

	if (read_time(row, SUBMIT, &record->eligible, err) ||
	    read_time(row, ELIGIBLE, &record->eligible, err) ||
	    read_time(row, START, &record->start, err) ||
	    read_time(row, END, &record->end, err) ||
	    cell_duration(row, ELAPSED, &elapsed, err) ||
	    cell_duration(row, ELAPSED_RAW, &elapsed, err) ||
	    (!cell_is_unset(row, TIME_LIMIT) &&
	     cell_duration(row, TIME_LIMIT, &record->time_limit, err)))
		return -1;
	record->is_unfinished = !record->end;
	if (!record->end && elapsed >= 0 && record->start)
		record->end = record->start + elapsed;
	/* One that was cancelled as it waited has a start all the same. */
	if (!row->cells[ALLOCATED])
		record->start = 0;
	return 0;
}

static const char *text_of(model_t *model, const row_t *row, int field)
{
	return row->cells[field] ? model_text(model, row->cells[field]) : NULL;
}

static int take(void *arg, const row_t *row, sclass_error_t *err)
{
	reader_t *reader = arg;
	int id = row->cells[JOB_ID] ? JOB_ID : JOB_ID_RAW;
	job_record_t record = { .time_limit = NEVER };

	if (!row->cells[id])
		return sclass_fail(err, "no JobID; " HINT);
	if (strchr(row->cells[id], '.'))
		return 0; /* a step */
	if (!row->cells[STATE])
		return cell_fail(row, STATE, "", err);
	if (row->cells[ALLOCATED] && !strchr(row->cells[ALLOCATED], '='))
		return cell_fail(row, ALLOCATED, "no list of TRES", err);
	if (read_times(row, &record, err))
		return -1;
	if (reader->records.count == MODEL_MAX_JOBS)
		return sclass_fail(err, "more than the limit of %d runs",
				   MODEL_MAX_JOBS);
	record.id = text_of(reader->model, row, id);
	record.user = text_of(reader->model, row, USER);
	record.qos = text_of(reader->model, row, QOS);
	record.partition = text_of(reader->model, row, PARTITION);
	record.is_preempted = !strcasecmp(row->cells[STATE], "PREEMPTED");
	record.is_component = strchr(record.id, '+');
	record.save = sclass_facts_read(row->cells[FACTS]).save;
	record_set_tres(&record, row->cells[ALLOCATED], row->cells[REQUESTED]);
	SCLASS_APPEND(reader->records, record);
	return 0;
}

int sacct_read(history_t *history, const char *text, mapping_t *mapping,
	       sclass_error_t *err)
{
	static const rows_format_t format = { fields, COUNT_OF(fields), HINT,
					      take };
	reader_t reader = { .model = &history->model };

	history->has_dates = true;
	if (!rows_read(text, &format, &reader, err))
		return records_add(history, &reader.records, mapping, err);
	free(reader.records.items);
	return -1;
}
