/* Runs from the accounting, summed by their keys. */
#include "contrib/sclass/reports/usage_sums.h"

#include <string.h>

#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/users.h"

/* A run, or its share in one GPU type, with its wait in `longest_wait`. */
typedef usage_line_t entry_t;

typedef struct {
	entry_t *of;
	size_t count, capacity;
} entries_t;

static void add(entries_t *entries, entry_t entry)
{
	if (entries->count == entries->capacity) {
		entries->capacity = 2 * entries->capacity + 64;
		entries->of = must(reallocarray(entries->of, entries->capacity,
						sizeof(entry)));
	}
	entries->of[entries->count++] = entry;
}

static bool ran_in(const slurmdb_job_rec_t *run, const selection_t *window)
{
	return run->tres_alloc_str && *run->tres_alloc_str && run->start > 0 &&
	       run->start < window->end &&
	       (run->end > window->start || run->start >= window->start);
}

/* slurmdbd has cut it to the window, but for the extra second. */
static sclass_span_t part_in(const slurmdb_job_rec_t *run,
			     const selection_t *window)
{
	sclass_span_t part = accounting_run(run);

	if (part.start < window->start)
		part.start = window->start;
	return part;
}

static entry_t entry_of(const cluster_t *cluster,
			const accounting_t *accounting,
			const selection_t *window, const slurmdb_job_rec_t *run)
{
	bool is_follower = run->het_job_id && run->het_job_offset;
	entry_t entry = {
		.keys = { [BY_QUEUE] = run->partition ? run->partition : "",
			  [BY_USER] =
				  run->user ? run->user : user_name(run->uid),
			  [BY_ACCOUNT] = run->account ? run->account : "" },
		.class = cluster_job_class(
			cluster, run->partition,
			accounting_qos_name(accounting, run->qosid)),
		.runs = !is_follower && ran_in(run, window),
		.longest_wait = -1,
	};

	entry.keys[BY_CLASS] = sclass_class_name(entry.class);
	if (is_follower)
		return entry;
	entry.preemptions = selection_has_preemption(window, run);
	if (run->start >= window->start && run->eligible > 0 &&
	    run->eligible <= run->start)
		entry.longest_wait = run->start - run->eligible;
	return entry;
}

/* A heterogeneous job's components all have its saves. */
static entry_t with_amounts(entry_t entry, const slurmdb_job_rec_t *run,
			    const selection_t *window, int64_t gpus,
			    int64_t billing)
{
	sclass_save_t save = sclass_facts_read(run->admin_comment).save;
	sclass_span_t part = part_in(run, window);
	int64_t seconds = sclass_unsaved_seconds(&(sclass_save_t){ 0 }, part);

	entry.gpu_seconds = gpus * seconds;
	entry.billing_seconds = billing * seconds;
	entry.saved_at = sclass_saved_at(&save, part);
	if (accounting_was_preempted(run)) {
		int64_t unsaved = sclass_unsaved_seconds(&save, part);

		entry.lost_gpu_seconds = gpus * unsaved;
		entry.saved_gpu_seconds = gpus * (seconds - unsaved);
		entry.lost_billing_seconds = billing * unsaved;
	}
	return entry;
}

/*
 * slurmdbd knows a type only if it is in AccountingStorageTRES. A run's billing
 * is shared out by its GPUs.
 */
static void add_by_type(entries_t *entries, entry_t entry,
			const accounting_t *accounting,
			const slurmdb_job_rec_t *run, const selection_t *window)
{
	char *tres = accounting_tres_text(accounting, run->tres_alloc_str);
	int64_t billing = accounting_billing(accounting, run);
	int64_t all = gpus_in_tres(tres, NULL);
	int64_t left = all;

	for (slurmdb_tres_rec_t **known = accounting->tres; *known; known++) {
		const char *name = (*known)->name;

		if (!name || strncmp(name, "gpu:", 4) != 0)
			continue;

		int64_t gpus = gpus_in_tres(tres, name + 4);
		int64_t share = gpus < left ? billing * gpus / left : billing;

		if (!gpus)
			continue;
		entry.keys[BY_GPU_TYPE] = name + 4;
		add(entries, with_amounts(entry, run, window, gpus, share));
		left -= gpus;
		billing -= share;
	}
	entry.keys[BY_GPU_TYPE] = all ? "untyped" : "none";
	if (left > 0 || !all)
		add(entries, with_amounts(entry, run, window, left, billing));
	free(tres);
}

