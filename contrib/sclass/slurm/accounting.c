/* Questions to slurmdbd. */
#include "contrib/sclass/slurm/accounting.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/slurm/gpus.h"
#include "contrib/sclass/output/text.h"

bool accounting_is_set_up(const slurm_conf_t *conf)
{
	return conf->accounting_storage_type &&
	       strstr(conf->accounting_storage_type, "slurmdbd");
}

static void destroy_list(void *list)
{
	slurm_list_destroy(list);
}

/* Frees it at the close. */
static char *keep(accounting_t *accounting, char *text)
{
	slurm_list_append(accounting->arrays, text);
	return text;
}

static slurm_list_t *list_of(accounting_t *accounting, const void *item)
{
	slurm_list_t *list = slurm_list_create(NULL);

	slurm_list_append(list, (void *) item);
	slurm_list_append(accounting->lists, list);
	return list;
}

/* Ends the call that api_enter() began. */
static void *take_answer(accounting_t *accounting, slurm_list_t *answer)
{
	api_leave();
	if (!answer)
		api_fail("slurmdbd", errno);

	void **items = api_list_items(answer);

	slurm_list_append(accounting->lists, answer);
	slurm_list_append(accounting->arrays, (void *) items);
	return (void *) items;
}

void accounting_open(accounting_t *accounting, const char *cluster)
{
	slurmdb_qos_cond_t every_qos = { 0 };
	slurmdb_tres_cond_t every_tres = { .count = NO_VAL };

	api_enter();
	*accounting = (accounting_t){
		.cluster = cluster,
		.lists = slurm_list_create(destroy_list),
		.arrays = slurm_list_create(free),
	};
	accounting->connection = slurmdb_connection_get(NULL);
	api_leave();
	if (!accounting->connection && !errno)
		command_exit(
			STATUS_FAILED,
			"this cluster keeps no accounts in slurmdbd; see 'sclass setup'");
	if (errno)
		api_fail("slurmdbd", errno);

	api_enter();
	accounting->qos =
		take_answer(accounting, slurmdb_qos_get(accounting->connection,
							&every_qos));
	api_enter();
	accounting->tres =
		take_answer(accounting, slurmdb_tres_get(accounting->connection,
							 &every_tres));
}

void accounting_close(accounting_t *accounting)
{
	api_enter();
	slurm_list_destroy(accounting->arrays);
	slurm_list_destroy(accounting->lists);
	slurmdb_connection_close(&accounting->connection);
	api_leave();
}

const slurmdb_qos_rec_t *accounting_qos(const accounting_t *accounting,
					const char *name)
{
	for (slurmdb_qos_rec_t **qos = accounting->qos; name && *qos; qos++)
		if (!strcasecmp((*qos)->name, name))
			return *qos;
	return NULL;
}

const char *accounting_qos_name(const accounting_t *accounting, uint32_t id)
{
	for (slurmdb_qos_rec_t **qos = accounting->qos; *qos; qos++)
		if ((*qos)->id == id)
			return (*qos)->name;
	return NULL;
}

char *accounting_tres_text(const accounting_t *accounting, const char *by_id)
{
	char *text = must(strdup(""));

	for (const char *at = by_id; at && *at; at += strcspn(at, ",")) {
		char *end;

		at += strspn(at, ",");

		unsigned long id = strtoul(at, &end, 10);

		for (slurmdb_tres_rec_t **tres = accounting->tres;
		     *tres && *end == '='; tres++) {
			const char *name = (*tres)->name ? (*tres)->name : "";

			if ((*tres)->id == id)
				text_append(&text, "%s%s%s%s%.*s",
					    *text ? "," : "", (*tres)->type,
					    *name ? "/" : "", name,
					    (int) strcspn(end, ","), end);
		}
	}
	return text;
}

int64_t accounting_gpus(const accounting_t *accounting, const char *by_id)
{
	char *tres = accounting_tres_text(accounting, by_id);
	int64_t gpus = gpus_in_tres(tres, NULL);

	free(tres);
	return gpus;
}

int64_t accounting_billing(const accounting_t *accounting,
			   const slurmdb_job_rec_t *run)
{
	static const char key[] = "billing=";
	char *tres = accounting_tres_text(accounting, run->tres_alloc_str);
	int64_t billing = 0;

	for (const char *at = tres; at; at = text_list_next(at))
		if (!strncmp(at, key, strlen(key)))
			billing = strtoll(at + strlen(key), NULL, 10);
	free(tres);
	return billing > 0 && billing <= UINT32_MAX ? billing : 0;
}

sclass_span_t accounting_run(const slurmdb_job_rec_t *run)
{
	return (sclass_span_t){ run->start, run->end, run->suspended };
}

bool accounting_was_preempted(const slurmdb_job_rec_t *run)
{
	return (run->state & JOB_STATE_BASE) == JOB_PREEMPTED;
}

const slurmdb_user_rec_t *accounting_user(accounting_t *accounting,
					  uint32_t uid)
{
	static const slurmdb_user_rec_t unknown;
	slurmdb_assoc_cond_t named = {
		.user_list = list_of(accounting, user_name(uid)),
	};
	slurmdb_user_cond_t which = { .assoc_cond = &named, .with_coords = 1 };

	api_enter();

	slurmdb_user_rec_t **users = take_answer(
		accounting, slurmdb_users_get(accounting->connection, &which));

	return *users ? *users : &unknown;
}

