/* Checking an update of a job (S6). */
#include <stdlib.h>
#include <string.h>

#include "plugin/controller/compat/submit.h"
#include "plugin/controller/records/queues.h"
#include "plugin/controller/submit/submit.h"
#include "plugin/controller/submit/quota.h"
#include "plugin/controller/submit/text.h"

/*
 * Slurm applies one message to each task of an array in turn. A QOS that we put
 * there for one task must not pass for the user's wish with the next, so it
 * carries this after its NUL.
 */
static const char our_mark[] = "sclass";

typedef struct {
	job_desc_msg_t *desc;
	job_record_t *job;
	sclass_request_t said; /* by the update itself */
	target_t home, target; /* before and after */
	sclass_class_t class; /* before */
	const char *qos; /* before */
	char *qos_list; /* before, if it has several */
	char *default_qos; /* if it gets that of its association */
	bool moves;
	sclass_error_t err;
} update_t;

static void put_our_qos(job_desc_msg_t *desc, const char *qos)
{
	size_t size = strlen(qos) + 1;

	desc->qos = xmalloc(size + sizeof(our_mark));
	memcpy(mempcpy(desc->qos, qos, size), our_mark, sizeof(our_mark));
}

static void drop_our_qos(job_desc_msg_t *desc)
{
	size_t size = desc->qos ? strlen(desc->qos) + 1 : 0;

	if (size && xsize(desc->qos) == size + sizeof(our_mark) &&
	    !memcmp(desc->qos + size, our_mark, sizeof(our_mark)))
		xfree(desc->qos);
}

static void set_qos(update_t *update, const char *qos)
{
	job_desc_msg_t *desc = update->desc;

	compat_prepare_single_qos(update->job, qos);
	if (!desc->qos) {
		if (update->qos_list || xstrcasecmp(qos, update->qos))
			put_our_qos(desc, qos);
	} else if (!*desc->qos) {
		xfree(desc->qos);
		put_our_qos(desc, qos);
	} else {
		xfree(desc->qos);
		desc->qos = xstrdup(qos);
	}
}

static int refuse_change(update_t *update, const char *why)
{
	sclass_fail(&update->err, "%s: it has class %s in %s", why,
		    sclass_class_name(update->class),
		    update->home.parts[0]->name);
	return sclass_fail_allowing(&update->err, &update->target.policy);
}

static int decide(update_t *update, sclass_decision_t *decision)
{
	const job_record_t *job = update->job;
	sclass_request_t stored =
		submit_options(job->spank_job_env, job->spank_job_env_size);
	sclass_target_t home = update->home.policy;
	sclass_request_t merged;

	stored.comment = job->comment;
	stored.qos = update->qos;
	if (update->qos_list && IS_JOB_PENDING(job))
		stored.qos = sclass_request_pick_qos(update->qos_list,
						     &update->target.policy);
	stored.inherited = NULL;
	merged = sclass_request_merge(&stored, &home, &update->said);
	if (sclass_request_decide(&merged, &update->target.policy, decision,
				  &update->err))
		return -1;
	/* A class that nobody chose does not follow a job out of the queues. */
	if (!decision->class && update->class && !merged.qos)
		decision->qos = update->default_qos =
			target_default_qos(&update->target);
	return 0;
}

static int check_running(update_t *update)
{
	sclass_decision_t decision = { .class = update->class };

	if (!update->moves && !sclass_request_names_class(&update->said))
		return SLURM_SUCCESS;
	/* It may name its class even if the user has lost that since. */
	update->target.policy.access = NULL;
	if (!update->moves && decide(update, &decision))
		return ESLURM_INVALID_QOS;
	if (!update->moves && decision.class == update->class)
		return SLURM_SUCCESS;
	refuse_change(update, "a running job's class and queue never change");
	return ESLURM_JOB_NOT_PENDING;
}

typedef struct {
	update_t *update;
	sclass_class_t class;
	sclass_need_t need;
} tally_t;

static int tally_component(void *item, void *arg)
{
	tally_t *tally = arg;
	update_t *update = tally->update;
	const job_record_t *job = item;
	bool is_updated = job == update->job ||
			  compat_updates_all_components(update->desc, job);
	sclass_size_t size = submit_size(is_updated ? update->desc : NULL, job);

	return submit_check_quota(&update->target, &size, tally->class,
				  &tally->need, &update->err);
}

