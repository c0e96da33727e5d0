/* The site's own submit plugins: what they see of a class, and set (S7). */
#include <stdio.h>
#include <string.h>

#include "plugin/controller/records/queues.h"
#include "plugin/controller/submit/origin.h"
#include "plugin/controller/submit/site.h"
#include "sclass/submit_order.h"

/* A longer one stands for no class, and may be cut. */
typedef struct {
	bool is_set;
	char text[SCLASS_MAX_NAME + 2];
} qos_name_t;

/* Nothing is allocated: after a plugin's refusal, nobody comes to free it. */
static _Thread_local struct {
	qos_name_t given, shown;
	bool has_unshown_wish; /* a workload or a parent, to no effect so far */
} before;

/* Of a heterogeneous job's first component, where nothing was shown. */
static _Thread_local qos_name_t leader_default;

static qos_name_t name_of(const char *qos)
{
	qos_name_t name = { .is_set = qos != NULL };

	(void) snprintf(name.text, sizeof(name.text), "%s", qos ? qos : "");
	return name;
}

static bool is_named(const qos_name_t *name, const char *qos)
{
	if (!qos)
		return !name->is_set;
	return name->is_set &&
	       !strncmp(name->text, qos, sizeof(name->text) - 1);
}

static void set_qos(job_desc_msg_t *desc, const char *qos)
{
	xfree(desc->qos);
	desc->qos = xstrdup(qos);
}

void site_show(job_desc_msg_t *desc, const sclass_request_t *request,
	       const sclass_target_t *target)
{
	const char *asked = sclass_request_asked_qos(request, target);

	before.given = name_of(desc->qos);
	before.has_unshown_wish =
		!asked &&
		(request->inherited || !sclass_request_is_silent(request));
	if (asked)
		set_qos(desc, asked);
	before.shown = name_of(desc->qos);
}

static site_qos_t compare_with_shown(job_desc_msg_t *desc)
{
	if (!is_named(&before.shown, desc->qos))
		return before.shown.is_set ? SITE_QOS_REPLACED :
					     SITE_QOS_DEFAULT;
	if (!is_named(&before.given, desc->qos))
		set_qos(desc, before.given.is_set ? before.given.text : NULL);
	return SITE_QOS_UNCHANGED;
}

/* A later component comes without the script that may have given its QOS. */
static bool looks_like_default(const job_desc_msg_t *desc,
			       bool is_later_component)
{
	bool is_default = desc->qos && submit_user_gave_no_qos(desc);

	if (!is_later_component) {
		leader_default = name_of(is_default ? desc->qos : NULL);
		return is_default;
	}
	return is_default && (is_named(&leader_default, desc->qos) ||
			      !sclass_config_class(queues_config(), desc->qos));
}

site_qos_t site_take_back(job_desc_msg_t *desc, bool is_later_component)
{
	sclass_submit_order_t order =
		sclass_submit_order(slurm_conf.job_submit_plugins);

	if (order.shows_class)
		return compare_with_shown(desc);
	before.has_unshown_wish = false;
	if (order.unaware && looks_like_default(desc, is_later_component))
		return SITE_QOS_DEFAULT;
	return SITE_QOS_UNCHANGED;
}

sclass_request_t site_amend(sclass_request_t request, site_qos_t qos,
			    const sclass_target_t *target)
{
	if (qos == SITE_QOS_REPLACED)
		return (sclass_request_t){ .qos = request.qos };
	if (qos == SITE_QOS_DEFAULT) {
		request.site_default = request.qos;
		request.qos = NULL;
		request.origins[SCLASS_IN_QOS] = SCLASS_FROM_ELSEWHERE;
	}
	/* Sent to another queue, it would have a class that no plugin saw. */
	if (before.has_unshown_wish && !sclass_request_names_class(&request) &&
	    sclass_request_asked_qos(&request, target))
		return (sclass_request_t){ .site_default =
						   request.site_default };
	return request;
}
