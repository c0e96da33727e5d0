/* Jobs' saves (V6). The controller never touches a path: it passes it on. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/clock.h"
#include "plugin/controller/events/saves.h"
#include "plugin/controller/records/jobs.h"
#include "plugin/controller/records/run.h"
#include "plugin/controller/scheduler.h"
#include "plugin/controller/submit/text.h"
#include "plugin/controller/victim/victim.h"

/* Slurm writes all jobs or none. Saves cause no more than this many a second.
 */
#define JOBS_STORED_PER_SECOND 250

static bool must_store;

static const char *option_in(char *const *spank_env, uint32_t count)
{
	return submit_variable(spank_env, count, SCLASS_SAVES_VARIABLE);
}

int saves_check_new(const job_desc_msg_t *desc, char **message)
{
	sclass_error_t err;

	if (!sclass_saves_check(
		    option_in(desc->spank_job_env, desc->spank_job_env_size),
		    desc->comment, &err))
		return SLURM_SUCCESS;
	submit_tell(message, err.text);
	return EINVAL;
}

static bool names_path(const job_record_t *job, sclass_value_t *path)
{
	return sclass_saves_path(
		       option_in(job->spank_job_env, job->spank_job_env_size),
		       job->comment, path) &&
	       path->length;
}

/* The first component runs the script, so it stands in for the others. */
static const job_record_t *find_path(job_record_t *job, sclass_value_t *path)
{
	if (job != job_leader(job))
		return names_path(job, path) ? job : NULL;
	FOR_EACH_COMPONENT (component, job)
		if (names_path(component, path))
			return component;
	return NULL;
}

/* Its steps may run in other folders, so a relative path is made absolute. */
static char *make_variable(const char *name, const job_record_t *job,
			   sclass_value_t path)
{
	const char *folder = job->details ? job->details->work_dir : NULL;
	char *variable = NULL, *end = NULL;

	xstrfmtcatat(variable, &end, "%s", name);
	if (folder && *path.start != '/' && *path.start != '~') {
		for (; *folder; folder++)
			xstrfmtcatat(variable, &end, "%c%s", *folder,
				     *folder == '%' ? "%" : "");
		xstrfmtcatat(variable, &end, "/");
	}
	xstrfmtcatat(variable, &end, "%.*s", (int) path.length, path.start);
	return variable;
}

static void drop_variable(job_details_t *details, const char *name)
{
	for (uint32_t i = 0; i < details->env_cnt; i++) {
		if (xstrncmp(details->env_sup[i], name, strlen(name)))
			continue;
		xfree(details->env_sup[i]);
		details->env_sup[i] = details->env_sup[--details->env_cnt];
		details->env_sup[details->env_cnt] = NULL;
	}
}

/* Slurm adds `env_sup` to what a batch script, srun and salloc get. */
static bool pass_path_on(job_record_t *job)
{
	char name[sizeof(SCLASS_WATCH_VARIABLE) + 16];
	job_details_t *details = job->details;
	sclass_value_t path;
	const job_record_t *named = find_path(job, &path);

	(void) snprintf(name, sizeof(name),
			SCLASS_WATCH_VARIABLE "%u=", job->job_id);
	drop_variable(details, name);
	if (!named)
		return false;
	xrecalloc(details->env_sup, details->env_cnt + 2, sizeof(char *));
	details->env_sup[details->env_cnt++] = make_variable(name, named, path);
	return true;
}

void saves_note_start(job_record_t *job)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);

	if (!job->details || !IS_JOB_RUNNING(job))
		return;
	facts.save.is_reported |= pass_path_on(job);
	/* Slurm also goes through the running jobs as it loads its state. */
	if (!sclass_saved_at(&facts.save, job_run(job)))
		facts.save.at = facts.save.suspended = 0;
	if (facts.save.is_reported)
		job_set_facts(job, &facts);
}

static bool note_component(job_record_t *job, time_t at)
{
	sclass_facts_t facts = sclass_facts_read(job->admin_comment);
	bool has_left = job->preempt_time && IS_JOB_COMPLETING(job);
	int64_t lost = has_left ? job_unsaved_work(job) : 0;

	if (!(has_left ? lost : job_is_active(job)) ||
	    !sclass_save_note(&facts.save, job_run(job), at, job->preempt_time))
		return false;
	job_put_facts(job, &facts);
	if (has_left)
		victim_note_late_save(job, lost);
	return true;
}

static sclass_save_t last_save(job_record_t *leader)
{
	const job_record_t *job = job_first_active(leader);

	return sclass_facts_read((job ? job : leader)->admin_comment).save;
}

int64_t saves_note(job_record_t *leader, time_t at)
{
	static sclass_reporters_t reporters;
	sclass_sched_t *sched = scheduler_get();
	int64_t before = last_save(leader).at;
	bool is_news = false;

	ASSERT_LOCK(JOB_LOCK, WRITE_LOCK);
	FOR_EACH_COMPONENT (job, leader)
		is_news |= note_component(job, at);
	if (!is_news)
		return 0;
	must_store = true;
	/* The next cycle is at most a second away. */
	if (sched)
		sclass_sched_job_saved(sched, clock_now(), leader->job_id, at);
	return sclass_reporters_count(&reporters, time(NULL), at, before);
}

void saves_store(void)
{
	static time_t stored_at;
	time_t now = time(NULL);

	if (!must_store ||
	    llabs(now - stored_at) <
		    list_count(job_list) / JOBS_STORED_PER_SECOND)
		return;
	must_store = false;
	stored_at = last_job_update = now;
	schedule_job_save();
}
