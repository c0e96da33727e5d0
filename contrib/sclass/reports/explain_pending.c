/* The controller's reason why a job is pending, in words, and what to do. */
#include <inttypes.h>
#include <string.h>

#include "contrib/sclass/reports/advice.h"
#include "contrib/sclass/reports/controls.h"
#include "contrib/sclass/reports/quotas.h"

static const char *slurm_detail(const job_t *job)
{
	return job->info->state_desc ? job->info->state_desc :
				       job_slurm_reason(job);
}

/* Slurm's reason stays at these on a job that it has not looked at. */
static void add_slurm_detail(const job_t *job, explanation_t *out)
{
	if (!text_list_has("None,Priority,Resources", job_slurm_reason(job)))
		text_append(&out->situation, " (%s)", slurm_detail(job));
	text_append(&out->situation, ".");
}

/* The best class of its queue, if that is above its own. */
static void advise_class(const explain_context_t *context, const job_t *job,
			 explanation_t *out, const char *or_else)
{
	for (sclass_class_t class = SCLASS_HIGH;
	     job->queue && job->place.class && class > job->place.class;
	     class --) {
		if (!sclass_queue_lists(&job->queue->policy, class))
			continue;
		advise_change(
			context, job, out,
			"If it is urgent, and you may, raise its class:",
			(change_t){ "update job", " qos=",
				    sclass_config_qos(context->cluster->config,
						      class, 0),
				    false });
		return;
	}
	text_append(&out->advice, "%s", or_else);
}

static void name_quota(char **text, const sclass_quota_line_t *line)
{
	if (!line || sclass_quota_line_is_plain(line)) {
		text_append(text, "its queue's quota");
		return;
	}

	char *queues = quota_queues(line);

	text_append(text, "the %squota ",
		    line->queue_count > 1 ? "joint " : "");
	if (line->class)
		text_append(text, "for %s jobs in ",
			    sclass_class_name(line->class));
	else
		text_append(text, "of ");
	text_append(text, "queue%s %s,", text_plural(line->queue_count),
		    queues);
	free(queues);
}

static void describe_quota(char **text, const quota_stats_t *stats)
{
	const sclass_quota_t *quota = &stats->line->quota;

	for (int i = 0; i < quota->count; i++) {
		const sclass_quota_limit_t *limit = &quota->limits[i];

		text_append(text, "%s %u %s%sGPU%s", i ? " and" : " of",
			    limit->gpus, limit->type ? limit->type : "",
			    limit->type ? " " : "", text_plural(limit->gpus));
		if (stats->used[i] >= 0)
			text_append(text, " (%" PRId64 " in use)",
				    stats->used[i]);
	}
}

static void explain_quota(const explain_context_t *context, const job_t *job,
			  explanation_t *out)
{
	const sclass_quota_line_t *line =
		quota_awaited_by(context->cluster, job);

	text_append(&out->situation, " for ");
	name_quota(&out->situation, line);
	if (line) {
		quota_stats_t *quotas =
			quota_stats_take(context->cluster, context->list);

		describe_quota(&out->situation, &quotas[line->index]);
		free(quotas);
	}
	text_append(&out->situation, ".");
	out->quota = quota_name(line);
	if (line && line->class)
		advise(out,
		       "It starts when enough jobs of its class have ended, and holds no lower class back meanwhile. To see all quotas:",
		       "sclass quotas");
	else if (line && line->queue_count > 1)
		advise_class(
			context, job, out,
			"It starts when enough jobs of those queues have ended.");
	else
		advise_class(
			context, job, out,
			"It starts when enough of its queue's jobs have ended. Shared queues do not count against this quota.");
}

/* A5. Slurm tests limits and licenses first, so its own reason names them. */
static void add_limit(const job_t *job, const char *verb, explanation_t *out)
{
	sclass_why_t why = job_why_by_slurm(job);

	if (why == SCLASS_WHY_LIMIT)
		text_append(
			&out->situation,
			" It is at a limit of its user, account or QOS (%s), in which preemption %s room.",
			slurm_detail(job), verb);
	else if (why == SCLASS_WHY_LICENSES)
		text_append(&out->situation,
			    " It lacks licenses, for which preemption %s room.",
			    verb);
}

static void explain_patience(const explain_context_t *context, const job_t *job,
			     explanation_t *out)
{
	int64_t left = job->reason.until - context->now;

	text_append(
		&out->situation,
		". It could preempt now, but its class has patience: it keeps its turn, and waits for room to come free or for a victim to save its work");
	if (left > 0)
		text_append(&out->situation, ", for %s at most, until %s",
			    text_duration(left).text,
			    text_time(job->reason.until).text);
	text_append(&out->situation, ".");
	add_limit(job, "would make", out);
	advise_class(
		context, job, out,
		"There is nothing to do: it preempts when its patience ends.");
}

