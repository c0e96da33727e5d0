/* The class and QOS that a job gets from what it asks for (S1-S6, Q2, Q3). */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "plugin/policy/wish.h"

static sclass_queue_t queue_at(const sclass_target_t *target, int index)
{
	return sclass_queue_from_allow_qos(target->config,
					   target->partitions[index].allow_qos);
}

static void append(sclass_error_t *err, const char *first, const char *second)
{
	size_t used = strlen(err->text);

	(void) snprintf(err->text + used, sizeof(err->text) - used, "%s%s",
			first, second);
}

static void append_classes(sclass_error_t *err, const char *lead,
			   const sclass_queue_t *queue)
{
	if (!queue->classes)
		append(err, lead, "no class");
	for (int rank = SCLASS_HIGH; rank > SCLASS_NO_CLASS; rank--) {
		if (!sclass_queue_lists(queue, rank))
			continue;
		append(err, lead, sclass_class_name(rank));
		lead = ", ";
	}
}

int sclass_fail_allowing(sclass_error_t *err, const sclass_target_t *target)
{
	for (int i = 0; i < target->partition_count; i++) {
		sclass_queue_t queue = queue_at(target, i);

		append(err, queue.classes ? "; queue " : "; partition ",
		       sclass_excerpt(target->partitions[i].name).text);
		append_classes(err, " allows ", &queue);
	}
	return -1;
}

/* For a refusal that does not depend on the class, but still names it. */
static int fail_for_class(sclass_error_t *err, const sclass_request_t *request)
{
	if (!sclass_request_names_class(request))
		return sclass_fail_in(err, "no default class");
	return sclass_fail_in(err, "class '%s' is refused",
			      sclass_wish_as_typed(request).text);
}

/* The partitions as one queue, with the classes that all of them list. */
static int join_queues(const sclass_target_t *target, sclass_queue_t *joint,
		       sclass_error_t *err)
{
	*joint = queue_at(target, 0);
	for (int i = 0; i < target->partition_count; i++) {
		sclass_queue_t queue = i ? queue_at(target, i) : *joint;

		if (queue.kind == SCLASS_KIND_MIXED)
			return sclass_fail(
				err,
				"the AllowQos of %s mixes kinds of class, and it takes no job until an administrator mends that",
				sclass_excerpt(target->partitions[i].name)
					.text);
		if (queue.kind != joint->kind)
			return sclass_fail(
				err,
				"the queues are of different kinds, %s and %s",
				sclass_kind_name(joint->kind),
				sclass_kind_name(queue.kind));
		joint->classes &= queue.classes;
	}
	if (joint->kind != SCLASS_KIND_UNMANAGED && !joint->classes)
		return sclass_fail(err, "the queues have no class in common");
	*joint = sclass_queue_from_classes(joint->classes);
	return 0;
}

static bool all_allow(const sclass_target_t *target, const char *qos)
{
	for (int i = 0; i < target->partition_count; i++) {
		if (!sclass_allow_qos_has(target->partitions[i].allow_qos, qos))
			return false;
	}
	return true;
}

/* The first QOS of the class that will do; no other than `only`, if given. */
static int choose_qos(const sclass_target_t *target, sclass_class_t class,
		      const char *only, sclass_decision_t *decision,
		      sclass_error_t *err)
{
	const char *name = sclass_class_name(class), *qos, *listed = NULL;
	bool denied = false;

	for (int i = 0; (qos = sclass_config_qos(target->config, class, i));
	     i++) {
		sclass_access_t access = SCLASS_QOS_USABLE;

		if ((only && strcasecmp(only, qos) != 0) ||
		    !all_allow(target, qos))
			continue;
		if (target->access)
			access = target->access(target->arg, qos);
		if (access == SCLASS_QOS_USABLE) {
			decision->class = class;
			decision->qos = qos;
			return 0;
		}
		denied |= access == SCLASS_QOS_DENIED;
		listed = listed ? listed : qos;
	}
	if (denied)
		return sclass_fail(err, "your account may not use class %s%s%s",
				   name, only ? " as QOS " : "",
				   only ? only : "");
	if (listed)
		return sclass_fail(
			err,
			"class %s needs the QOS %s, which an administrator has yet to create",
			name, listed);
	return sclass_fail(err, "class %s is not allowed here%s%s", name,
			   only ? " as QOS " : "", only ? only : "");
}

static int choose_given(const sclass_target_t *target,
			const sclass_wish_t *wish, sclass_decision_t *decision,
			sclass_error_t *err)
{
	if (wish->qos) {
		if (!choose_qos(target, wish->class, wish->qos, decision, err))
			return 0;
		/* --qos=CLASS asks for the class, by whichever of its QOS. */
		if (sclass_class_from_name(wish->qos) != wish->class)
			return -1;
	}
	return choose_qos(target, wish->class, NULL, decision, err);
}