bool accounting_oversees(const slurmdb_user_rec_t *user, const char *account)
{
	void **accounts = api_list_items(user->coord_accts);
	bool oversees = user->admin_level >= SLURMDB_ADMIN_OPERATOR;

	for (void **at = accounts; account && *at; at++)
		oversees |=
			!strcmp(((slurmdb_coord_rec_t *) *at)->name, account);
	free((void *) accounts);
	return oversees;
}

slurmdb_assoc_rec_t **accounting_associations(accounting_t *accounting)
{
	slurmdb_assoc_cond_t which = {
		.cluster_list = list_of(accounting, accounting->cluster),
	};

	api_enter();
	return take_answer(accounting, slurmdb_associations_get(
					       accounting->connection, &which));
}

static slurmdb_job_rec_t **ask_for_jobs(accounting_t *accounting,
					slurmdb_job_cond_t which)
{
	which.cluster_list = list_of(accounting, accounting->cluster);
	which.db_flags = SLURMDB_JOB_FLAG_NOTSET;
	which.flags |= JOBCOND_FLAG_NO_STEP;

	api_enter();
	return take_answer(accounting,
			   slurmdb_jobs_get(accounting->connection, &which));
}

/*
 * Up to 24.05, a run that is requeued before it has a row, so in its first
 * seconds or while slurmdbd is down, can get one without a start.
 */
static void restore_start(slurmdb_job_rec_t *run, time_t earliest)
{
	time_t start;

	if (!accounting_was_preempted(run) || run->start < run->end)
		return;
	start = sclass_facts_read(run->admin_comment).started_at;
	if (start < run->submit || start > run->end)
		return;
	run->start = start > earliest ? start : earliest;
	run->elapsed = run->end - run->start;
}

static slurmdb_job_rec_t **ask_for_runs(accounting_t *accounting,
					slurmdb_job_cond_t which, time_t start,
					time_t end, const user_set_t *users)
{
	which.flags |= JOBCOND_FLAG_DUP;
	which.usage_start = start > 0 ? start : 1; /* 0 means today */
	which.usage_end = end;
	for (int i = 0; i < users->count; i++) {
		char *uid = keep(accounting, text_format("%u", users->uids[i]));

		if (i)
			slurm_list_append(which.userid_list, uid);
		else
			which.userid_list = list_of(accounting, uid);
	}

	slurmdb_job_rec_t **runs = ask_for_jobs(accounting, which);

	for (slurmdb_job_rec_t **run = runs; *run; run++)
		restore_start(*run,
			      which.flags & JOBCOND_FLAG_NO_TRUNC ? 0 : start);
	return runs;
}

slurmdb_job_rec_t **accounting_runs(accounting_t *accounting, time_t start,
				    time_t end, const user_set_t *users)
{
	return ask_for_runs(accounting, (slurmdb_job_cond_t){ 0 }, start, end,
			    users);
}

const char *accounting_job_name(accounting_t *accounting,
				const slurmdb_job_rec_t *run)
{
	if (run->array_job_id && run->array_task_id != NO_VAL)
		return keep(accounting, text_format("%u_%u", run->array_job_id,
						    run->array_task_id));
	return keep(accounting,
		    text_format("%u", run->het_job_id ? run->het_job_id :
							run->jobid));
}

slurmdb_job_rec_t **accounting_preempted_runs_in(accounting_t *accounting,
						 time_t start, time_t end,
						 const user_set_t *users)
{
	char *state = keep(accounting, text_format("%d", JOB_PREEMPTED));
	slurmdb_job_cond_t which = {
		.flags = JOBCOND_FLAG_NO_TRUNC,
		.state_list = list_of(accounting, state),
	};

	return ask_for_runs(accounting, which, start, end, users);
}

slurmdb_job_rec_t **accounting_preempted_runs(accounting_t *accounting,
					      time_t start)
{
	return accounting_preempted_runs_in(accounting, start, time(NULL) + 1,
					    &(user_set_t){ 0 });
}

static slurmdb_job_rec_t **ask_by_id(accounting_t *accounting,
				     const uint32_t *job_ids, int count,
				     uint32_t flags)
{
	slurm_selected_step_t *jobs = must_allocate(count, sizeof(*jobs));
	slurmdb_job_cond_t which = {
		.flags = flags | JOBCOND_FLAG_NO_TRUNC |
			 JOBCOND_FLAG_NO_DEFAULT_USAGE,
		.step_list = list_of(accounting, jobs),
	};

	slurm_list_append(accounting->arrays, jobs);
	for (int i = 0; i < count; i++) {
		jobs[i] = (slurm_selected_step_t){
			.array_task_id = NO_VAL,
			.het_job_offset = NO_VAL,
			.step_id = { .job_id = job_ids[i],
				     .step_id = NO_VAL,
				     .step_het_comp = NO_VAL },
		};
		if (i)
			slurm_list_append(which.step_list, &jobs[i]);
	}
	return ask_for_jobs(accounting, which);
}

slurmdb_job_rec_t **accounting_runs_of_jobs(accounting_t *accounting,
					    const uint32_t *job_ids, int count)
{
	return ask_by_id(accounting, job_ids, count, JOBCOND_FLAG_DUP);
}

slurmdb_job_rec_t **accounting_job(accounting_t *accounting, uint32_t job_id)
{
	return ask_by_id(accounting, &job_id, 1, 0);
}