/* The pause may be that of the queue whose jobs it would stop. */
static const queue_t *find_pause(const cluster_t *cluster, const job_t *job)
{
	const queue_t *found = NULL;

	for (int i = 0; i < cluster->queue_count; i++) {
		const queue_t *queue = &cluster->queues[i];

		if (!queue->pause)
			continue;
		if (text_list_has(job->info->partition, queue->name))
			return queue;
		if (!found && job->queue &&
		    queue->policy.kind != SCLASS_KIND_BASE &&
		    node_ranges_overlap(queue->partition->node_inx,
					job->queue->partition->node_inx))
			found = queue;
	}
	return found;
}

static void explain_pause(const explain_context_t *context, const job_t *job,
			  explanation_t *out)
{
	const queue_t *queue = find_pause(context->cluster, job);

	text_append(&out->situation,
		    " and would preempt, but preemption is paused");
	if (queue) {
		char *origin =
			controls_origin(queue->pause->by, queue->pause->at);

		text_append(&out->situation, " in queue %s, %s", queue->name,
			    origin);
		free(origin);
	}
	text_append(&out->situation, ".");
	add_limit(job, "would make", out);
	text_append(
		&out->advice,
		"It keeps its turn, and starts when room comes free or an operator has run 'sclass resume'.");
}

/* C3: one that it could stop, were it not for that. */
static void add_protected(const explain_context_t *context, const job_t *job,
			  explanation_t *out)
{
	const job_list_t *list = context->list;

	for (const job_t *other = list->jobs;
	     job->queue && other < list->jobs + list->count; other++) {
		if (!other->protection ||
		    !sclass_may_preempt(job->place.class, other->place.class,
					other->queue == job->queue) ||
		    !node_ranges_overlap(job->queue->partition->node_inx,
					 other->info->node_inx))
			continue;

		char *name =
			explain_other_job(context, job, other->info->job_id);

		text_append(
			&out->situation,
			" It may not preempt %s, which an operator has protected.",
			name);
		free(name);
		return;
	}
}

static void explain_turn(const explain_context_t *context, const job_t *job,
			 const char *other, explanation_t *out)
{
	const job_t *ahead = job_list_find(context->list, job->reason.job);

	text_append(
		&out->situation, " behind %s, which %s.", other,
		job->place.class != SCLASS_HIGH || (ahead && ahead->promotion) ?
			"an operator has promoted" :
			"has waited longer: high jobs start strictly in order");
}

static void explain_victims(const explain_context_t *context, const job_t *job,
			    const char *other, explanation_t *out)
{
	int64_t left = job->reason.until - context->now;

	text_append(&out->situation, " and has preempted %s", other);
	if (left > 0)
		text_append(&out->situation,
			    ", whose grace ends in %" PRId64 " s.", left);
	else
		text_append(&out->situation, ", which is stopping.");
	add_limit(job, "makes", out);
	text_append(&out->advice,
		    "There is nothing to do: what is freed is kept for it.");
}

static void explain_waiting(const explain_context_t *context, const job_t *job,
			    explanation_t *out)
{
	char *other = explain_other_job(context, job, job->reason.job);
	char *other_id = job_list_name_id(context->list, job->reason.job);

	text_append(&out->situation, " has waited %s",
		    text_duration(job_wait(job, context->now)).text);
	switch (job->reason.why) {
	case SCLASS_WHY_RESOURCES:
		text_append(
			&out->situation,
			" for resources: there is no room for it, and preempting would not make enough.");
		add_protected(context, job, out);
		advise_class(
			context, job, out,
			"It starts when enough running jobs have ended. A smaller job may fit sooner.");
		break;
	case SCLASS_WHY_VICTIMS:
		explain_victims(context, job, other, out);
		break;
	case SCLASS_WHY_PATIENCE:
		explain_patience(context, job, out);
		break;
	case SCLASS_WHY_PAUSED:
		explain_pause(context, job, out);
		break;
	case SCLASS_WHY_QUOTA:
		explain_quota(context, job, out);
		add_protected(context, job, out);
		break;
	case SCLASS_WHY_TURN:
		explain_turn(context, job, other, out);
		advise(out, "To see what that job waits for:", "sclass why %s",
		       other_id);
		break;
	case SCLASS_WHY_HIGHER_CLASS:
		text_append(
			&out->situation,
			" and yields to %s, which is of a higher class and waits for the same nodes.",
			other);
		advise_class(context, job, out,
			     "It can start once that job has.");
		break;
	default:
		text_append(&out->situation, "; Slurm's reason is %s.",
			    slurm_detail(job));
		if (job->place.class)
			advise(out,
			       "The controller has given no reason for it yet. If that lasts, check the set-up:",
			       "sclass check");
	}
	free(other);
	free(other_id);
}