static int check_quota(update_t *update, sclass_class_t class)
{
	job_record_t *job = update->job;
	job_record_t *leader =
		job->het_job_id ? find_job_record(job->het_job_id) : NULL;
	tally_t tally = { update, class, { 0 } };

	if (!leader || !leader->het_job_list)
		return tally_component(job, &tally);
	return list_for_each(leader->het_job_list, tally_component, &tally) < 0;
}

static int check_het(update_t *update, sclass_class_t class)
{
	if (!update->job->het_job_id || (!class && !update->class))
		return 0;
	if (update->moves && class && update->target.policy.partition_count > 1)
		return refuse_change(update,
				     "a heterogeneous job has one queue");
	if ((update->moves || class != update->class) &&
	    !compat_updates_all_components(update->desc, update->job))
		return refuse_change(
			update,
			"a heterogeneous job changes class and queue only as a whole");
	return 0;
}

static int check_pending(update_t *update, char **message)
{
	sclass_decision_t decision = { .class = update->class };

	if ((update->moves || !sclass_request_is_silent(&update->said)) &&
	    (decide(update, &decision) || check_het(update, decision.class)))
		return ESLURM_INVALID_QOS;
	if (decision.class && (update->moves || submit_resizes(update->desc)) &&
	    check_quota(update, decision.class))
		return ESLURM_ACCOUNTING_POLICY;
	submit_tell(message, decision.warning.text);
	if (decision.qos)
		set_qos(update, decision.qos);
	return SLURM_SUCCESS;
}

/* False if Slurm will refuse the update whatever we say. */
static bool locate(update_t *update, uid_t uid)
{
	job_desc_msg_t *desc = update->desc;
	job_record_t *job = update->job;
	bool names_another =
		desc->partition && xstrcmp(desc->partition, job->partition);
	bool found = target_of_job(&update->home, job);

	found &= names_another ? target_of_request(&update->target,
						   desc->partition, NULL) :
				 target_of_job(&update->target, job);
	if (!found)
		return false;
	update->moves = !target_equals(&update->home, &update->target);
	update->class = class_in(job, update->home.parts[0]);
	update->home.user = update->target.user = job->user_id;
	update->home.account = job->account;
	update->target.account = desc->account ? desc->account : job->account;
	/* Slurm lets an operator give any QOS, and so it may be any class. */
	update->target.may_use_any_qos =
		sclass_request_names_class(&update->said) &&
		validate_operator(uid);
	return true;
}

static int check(update_t *update, char **message)
{
	if (IS_JOB_PENDING(update->job))
		return check_pending(update, message);
	if (!target_is_managed(&update->home) && update->moves)
		return SLURM_SUCCESS;
	return check_running(update);
}

static int examine(job_desc_msg_t *desc, job_record_t *job, uid_t uid,
		   char **message, sclass_error_t *err)
{
	update_t update = { .desc = desc, .job = job };
	char *qos;
	int rc = SLURM_SUCCESS;

	drop_our_qos(desc);
	update.said = (sclass_request_t){ .comment = desc->comment,
					  .qos = desc->qos };
	update.qos = qos = compat_qos_name(job);
	update.qos_list = compat_qos_list(job);
	if (locate(&update, uid) && (rc = check(&update, message)))
		*err = update.err;
	target_release(&update.home);
	target_release(&update.target);
	xfree(update.default_qos);
	xfree(update.qos_list);
	xfree(qos);
	return rc;
}

static bool has_too_long_partition(const job_desc_msg_t *desc)
{
	return desc->partition && strlen(desc->partition) > SUBMIT_MAX_TEXT;
}

void submit_show_update(job_desc_msg_t *desc, job_record_t *job, uid_t uid)
{
	sclass_error_t err;

	/* "QOS=" asks for the default, and has to reach the check as it is. */
	if (!has_too_long_partition(desc) && (!desc->qos || *desc->qos))
		(void) examine(desc, job, uid, NULL, &err);
}

int submit_check_update(job_desc_msg_t *desc, job_record_t *job, uid_t uid,
			char **message)
{
	sclass_error_t err;
	int rc;

	if (has_too_long_partition(desc))
		return ESLURM_PATHNAME_TOO_LONG;
	if (!(rc = examine(desc, job, uid, message, &err)))
		return submit_guard_facts(desc, job->admin_comment);
	info("sclass: refused an update of JobId=%u: %s", job->job_id,
	     err.text);
	submit_tell(message, err.text);
	return rc;
}
