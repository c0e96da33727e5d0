/* A job's situation in sentences: what it is doing, and what preempts it. */
#include "contrib/sclass/reports/explain.h"

#include <inttypes.h>
#include <string.h>

#include "contrib/sclass/reports/controls.h"

static void describe(char **text, const job_t *job, bool with_queue)
{
	sclass_class_t class = job->place.class;

	text_append(text, " (%s, %" PRId64 " GPU%s%s",
		    class ? sclass_class_name(class) : "no class", job->gpus,
		    text_plural(job->gpus), job->tasks > 1 ? " each" : "");
	if (with_queue && job->info->partition)
		text_append(text, ", queue %s", job->info->partition);
	text_append(text, ")");
}

char *explain_other_job(const explain_context_t *context, const job_t *job,
			uint32_t other)
{
	const job_t *found = job_list_find(context->list, other);
	char *id = job_list_name_id(context->list, other);
	char *text =
		other ? text_format("job %s", id) : text_format("another job");

	if (found)
		describe(&text, found, found->queue != job->queue);
	free(id);
	return text;
}

static const slurmdb_qos_rec_t *qos_of(const explain_context_t *context,
				       const job_t *job)
{
	return rights_qos(context->rights, job->info->qos);
}

static bool will_run_again(const explain_context_t *context, const job_t *job)
{
	return job_runs_again(job,
			      cluster_preempt_mode(context->cluster, job->queue,
						   qos_of(context, job)));
}

/* P1, among the queues that reach the job's nodes: bit N is rank N. */
static unsigned preempting_classes(const explain_context_t *context,
				   const job_t *job, bool *from_elsewhere)
{
	const int32_t *nodes = job->phase == PHASE_RUNNING ?
				       job->info->node_inx :
				       job->queue->partition->node_inx;
	unsigned classes = 0;

	for (int i = 0; i < context->cluster->queue_count; i++) {
		const queue_t *queue = &context->cluster->queues[i];
		bool same = queue == job->queue;

		if (!queue_is_managed(queue) ||
		    !(same ||
		      node_ranges_overlap(queue->partition->node_inx, nodes)))
			continue;
		for (sclass_class_t class = SCLASS_HIGH; class; class --) {
			if (!sclass_queue_lists(&queue->policy, class) ||
			    !sclass_may_preempt(class, job->place.class, same))
				continue;
			classes |= 1U << class;
			*from_elsewhere |= !same;
		}
	}
	return classes;
}

static char *class_list(unsigned classes, const char *comma, const char *last)
{
	char *list = NULL;

	for (sclass_class_t class = SCLASS_HIGH; class; class --) {
		if (!(classes & 1U << class))
			continue;
		classes &= ~(1U << class);
		if (list)
			text_append(&list, "%s", classes ? comma : last);
		text_append(&list, "%s", sclass_class_name(class));
	}
	return list;
}

static const char *exposure_opening(const job_t *job)
{
	if (job->phase != PHASE_RUNNING)
		return "Once it runs, a";
	return job->queue->pause ? "After that pause, a" : "A";
}

static void explain_exposure(const explain_context_t *context, const job_t *job,
			     explanation_t *out)
{
	const slurmdb_qos_rec_t *qos = qos_of(context, job);
	uint32_t grace = queue_grace_time(job->queue, qos);
	bool from_elsewhere = false;
	unsigned classes = preempting_classes(context, job, &from_elsewhere);

	if (!classes || job->protection ||
	    !preempt_mode_frees_gpus(
		    cluster_preempt_mode(context->cluster, job->queue, qos))) {
		text_append(&out->exposure, "No job can preempt it.");
		return;
	}

	char *list = class_list(classes, ", ", " or ");

	out->preemptors = class_list(classes, ",", ",");
	text_append(&out->exposure, "%s %s job %s can preempt it",
		    exposure_opening(job), list,
		    from_elsewhere ? "that needs its nodes" : "of its queue");
	if (job->phase == PHASE_RUNNING &&
	    job->info->preemptable_time > context->now)
		text_append(&out->exposure, " from %s on",
			    text_time(job->info->preemptable_time).text);
	text_append(&out->exposure, "; it would be %s",
		    will_run_again(context, job) ? "requeued" : "ended");
	if (grace)
		text_append(&out->exposure, " after a grace of %u s", grace);
	text_append(&out->exposure, ".");
	free(list);
}

static void explain_leaving(const explain_context_t *context, const job_t *job,
			    explanation_t *out)
{
	char *other = explain_other_job(context, job, job->facts.preempted_by);
	int64_t left = job->info->end_time - context->now;

	text_append(&out->situation,
		    " is being preempted by %s. Its grace ends in %" PRId64
		    " s, and then it is %s.",
		    other, left > 0 ? left : 0,
		    will_run_again(context, job) ? "requeued" : "ended");
	text_append(&out->advice, "It should save its work now.");
	free(other);
}