static int by_keys(const entry_t *a, const entry_t *b,
		   const usage_query_t *query)
{
	int order = 0;

	for (int i = 0; i < query->by_count && !order; i++) {
		grouping_t key = query->by[i];

		if (key == BY_CLASS)
			order = (int) b->class - (int) a->class;
		else if (key == BY_JOB)
			order = strverscmp(a->keys[key], b->keys[key]);
		else
			order = strcmp(a->keys[key], b->keys[key]);
	}
	return order;
}

static int by_keys_and_wait(const void *left, const void *right, void *query)
{
	const entry_t *a = left;
	const entry_t *b = right;
	int order = by_keys(a, b, query);

	return order ? order :
		       (a->longest_wait > b->longest_wait) -
			       (a->longest_wait < b->longest_wait);
}

/* The entries are sorted by their waits. */
static usage_line_t sum(const entry_t *entries, size_t count)
{
	usage_line_t line = { .mean_wait = -1,
			      .median_wait = -1,
			      .longest_wait = -1 };
	int64_t waits = 0;
	int64_t waited = 0;

	for (size_t i = 0; i < count; i++) {
		line.runs += entries[i].runs;
		line.gpu_seconds += entries[i].gpu_seconds;
		line.preemptions += entries[i].preemptions;
		line.billing_seconds += entries[i].billing_seconds;
		line.lost_gpu_seconds += entries[i].lost_gpu_seconds;
		line.saved_gpu_seconds += entries[i].saved_gpu_seconds;
		line.lost_billing_seconds += entries[i].lost_billing_seconds;
		if (entries[i].saved_at > line.saved_at)
			line.saved_at = entries[i].saved_at;
		if (entries[i].longest_wait >= 0) {
			waits++;
			waited += entries[i].longest_wait;
		}
	}
	if (waits) {
		line.mean_wait = (waited + waits / 2) / waits;
		line.median_wait = entries[count - 1 - waits / 2].longest_wait;
		line.longest_wait = entries[count - 1].longest_wait;
	}
	return line;
}

static void sort(entries_t *entries, usage_query_t query)
{
	if (entries->count)
		qsort_r(entries->of, entries->count, sizeof(entry_t),
			by_keys_and_wait, &query);
}

static void group(usage_sums_t *sums, entries_t *entries,
		  const usage_query_t *query)
{
	entries_t lines = { 0 };

	sort(entries, *query);
	for (size_t first = 0, end = 0; first < entries->count; first = end) {
		const entry_t *head = &entries->of[first];

		while (end < entries->count &&
		       !by_keys(head, &entries->of[end], query))
			end++;

		usage_line_t line = sum(head, end - first);

		memcpy((void *) line.keys, (const void *) head->keys,
		       sizeof(line.keys));
		line.class = head->class;
		add(&lines, line);
	}
	sums->lines = lines.of;
	sums->count = (int) lines.count;
}

static bool groups_by(const usage_query_t *query, grouping_t key)
{
	for (int i = 0; i < query->by_count; i++)
		if (query->by[i] == key)
			return true;
	return false;
}

usage_sums_t usage_sum(const cluster_t *cluster, accounting_t *accounting,
		       const usage_query_t *query)
{
	const selection_t *chosen = &query->selection;
	entries_t whole = { 0 };
	entries_t by_type = { 0 };
	bool wants_types = groups_by(query, BY_GPU_TYPE);
	usage_sums_t sums;

	/* The extra second tells a run that was cut from one that began. */
	slurmdb_job_rec_t **runs = accounting_runs(
		accounting, chosen->start - 1, chosen->end, &chosen->users);

	selection_check_names(chosen, cluster, accounting, runs);
	for (; *runs; runs++) {
		const slurmdb_job_rec_t *run = *runs;

		if (!selection_has(chosen, run) ||
		    (!ran_in(run, chosen) &&
		     !selection_has_preemption(chosen, run)))
			continue;

		entry_t entry = entry_of(cluster, accounting, chosen, run);

		if (groups_by(query, BY_JOB))
			entry.keys[BY_JOB] =
				accounting_job_name(accounting, run);
		add(&whole, with_amounts(entry, run, chosen,
					 accounting_gpus(accounting,
							 run->tres_alloc_str),
					 accounting_billing(accounting, run)));
		if (wants_types)
			add_by_type(&by_type, entry, accounting, run, chosen);
	}

	group(&sums, wants_types ? &by_type : &whole, query);
	sort(&whole, (usage_query_t){ 0 });
	sums.total = sum(whole.of, whole.count);
	free(whole.of);
	free(by_type.of);
	return sums;
}
