/* Preempted runs from the accounting, each with its preemptor. */
#include "contrib/sclass/reports/preempted_runs.h"

#include <unistd.h>

#include "contrib/sclass/output/text.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Slurm makes one SQL condition of all the ids in a question. */
#define IDS_AT_ONCE 500

/* The components of one run follow each other, and start this close. */
#define COMPONENT_SECONDS 2

static uint32_t leader_id(const slurmdb_job_rec_t *run)
{
	return run->het_job_id ? run->het_job_id : run->jobid;
}

/*
 * slurmdbd obeys the PrivateData of slurmdbd.conf. Where only slurm.conf has
 * it, this hides what squeue hides.
 */
static bool is_visible(const slurmdb_user_rec_t *viewer,
		       const slurmdb_job_rec_t *run)
{
	return !viewer || run->uid == getuid() ||
	       accounting_oversees(viewer, run->account);
}

static preempted_run_t read_run(const accounting_t *accounting,
				const slurmdb_job_rec_t *record)
{
	sclass_facts_t facts = sclass_facts_read(record->admin_comment);
	preempted_run_t run = {
		.victim = record,
		.facts = facts,
		.gpus = accounting_gpus(accounting, record->tres_alloc_str),
		.billing = accounting_billing(accounting, record),
		.ended_at = record->end,
		.unsaved_seconds = sclass_unsaved_seconds(
			&facts.save, accounting_run(record)),
	};

	/* Slurm itself has preempted this run, and sclass an earlier one. */
	if (facts.preempted_at < record->submit)
		run.facts.preempted_at = run.facts.preempted_by = 0;
	run.facts.save.at =
		sclass_saved_at(&facts.save, accounting_run(record));
	run.lost_gpu_seconds = run.gpus * run.unsaved_seconds;
	run.lost_billing_seconds = run.billing * run.unsaved_seconds;
	return run;
}

static int by_job_and_run(const void *left, const void *right)
{
	const slurmdb_job_rec_t *a = ((const preempted_run_t *) left)->victim;
	const slurmdb_job_rec_t *b = ((const preempted_run_t *) right)->victim;

	if (leader_id(a) != leader_id(b))
		return COMPARE(leader_id(a), leader_id(b));
	return COMPARE(a->start, b->start);
}

static int by_end(const void *left, const void *right)
{
	const preempted_run_t *a = left;
	const preempted_run_t *b = right;

	return a->ended_at != b->ended_at ? COMPARE(a->ended_at, b->ended_at) :
					    by_job_and_run(a, b);
}

static bool is_same_run(const preempted_run_t *a, const preempted_run_t *b)
{
	return a->victim->het_job_id &&
	       a->victim->het_job_id == b->victim->het_job_id &&
	       (b->victim->start < a->ended_at ||
		b->victim->start - a->victim->start <= COMPONENT_SECONDS);
}

static void add_component(preempted_run_t *run, const preempted_run_t *part)
{
	if (part->victim->jobid < run->victim->jobid)
		run->victim = part->victim;
	if (part->ended_at > run->ended_at) {
		run->ended_at = part->ended_at;
		run->unsaved_seconds = part->unsaved_seconds;
		run->facts = part->facts;
	}
	run->gpus += part->gpus;
	run->billing += part->billing;
	run->lost_gpu_seconds += part->lost_gpu_seconds;
	run->lost_billing_seconds += part->lost_billing_seconds;
}

static void join_components(preempted_runs_t *list)
{
	int kept = 0;

	qsort(list->runs, list->count, sizeof(*list->runs), by_job_and_run);
	for (int i = 0; i < list->count; i++) {
		if (kept && is_same_run(&list->runs[kept - 1], &list->runs[i]))
			add_component(&list->runs[kept - 1], &list->runs[i]);
		else
			list->runs[kept++] = list->runs[i];
	}
	list->count = kept;
}

/* Of a job that has run several times, the run that it was waiting for. */
static const slurmdb_job_rec_t *find_run(slurmdb_job_rec_t **records,
					 uint32_t job_id, time_t at)
{
	const slurmdb_job_rec_t *found = NULL;

	for (; *records; records++)
		if ((*records)->jobid == job_id && (*records)->submit <= at &&
		    (!found || (*records)->submit > found->submit))
			found = *records;
	return found;
}

static int64_t count_gpus(const accounting_t *accounting,
			  const slurmdb_job_rec_t *run)
{
	int64_t gpus = accounting_gpus(accounting, run->tres_alloc_str);

	return gpus ? gpus : accounting_gpus(accounting, run->tres_req_str);
}

static void set_preemptor(preempted_run_t *run, const accounting_t *accounting,
			  slurmdb_job_rec_t **records)
{
	uint32_t id = run->facts.preempted_by;
	time_t at = run->facts.preempted_at;
	const slurmdb_job_rec_t *part = find_run(records, id, at);

	run->preemptor = part;
	for (uint32_t next = id + 1; part && leader_id(part) == id;
	     part = find_run(records, next++, at))
		run->preemptor_gpus += count_gpus(accounting, part);
}

static void find_preemptors(preempted_run_t *runs, int count,
			    accounting_t *accounting,
			    const slurmdb_user_rec_t *viewer)
{
	uint32_t ids[IDS_AT_ONCE];
	int id_count = 0;

	for (int i = 0; i < count; i++)
		if (runs[i].facts.preempted_by)
			ids[id_count++] = runs[i].facts.preempted_by;
	if (!id_count)
		return;

	slurmdb_job_rec_t **records =
		accounting_runs_of_jobs(accounting, ids, id_count);

	for (int i = 0; i < count; i++) {
		set_preemptor(&runs[i], accounting, records);
		if (runs[i].preemptor && !is_visible(viewer, runs[i].preemptor))
			runs[i].preemptor = NULL;
	}
}

preempted_runs_t preempted_runs_load(const cluster_t *cluster,
				     accounting_t *accounting,
				     const selection_t *selection)
{
	const slurmdb_user_rec_t *viewer =
		cluster_hides_jobs(cluster) ?
			accounting_user(accounting, getuid()) :
			NULL;
	slurmdb_job_rec_t **records =
		accounting_preempted_runs_in(accounting, selection->start,
					     selection->end, &selection->users);
	preempted_runs_t list = { 0 };
	size_t most = 0;

	selection_check_names(selection, cluster, accounting, records);
	while (records[most])
		most++;
	list.runs = must_allocate(most, sizeof(*list.runs));
	for (; *records; records++)
		if (selection_has(selection, *records) &&
		    selection_has_preemption(selection, *records) &&
		    is_visible(viewer, *records))
			list.runs[list.count++] =
				read_run(accounting, *records);
	join_components(&list);
	qsort(list.runs, list.count, sizeof(*list.runs), by_end);
	for (int i = 0; i < list.count; i += IDS_AT_ONCE)
		find_preemptors(list.runs + i,
				list.count - i < IDS_AT_ONCE ? list.count - i :
							       IDS_AT_ONCE,
				accounting, viewer);
	return list;
}
