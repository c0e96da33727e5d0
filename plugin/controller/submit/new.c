/* Checking a new job, and giving it its class (S1-S5, Q2, Q3, A1). */
#include <stdio.h>
#include <string.h>

#include "plugin/controller/compat/submit.h"
#include "plugin/controller/submit/submit.h"
#include "plugin/controller/submit/origin.h"
#include "plugin/controller/submit/quota.h"
#include "plugin/controller/submit/site.h"
#include "plugin/controller/submit/text.h"
#include "plugin/controller/victim/successor.h"
#include "sclass/excerpt.h"

/*
 * Slurm shows us the components of a heterogeneous job one by one, in order and
 * from one thread. This is what the first ones asked for.
 */
static _Thread_local struct {
	sclass_class_t class;
	sclass_excerpt_t queue;
	bool is_in_many_queues;
	bool has_script;
	sclass_need_t need;
} leader;

static bool is_later_component(const job_desc_msg_t *desc)
{
	return desc->het_job_offset && desc->het_job_offset != NO_VAL;
}

static void note_leader(const target_t *target, sclass_class_t class)
{
	leader.class = class;
	leader.queue = sclass_excerpt(target->parts[0]->name);
	leader.is_in_many_queues = target->policy.partition_count > 1;
}

static int check_component(const target_t *target, sclass_class_t class,
			   sclass_error_t *err)
{
	sclass_excerpt_t queue = sclass_excerpt(target->parts[0]->name);
	bool in_many =
		leader.is_in_many_queues || target->policy.partition_count > 1;

	if (class == leader.class &&
	    (!class || (!in_many && !strcmp(queue.text, leader.queue.text))))
		return 0;
	sclass_fail(
		err,
		"a heterogeneous job has one class and one queue, but this has %s in %s and %s in %s%s",
		sclass_class_name(leader.class), leader.queue.text,
		sclass_class_name(class), queue.text,
		in_many ? ", in a list of queues" : "");
	return sclass_fail_allowing(err, &target->policy);
}

/* Slurm's own words for this are "Pathname ... too long". */
static int check_comment(const job_desc_msg_t *desc, const target_t *target,
			 sclass_class_t class, sclass_error_t *err)
{
	size_t length = desc->comment ? strlen(desc->comment) : 0;

	if (length <= SUBMIT_MAX_TEXT)
		return 0;
	sclass_fail(
		err,
		"this %s job has a comment of %zu bytes, and Slurm takes %d",
		sclass_class_name(class), length, SUBMIT_MAX_TEXT);
	return sclass_fail_allowing(err, &target->policy);
}

static sclass_request_t request_of(const job_desc_msg_t *desc)
{
	sclass_request_t request =
		submit_options(desc->spank_job_env, desc->spank_job_env_size);

	request.comment = desc->comment;
	request.qos = desc->qos;
	submit_find_origins(&request, desc,
			    is_later_component(desc) && leader.has_script);
	if (is_later_component(desc))
		request.inherited = sclass_class_name(leader.class);
	return request;
}

static bool find_target(target_t *target, const job_desc_msg_t *desc)
{
	bool found =
		target_of_request(target, desc->partition, desc->reservation);

	target->user = desc->user_id;
	target->account = desc->account;
	return found;
}

void submit_show_new(job_desc_msg_t *desc)
{
	sclass_request_t request;
	target_t target;

	submit_restore_cron_options(desc);
	request = request_of(desc);
	/* A site's plugin may yet replace a partition that does not exist. */
	if (!find_target(&target, desc))
		target.policy.partition_count = 0;
	site_show(desc, &request, &target.policy);
	target_release(&target);
}

static int admit(job_desc_msg_t *desc, const target_t *target, char **message,
		 sclass_error_t *err)
{
	site_qos_t site = site_take_back(desc, is_later_component(desc));
	sclass_request_t request = request_of(desc);
	sclass_size_t size = submit_size(desc, NULL);
	sclass_decision_t decision;

	request = site_amend(request, site, &target->policy);
	if (sclass_request_decide(&request, &target->policy, &decision, err))
		return ESLURM_INVALID_QOS;
	if (!is_later_component(desc))
		note_leader(target, decision.class);
	else if (check_component(target, decision.class, err))
		return ESLURM_INVALID_QOS;
	if (!decision.class)
		return SLURM_SUCCESS;
	if (check_comment(desc, target, decision.class, err))
		return ESLURM_PATHNAME_TOO_LONG;
	if (submit_check_quota(target, &size, decision.class, &leader.need,
			       err))
		return ESLURM_ACCOUNTING_POLICY;
	submit_tell(message, decision.warning.text);
	xfree(desc->qos);
	desc->qos = xstrdup(decision.qos);
	return SLURM_SUCCESS;
}

int submit_check_new(job_desc_msg_t *desc, char **message)
{
	sclass_error_t err;
	target_t target;
	int rc = SLURM_SUCCESS;

	if (desc->partition && strlen(desc->partition) > SUBMIT_MAX_TEXT)
		return ESLURM_PATHNAME_TOO_LONG;
	if (!is_later_component(desc)) {
		memset(&leader, 0, sizeof(leader));
		leader.has_script = desc->script;
	}
	submit_restore_cron_options(desc);
	if (find_target(&target, desc) &&
	    (!is_later_component(desc) || *leader.queue.text) &&
	    (rc = admit(desc, &target, message, &err))) {
		info("sclass: refused a job of uid %u: %s", desc->user_id,
		     err.text);
		submit_tell(message, err.text);
	}
	target_release(&target);
	if (!rc)
		rc = submit_guard_facts(desc, NULL);
	if (!rc && (rc = successor_check_new(desc, &err)))
		submit_tell(message, err.text);
	return rc;
}
