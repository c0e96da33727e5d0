/* What came of a history under one policy, summed by keys. */
#include "contrib/sclass/reports/outcome.h"

#include <string.h>
#include <sys/param.h>

#include "contrib/sclass/output/text.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define TAIL_PERCENT 95

/* The runs of one job together. */
typedef struct {
	const char *queue, *user;
	sclass_class_t class;
	int runs, preemptions;
	int64_t gpus, wait, first_wait, seconds, lost_seconds, used_seconds;
} job_sum_t;

static int compare_texts(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ? a : "", b ? b : "");
}

#define COMPARE_KEYS(a, b)                                                     \
	((a)->queue != (b)->queue ? compare_texts((a)->queue, (b)->queue) :    \
	 (a)->class != (b)->class ? COMPARE((b)->class, (a)->class) :          \
				    compare_texts((a)->user, (b)->user))

static int by_keys_and_wait(const void *left, const void *right)
{
	const job_sum_t *a = left, *b = right;
	int order = COMPARE_KEYS(a, b);

	return order ? order : COMPARE(a->wait, b->wait);
}

/* Those that ran. Returns their number. */
static int sum_jobs(const model_t *model, const outcome_t *outcome,
		    outcome_keys_t keys, job_sum_t *sums)
{
	const runs_t *runs = &outcome->runs;
	int count = 0;

	for (const run_t *run = runs->items; run < runs->items + runs->count;
	     run++) {
		const model_job_t *job = &model->jobs.items[run->job];
		job_sum_t *sum = &sums[run->job];

		if (!sum->runs++)
			sum->first_wait = run->start - run->pending_since;
		sum->queue = keys.queue ? model->queues.items[run->queue].name :
					  NULL;
		sum->class = keys.class ? job->request->class : SCLASS_NO_CLASS;
		sum->user = keys.user ? job->user : NULL;
		sum->gpus = model_gpus(job->request);
		sum->preemptions += run->is_preempted;
		sum->wait += run->start - run->pending_since;
		sum->seconds += run->end - run->start;
		sum->used_seconds +=
			MAX(MIN(run->end, outcome->use_until) - run->start, 0);
		sum->lost_seconds += run->lost_seconds;
	}
	for (int i = 0; i < model->jobs.count; i++)
		if (sums[i].runs)
			sums[count++] = sums[i];
	return count;
}

static outcome_line_t line_of(const job_sum_t *sums, int64_t count,
			      int64_t restart_cost)
{
	outcome_line_t line = {
		.queue = sums->queue,
		.user = sums->user,
		.class = sums->class,
		.jobs = count,
		.median_wait = sums[howmany(count, 2) - 1].wait,
		.tail_wait = sums[howmany(count * TAIL_PERCENT, 100) - 1].wait,
		.longest_wait = sums[count - 1].wait,
	};

	for (const job_sum_t *sum = sums; sum < sums + count; sum++) {
		double gpus = (double) sum->gpus;

		line.preemptions += sum->preemptions;
		line.gpu_seconds += gpus * (double) sum->seconds;
		line.use += gpus * (double) sum->used_seconds;
		line.lost_gpu_seconds += gpus * (double) sum->lost_seconds;
		line.restart_gpu_seconds +=
			gpus * (double) (sum->preemptions * restart_cost);
		line.mean_wait += (double) sum->wait;
		line.mean_first_wait += (double) sum->first_wait;
	}
	line.mean_wait /= (double) count;
	line.mean_first_wait /= (double) count;
	return line;
}

void outcome_sum(const model_t *model, const outcome_t *outcome, int number,
		 outcome_keys_t keys, outcome_lines_t *lines)
{
	job_sum_t *sums = must_allocate(model->jobs.count, sizeof(*sums));
	int count = sum_jobs(model, outcome, keys, sums);
	int64_t seconds =
		count ? outcome->use_until - model->jobs.items->submit : 0;

	qsort(sums, count, sizeof(*sums), by_keys_and_wait);
	for (int first = 0, end = 0; first < count; first = end) {
		while (end < count && !COMPARE_KEYS(&sums[first], &sums[end]))
			end++;

		outcome_line_t line = line_of(&sums[first], end - first,
					      outcome->restart_cost);
		int queue =
			line.queue ? model_find_queue(model, line.queue) : -1;
		double there = (double) outcome_capacity(model, queue) *
			       (double) seconds;

		line.outcome = number;
		line.use = there > 0 ? line.use / there : 0;
		SCLASS_APPEND(*lines, line);
	}
	free(sums);
}

static int by_keys_and_outcome(const void *left, const void *right)
{
	const outcome_line_t *a = left, *b = right;
	int order = COMPARE_KEYS(a, b);

	return order ? order : COMPARE(a->outcome, b->outcome);
}

void outcome_sort(outcome_lines_t *lines)
{
	if (lines->count)
		qsort(lines->items, lines->count, sizeof(outcome_line_t),
		      by_keys_and_outcome);
}

int64_t outcome_count_unstarted(const model_t *model, const outcome_t *outcome)
{
	bool *has_run = must_allocate(model->jobs.count, sizeof(bool));
	int64_t count = model->jobs.count;

	for (int i = 0; i < outcome->runs.count; i++) {
		count -= !has_run[outcome->runs.items[i].job];
		has_run[outcome->runs.items[i].job] = true;
	}
	free(has_run);
	return count;
}

int64_t outcome_end(const outcome_t *outcome)
{
	int64_t end = 0;

	for (int i = 0; i < outcome->runs.count; i++)
		end = MAX(end, outcome->runs.items[i].end);
	return end;
}

int64_t outcome_capacity(const model_t *model, int queue)
{
	int64_t gpus = 0;

	for (int i = 0; i < model->nodes.count; i++)
		if (queue < 0 ||
		    nodeset_has(model->queues.items[queue].nodes, i))
			gpus += model->nodes.items[i].capacity.of[SCLASS_GPUS];
	return gpus;
}
