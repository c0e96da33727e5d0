/* A victim that submits its own script again must not be requeued too (P4). */
#include <pthread.h>
#include <stdlib.h>

#include "plugin/controller/victim/successor.h"
#include "sclass/facts.h"
#include "src/common/env.h"

/* How many ids other jobs may take while a successor is being submitted. */
#define ID_WINDOW 1000

/*
 * job_submit may not write to a job, and does not learn whether Slurm accepts
 * the new one. So it notes where to look for it.
 */
typedef struct attempt {
	uint32_t victim_id;
	uint32_t first_id;
	struct attempt *next;
} attempt_t;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static attempt_t *attempts;

/* The link to the victim's attempt, or the last link. Needs the mutex. */
static attempt_t **find_attempt(const job_record_t *victim)
{
	attempt_t **link = &attempts;

	while (*link && (*link)->victim_id != victim->job_id)
		link = &(*link)->next;
	return link;
}

static void note_attempt(const job_record_t *victim, uint32_t first_id)
{
	attempt_t **link;

	pthread_mutex_lock(&mutex);
	if (!*(link = find_attempt(victim)))
		*link = xmalloc(sizeof(**link));
	(*link)->victim_id = victim->job_id;
	(*link)->first_id = first_id;
	pthread_mutex_unlock(&mutex);
}

void successor_forget(const job_record_t *victim)
{
	attempt_t **link, *attempt;

	pthread_mutex_lock(&mutex);
	link = find_attempt(victim);
	if ((attempt = *link))
		*link = attempt->next;
	pthread_mutex_unlock(&mutex);
	xfree(attempt);
}

/* A job that Slurm refuses can leave a record, which has ended unstarted. */
static bool was_accepted(const job_record_t *job)
{
	return !IS_JOB_FINISHED(job) || job->batch_host;
}

bool successor_exists(const job_record_t *victim)
{
	const attempt_t *attempt;
	uint32_t first_id;

	pthread_mutex_lock(&mutex);
	attempt = *find_attempt(victim);
	first_id = attempt ? attempt->first_id : 0;
	pthread_mutex_unlock(&mutex);
	for (uint32_t i = 0; first_id && i < ID_WINDOW; i++) {
		const job_record_t *job = find_job_record(first_id + i);

		if (job && was_accepted(job) &&
		    sclass_facts_read(job->admin_comment).continues ==
			    victim->job_id)
			return true;
	}
	return false;
}

/* The job from within which sbatch was called, if it is the same user's. */
static const job_record_t *find_submitter(const job_desc_msg_t *desc)
{
	const char *id = getenvp(desc->environment, "SLURM_JOB_ID");
	const job_record_t *job =
		id ? find_job_record(strtoul(id, NULL, 10)) : NULL;

	return job && job->user_id == desc->user_id ? job : NULL;
}

/* Under a name of its own, the same script is taken to have another task. */
static bool is_copy(const job_desc_msg_t *desc, const job_record_t *job)
{
	const job_details_t *details = job->details;
	const char *file;

	if (!desc->script || !desc->argc || !desc->argv[0] ||
	    !job->batch_flag || !details)
		return false;
	file = xbasename(desc->argv[0]);
	if (xstrcmp(desc->name, job->name) && xstrcmp(desc->name, file))
		return false;
	/* "$0" is slurmd's copy of the script. */
	return !xstrcmp(file, "slurm_script") ||
	       (details->argc && !xstrcmp(desc->argv[0], details->argv[0]));
}

/* The victim will end PREEMPTED, which afterok would never accept. */
static bool adapt_dependency(job_desc_msg_t *desc, const job_record_t *victim)
{
	char *on_victim = xstrdup_printf("afterok:%u", victim->job_id);

	if (!xstrcasecmp(desc->dependency, on_victim)) {
		xfree(desc->dependency);
		xstrfmtcat(desc->dependency, "afterany:%u", victim->job_id);
	}
	xfree(on_victim);
	return !xstrcasestr(desc->dependency, "afterok");
}

static void mark(job_desc_msg_t *desc, const job_record_t *victim)
{
	char *comment = sclass_facts_write(
		desc->admin_comment,
		&(sclass_facts_t){ .continues = victim->job_id });

	if (!comment)
		return;
	xfree(desc->admin_comment);
	desc->admin_comment = xstrdup(comment);
	free(comment);
}

int successor_check_new(job_desc_msg_t *desc, sclass_error_t *err)
{
	const job_record_t *victim = find_submitter(desc);

	if (!victim || !victim->preempt_time || !is_copy(desc, victim))
		return SLURM_SUCCESS;
	if (IS_JOB_PENDING(victim)) {
		sclass_fail(
			err,
			"job %u was preempted and is requeued already, so its script would run twice; a script that submits itself needs --no-requeue",
			victim->job_id);
		return ESLURM_DUPLICATE_JOB_ID;
	}
	if (!adapt_dependency(desc, victim))
		return SLURM_SUCCESS;
	mark(desc, victim);
	if (IS_JOB_RUNNING(victim) && !successor_exists(victim))
		note_attempt(victim, get_next_job_id(true));
	return SLURM_SUCCESS;
}
