/* A cluster's nodes and partitions, as sinfo has printed them. */
#include "contrib/sclass/history/sinfo.h"

#include <string.h>

#include "contrib/sclass/history/cells.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/slurm/tres.h"

#define MOST_SEATS (50 * MODEL_MAX_NODES)

enum {
	NODE,
	PARTITION,
	CPUS,
	MEMORY,
	GRES,
};

static const field_t fields[] = {
	[NODE] = { "NODELIST", true }, [PARTITION] = { "PARTITION", true },
	[CPUS] = { "CPUS", true },     [MEMORY] = { "MEMORY", true },
	[GRES] = { "GRES", true },
};

/* A node in one of its partitions. */
typedef struct {
	const char *name, *partition;
	model_node_t node;
	int index;
} seat_t;

typedef struct {
	history_t *history;
	SCLASS_ARRAY(seat_t) seats;
} reader_t;

static int take(void *arg, const row_t *row, sclass_error_t *err)
{
	reader_t *reader = arg;
	model_t *model = &reader->history->model;
	const char *partition = row->cells[PARTITION];
	seat_t seat = { 0 };
	int64_t *has = seat.node.capacity.of;
	size_t length = 0;

	if (!row->cells[NODE] || strpbrk(row->cells[NODE], "[,"))
		return cell_fail(row, NODE, "not one node; give sinfo -N", err);
	if (!partition)
		return cell_fail(row, PARTITION, "", err);
	if (cell_count(row, CPUS, INT32_MAX, &has[SCLASS_CPUS], err) ||
	    cell_count(row, MEMORY, INT32_MAX, &has[SCLASS_MEMORY], err))
		return -1;
	if (reader->seats.count == MOST_SEATS)
		return sclass_fail(err, "more than the limit of %d rows",
				   MOST_SEATS);

	char *name = must(strndup(partition, strcspn(partition, "*")));
	const char *type = gres_gpu_type(row->cells[GRES], &length);

	has[SCLASS_GPUS] = gpus_in_gres(row->cells[GRES], NULL);
	seat.node.gpu_type = model_gpu_type(type, length);
	seat.name = model_text(model, row->cells[NODE]);
	seat.partition = model_text(model, name);
	if (strchr(partition, '*') || !reader->seats.count)
		reader->history->default_queue = seat.partition;
	SCLASS_APPEND(reader->seats, seat);
	free(name);
	return 0;
}

static int by_name(const void *left, const void *right)
{
	const seat_t *a = left, *b = right;
	int order = strverscmp(a->name, b->name);

	return order ? order : strcmp(a->partition, b->partition);
}

static int add_seats(model_t *model, seat_t *seats, int count,
		     sclass_error_t *err)
{
	qsort(seats, count, sizeof(*seats), by_name);
	for (int i = 0; i < count; i++) {
		if (!i || seats[i].name != seats[i - 1].name)
			SCLASS_APPEND(model->nodes, seats[i].node);
		seats[i].index = model->nodes.count - 1;
	}
	if (model->nodes.count > MODEL_MAX_NODES)
		return sclass_fail(err, "more than the limit of %d nodes",
				   MODEL_MAX_NODES);
	for (int i = 0; i < count; i++) {
		int queue = model_find_queue(model, seats[i].partition);

		if (queue < 0 && model->queues.count == MODEL_MAX_QUEUES)
			return sclass_fail(err,
					   "more than the limit of %d queues",
					   MODEL_MAX_QUEUES);
		if (queue < 0)
			queue = model_add_queue(model, seats[i].partition);
		model->queues.items[queue].default_class = SCLASS_MEDIUM;
		nodeset_put(model->queues.items[queue].nodes, seats[i].index,
			    true);
	}
	return 0;
}

int sinfo_read(history_t *history, const char *text, sclass_error_t *err)
{
	static const rows_format_t format = {
		fields, COUNT_OF(fields),
		"save the output of \"sinfo -N -o '%N|%P|%c|%m|%G'\"", take
	};
	reader_t reader = { .history = history };
	int failure = rows_read(text, &format, &reader, err);

	if (!failure && !reader.seats.count)
		failure = sclass_fail(err, "no node follows the header");
	else if (!failure)
		failure = add_seats(&history->model, reader.seats.items,
				    reader.seats.count, err);
	free(reader.seats.items);
	return failure;
}