/* `name` is a QOS or a class, or NULL. */
static int choose_like(const sclass_target_t *target, const char *name,
		       sclass_decision_t *decision, sclass_error_t *err)
{
	sclass_class_t class = sclass_wish_class_of(target->config, name);

	if (!class || (choose_qos(target, class, name, decision, err) &&
		       choose_qos(target, class, NULL, decision, err)))
		return -1;
	return 0;
}

/* S3: the site's default, else the association's, else the queue's. */
static int choose_default(const sclass_request_t *request,
			  const sclass_target_t *target,
			  const sclass_queue_t *queue,
			  sclass_decision_t *decision, sclass_error_t *err)
{
	const char *name = request->site_default;

	decision->is_default = true;
	if (sclass_queue_lists(queue,
			       sclass_wish_class_of(target->config, name)))
		return choose_like(target, name, decision, err);
	name = target->default_qos ? target->default_qos(target->arg) : NULL;
	if (sclass_config_class(target->config, name) &&
	    !choose_like(target, name, decision, err))
		return 0;
	return choose_qos(target, queue->default_class, NULL, decision, err);
}

static int decide(const sclass_request_t *request,
		  const sclass_target_t *target, sclass_decision_t *decision,
		  sclass_error_t *err)
{
	sclass_request_t without_qos = *request;
	sclass_queue_t queue;
	sclass_wish_t wish;

	if (join_queues(target, &queue, err))
		return fail_for_class(err, request);
	if (queue.kind == SCLASS_KIND_UNMANAGED) {
		without_qos.qos = NULL;
		if (!sclass_request_names_class(&without_qos))
			return 0;
		sclass_fail(err, "priority classes do not apply here");
		return fail_for_class(err, request);
	}
	if (sclass_wish_read(request, target->config, &wish, &decision->warning,
			     err))
		return -1;
	if (wish.class)
		return choose_given(target, &wish, decision, err);
	if (wish.is_jupyter &&
	    !choose_qos(target, SCLASS_HIGH, NULL, decision, err))
		return 0;
	if (!choose_like(target, request->inherited, decision, err) ||
	    !choose_default(request, target, &queue, decision, err))
		return 0;
	return sclass_fail_in(err, "no class is given, and the default fails");
}

int sclass_request_decide(const sclass_request_t *request,
			  const sclass_target_t *target,
			  sclass_decision_t *decision, sclass_error_t *err)
{
	decision->class = SCLASS_NO_CLASS;
	decision->qos = NULL;
	decision->is_default = false;
	decision->warning.text[0] = '\0';
	if (decide(request, target, decision, err))
		return sclass_fail_allowing(err, target);
	return 0;
}

const char *sclass_request_asked_qos(const sclass_request_t *request,
				     const sclass_target_t *target)
{
	sclass_decision_t decision;
	sclass_error_t err;
	sclass_wish_t wish;

	if (target->partition_count &&
	    !sclass_request_decide(request, target, &decision, &err))
		return decision.is_default ? NULL : decision.qos;
	if (sclass_wish_read(request, target->config, &wish, &decision.warning,
			     &err) ||
	    !wish.class || wish.qos)
		return NULL;
	return sclass_config_qos(target->config, wish.class, 0);
}

const char *sclass_request_pick_qos(const char *list,
				    const sclass_target_t *target)
{
	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		sclass_decision_t decision;
		sclass_error_t err;
		const char *qos;

		for (int i = 0;
		     (qos = sclass_config_qos(target->config, class, i)); i++) {
			if (sclass_allow_qos_has(list, qos) &&
			    !choose_qos(target, class, qos, &decision, &err))
				return qos;
		}
	}
	return NULL;
}

sclass_request_t sclass_request_merge(const sclass_request_t *stored,
				      const sclass_target_t *home,
				      const sclass_request_t *update)
{
	sclass_queue_t queue = queue_at(home, 0);
	sclass_class_t class = sclass_queue_job_class(
		&queue, sclass_config_class(home->config, stored->qos));
	sclass_request_t asked = *stored, merged = *update;
	sclass_decision_t decision;
	sclass_error_t err;

	if (sclass_request_names_class(update)) {
		/* To scontrol, "QOS=" means the default. */
		merged.qos = update->qos && *update->qos ? update->qos : NULL;
		return merged;
	}
	asked.qos = NULL;
	/* Its comment and options do not explain its class: it was chosen. */
	if (class && (sclass_request_decide(&asked, home, &decision, &err) ||
		      decision.class != class))
		return (sclass_request_t){ .qos = stored->qos };
	merged = asked;
	merged.comment = update->comment ? update->comment : stored->comment;
	if (!sclass_request_is_silent(update))
		merged.workload_option = NULL;
	if (class && sclass_request_names_class(&asked))
		merged.qos = stored->qos;
	else
		merged.inherited = stored->qos;
	return merged;
}