static void explain_running(const explain_context_t *context, const job_t *job,
			    explanation_t *out)
{
	text_append(&out->situation, " is %s on %s, and started %s ago.",
		    job_state_name(job), job->info->nodes,
		    text_duration(context->now - job->info->start_time).text);
}

static void explain_ended(const job_t *job, explanation_t *out)
{
	const slurm_job_info_t *info = job->info;

	text_append(&out->situation, " ended at %s (%s)",
		    text_time(info->end_time).text, job_state_name(job));
	if (info->tres_alloc_str && *info->tres_alloc_str)
		text_append(
			&out->situation, " after a run of %s.",
			text_duration(info->end_time - info->start_time).text);
	else
		text_append(&out->situation, " while it was pending.");
	if ((info->job_state & JOB_STATE_BASE) == JOB_PREEMPTED)
		text_append(
			&out->advice,
			"Submit it again. A batch job with --requeue comes back by itself where PreemptMode is REQUEUE.");
}

static void explain_saves(const explain_context_t *context, const job_t *job,
			  explanation_t *out)
{
	int64_t saved_at = job_saved_at(job);
	int64_t unsaved = job_unsaved(job, context->now);
	bool was_preempted =
		(job->info->job_state & JOB_STATE_BASE) == JOB_PREEMPTED;

	if (job->phase == PHASE_PENDING && job->facts.save.at)
		text_append(&out->situation, " It last saved at %s.",
			    text_time(job->facts.save.at).text);
	if (unsaved < 0 || !job->facts.save.is_reported)
		return;
	if (saved_at > 0)
		text_append(&out->situation, " It last saved at %s",
			    text_time(saved_at).text);
	else
		text_append(&out->situation, " No save of this run is known");
	if (job->phase == PHASE_RUNNING || was_preempted)
		text_append(&out->situation,
			    ", so preemption %s %s of its work",
			    was_preempted ? "lost" : "would lose",
			    text_duration(unsaved).text);
	text_append(&out->situation, ".");
}

static void explain_history(const explain_context_t *context, const job_t *job,
			    explanation_t *out)
{
	const sclass_facts_t *facts = &job->facts;
	char *other = explain_other_job(context, job, facts->preempted_by);

	if (facts->preemptions > 1)
		text_append(&out->history,
			    "It was preempted %u times, last by %s",
			    facts->preemptions, other);
	else
		text_append(&out->history, "It was preempted once, by %s",
			    other);
	if (facts->preempted_at)
		text_append(&out->history, " at %s",
			    text_time(facts->preempted_at).text);
	text_append(&out->history, ".");
	free(other);
}

static void add_control(explanation_t *out, const char *what, uint32_t by,
			int64_t at)
{
	char *origin = controls_origin(by, at);

	text_append(&out->situation, " %s, %s.", what, origin);
	free(origin);
}

static void explain_controls(const job_t *job, explanation_t *out)
{
	const sclass_pause_t *pause = job->queue ? job->queue->pause : NULL;

	if (job->promotion)
		add_control(out, "It is promoted in its class",
			    job->promotion->by, job->promotion->at);
	if (job->protection)
		add_control(out, "This run is protected", job->protection->by,
			    job->protection->at);
	if (pause && job->phase != PHASE_OVER &&
	    job->reason.why != SCLASS_WHY_PAUSED)
		add_control(out, "Preemption is paused in its queue", pause->by,
			    pause->at);
}

explanation_t explain(const explain_context_t *context, const job_t *job,
		      const char *id)
{
	explanation_t out = { .situation = text_format("Job %s", id) };
	bool leaving = job_is_leaving(job);

	describe(&out.situation, job, true);
	if (job->phase == PHASE_PENDING)
		explain_pending(context, job, &out);
	else if (job->phase == PHASE_OVER)
		explain_ended(job, &out);
	else if (leaving)
		explain_leaving(context, job, &out);
	else
		explain_running(context, job, &out);

	explain_saves(context, job, &out);
	explain_controls(job, &out);
	if (job->facts.preemptions > (leaving ? 1 : 0))
		explain_history(context, job, &out);
	if (job->phase != PHASE_OVER && !leaving && job->queue)
		explain_exposure(context, job, &out);
	return out;
}

void explanation_destroy(explanation_t *explanation)
{
	free(explanation->situation);
	free(explanation->history);
	free(explanation->exposure);
	free(explanation->preemptors);
	free(explanation->quota);
	free(explanation->advice);
	free(explanation->command);
}
