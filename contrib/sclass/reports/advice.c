/* What a user can do about a pending job, and the command that does it. */
#include "contrib/sclass/reports/advice.h"

#include <string.h>

/* Of the ranges of an array that was asked about as a whole. */
#define LONGEST_TASK_LIST 40

void advise(explanation_t *out, const char *advice, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	out->advice = must(strdup(advice));
	out->command = text_format_list(format, args);
	va_end(args);
}

/* "12_1,12_3-5": scontrol takes no step, and a shell could expand brackets. */
static char *name_tasks(const job_t *job, const job_id_t *asked)
{
	char *tasks = job_select_tasks(job, asked->tasks), *names = NULL;

	if (!tasks || (!asked->tasks && strlen(tasks) > LONGEST_TASK_LIST))
		names = text_format("%u", job->place.job_id);
	else
		for (const char *at = tasks; at; at = text_list_next(at))
			text_append(&names, "%s%u_%.*s", names ? "," : "",
				    job->place.job_id, (int) strcspn(at, ","),
				    at);
	free(tasks);
	return names;
}

void advise_change(const explain_context_t *context, const job_t *job,
		   explanation_t *out, const char *advice, change_t change)
{
	const job_id_t *asked = &context->asked;
	uint32_t leader = job->info->het_job_id;
	bool is_part = leader && (asked->job != leader ||
				  asked->component != JOB_ID_WHOLE);

	if (is_part && !change.suits_component) {
		advise(out,
		       "That can change only for the whole heterogeneous job. To see how:",
		       "sclass why %u", leader);
		return;
	}

	char *id = is_part ? job_name_id(job) : name_tasks(job, asked);

	advise(out, advice, "scontrol %s %s%s%s", change.verb, id, change.key,
	       change.value);
	free(id);
}