static void explain_hold(const explain_context_t *context, const job_t *job,
			 explanation_t *out)
{
	text_append(&out->situation, " is held");
	add_slurm_detail(job, out);
	/* Releasing the first component releases them all. */
	advise_change(context, job, out,
		      job->info->state_reason == WAIT_HELD_USER ?
			      "To release it:" :
			      "To release it, which may take an administrator:",
		      (change_t){ "release", "", "",
				  !job->info->priority &&
					  job->info->het_job_offset });
}

static void explain_begin_time(const explain_context_t *context,
			       const job_t *job, explanation_t *out)
{
	const slurm_job_info_t *info = job->info;

	text_append(&out->situation, "%s may not start before %s.",
		    info->restart_cnt ? " was requeued, and" : "",
		    text_time(info->eligible_time).text);
	if (!info->restart_cnt)
		advise_change(context, job, out, "To drop the delay:",
			      (change_t){ "update job", " starttime=", "now",
					  info->eligible_time > context->now });
}

static void explain_dependency(const explain_context_t *context,
			       const job_t *job, explanation_t *out)
{
	const char *dependency = job->info->dependency;

	text_append(&out->situation, " has a dependency that %s: %s.",
		    job->info->state_reason == WAIT_DEP_INVALID ?
			    "can never be met" :
			    "is not met",
		    dependency ? dependency : slurm_detail(job));
	advise_change(
		context, job, out, "To drop it:",
		(change_t){ "update job", " dependency=", "", dependency });
}

static void explain_set_aside(const explain_context_t *context,
			      const job_t *job, explanation_t *out)
{
	int64_t left = job->reason.until - context->now;

	text_append(&out->situation, " is set aside");
	if (job->facts.set_aside > 1)
		text_append(&out->situation, ", as it has been %u times",
			    job->facts.set_aside);
	text_append(&out->situation,
		    ": it had its turn and room, but Slurm did not start it");
	add_slurm_detail(job, out);
	text_append(
		&out->situation,
		" It keeps its place, holds nobody back, and is tried again ");
	if (left > 0)
		text_append(&out->situation, "in %s, at %s.",
			    text_duration(left).text,
			    text_time(job->reason.until).text);
	else
		text_append(&out->situation, "now.");
	advise(out,
	       "If that goes on, tell your administrator, who finds it in slurmctld's log. To see what it asks for:",
	       "scontrol show job %u", job->info->job_id);
}

static void explain_plainly(const job_t *job, explanation_t *out)
{
	static const struct {
		const char *situation, *advice, *command;
	} texts[] = {
		[SCLASS_WHY_LICENSES] = {
			"lacks licenses",
			"To see how many are in use:",
			"scontrol show licenses",
		},
		[SCLASS_WHY_BURST_BUFFER] = {
			"lacks its burst buffer",
			"To see the buffers:",
			"scontrol show burst",
		},
		[SCLASS_WHY_THROTTLE] = {
			"is at its array's limit of running tasks",
			"To raise the limit, set ArrayTaskThrottle with scontrol update.",
		},
		[SCLASS_WHY_LIMIT] = {
			"is at a limit of its user, account or QOS",
			"To see the limits and how much of them is used:",
			"scontrol show assoc_mgr",
		},
		[SCLASS_WHY_RESERVATION] = {
			"is kept from its nodes by a reservation, or its own has not begun",
			"To see the reservations:",
			"scontrol show reservation",
		},
		[SCLASS_WHY_IMPOSSIBLE] = {
			"could not run even if its queue were empty",
			"Ask for less, or use another queue. To see which nodes are down or reserved:",
			"sinfo",
		},
	};
	sclass_why_t why = job->reason.why;

	text_append(&out->situation, " %s", texts[why].situation);
	add_slurm_detail(job, out);
	text_append(&out->advice, "%s", texts[why].advice);
	if (texts[why].command)
		text_append(&out->command, "%s", texts[why].command);
}

void explain_pending(const explain_context_t *context, const job_t *job,
		     explanation_t *out)
{
	if (job_is_waiting(job))
		explain_waiting(context, job, out);
	else if (job->reason.why == SCLASS_WHY_HELD)
		explain_hold(context, job, out);
	else if (job->reason.why == SCLASS_WHY_BEGIN_TIME)
		explain_begin_time(context, job, out);
	else if (job->reason.why == SCLASS_WHY_DEPENDENCY)
		explain_dependency(context, job, out);
	else if (job->reason.why == SCLASS_WHY_SET_ASIDE)
		explain_set_aside(context, job, out);
	else
		explain_plainly(job, out);
}
