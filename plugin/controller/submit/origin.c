/*
 * Where a new job's options were written (S1).
 *
 * A value has an origin only if it is found there. So one that a cli_filter or
 * an earlier job_submit plugin has set has none, and no user can override it.
 */
#include <string.h>

#include "plugin/controller/records/queues.h"
#include "plugin/controller/submit/origin.h"
#include "plugin/controller/submit/text.h"
#include "sclass/options.h"
#include "sclass/saves.h"

static const sclass_option_t options[SCLASS_SOURCE_COUNT] = {
	[SCLASS_IN_COMMENT] = { "comment", 0 },
	[SCLASS_IN_CLASS_OPTION] = { SCLASS_CLASS_OPTION, 0 },
	[SCLASS_IN_WORKLOAD_OPTION] = { SCLASS_WORKLOAD_OPTION, 0 },
	[SCLASS_IN_QOS] = { "qos", 'q' },
};

static void restore(job_desc_msg_t *desc, sclass_option_t option,
		    const char *variable)
{
	sclass_word_t value;

	if (submit_variable(desc->spank_job_env, desc->spank_job_env_size,
			    variable) ||
	    !sclass_script_option(desc->script, "#SCRON", option, &value))
		return;
	xrecalloc(desc->spank_job_env, desc->spank_job_env_size + 2,
		  sizeof(char *));
	desc->spank_job_env[desc->spank_job_env_size++] =
		xstrdup_printf("%s=%s", variable, value.text);
}

void submit_restore_cron_options(job_desc_msg_t *desc)
{
	if (!desc->crontab_entry)
		return;
	restore(desc, options[SCLASS_IN_CLASS_OPTION], SCLASS_CLASS_VARIABLE);
	restore(desc, options[SCLASS_IN_WORKLOAD_OPTION],
		SCLASS_WORKLOAD_VARIABLE);
	restore(desc, (sclass_option_t){ SCLASS_SAVES_OPTION, 0 },
		SCLASS_SAVES_VARIABLE);
}

/* The submit line ends with the script's own arguments. */
static bool is_on_command_line(const job_desc_msg_t *desc,
			       sclass_source_t source, const char *value)
{
	size_t length = desc->submit_line ? strlen(desc->submit_line) : 0;
	size_t arguments = 0;

	for (uint32_t i = 1; i < desc->argc && desc->argv[i]; i++)
		arguments += 1 + strlen(desc->argv[i]);
	return length > arguments &&
	       sclass_line_has_option(desc->submit_line, length - arguments,
				      options[source], value);
}

static sclass_origin_t origin_of(const job_desc_msg_t *desc,
				 bool follows_script, sclass_source_t source,
				 const char *value)
{
	sclass_word_t word;

	if (!value)
		return SCLASS_FROM_ELSEWHERE;
	if (is_on_command_line(desc, source, value))
		return SCLASS_FROM_COMMAND_LINE;
	if (source == SCLASS_IN_QOS &&
	    !xstrcmp(value, submit_variable(desc->environment, desc->env_size,
					    "SBATCH_QOS")))
		return SCLASS_FROM_ENVIRONMENT;
	if (follows_script || (sclass_script_option(desc->script, "#SBATCH",
						    options[source], &word) &&
			       !strcmp(word.text, value)))
		return SCLASS_FROM_SCRIPT;
	return SCLASS_FROM_ELSEWHERE;
}

void submit_find_origins(sclass_request_t *request, const job_desc_msg_t *desc,
			 bool follows_script)
{
	const char *values[SCLASS_SOURCE_COUNT] = {
		[SCLASS_IN_COMMENT] = request->comment,
		[SCLASS_IN_CLASS_OPTION] = request->class_option,
		[SCLASS_IN_WORKLOAD_OPTION] = request->workload_option,
		[SCLASS_IN_QOS] = request->qos,
	};
	int given = 0;

	for (sclass_source_t i = 0; i < SCLASS_SOURCE_COUNT; i++)
		given += values[i] != NULL;
	for (sclass_source_t i = 0; given > 1 && i < SCLASS_SOURCE_COUNT; i++)
		request->origins[i] =
			origin_of(desc, follows_script, i, values[i]);
}

static bool gave_qos(const job_desc_msg_t *desc, const char *qos)
{
	sclass_word_t word;

	if (!desc->crontab_entry)
		return origin_of(desc, false, SCLASS_IN_QOS, qos) !=
		       SCLASS_FROM_ELSEWHERE;
	return sclass_script_option(desc->script, "#SCRON",
				    options[SCLASS_IN_QOS], &word);
}

bool submit_user_gave_no_qos(const job_desc_msg_t *desc)
{
	const char *qos;

	/* slurmrestd's jobs carry no trace of what was asked for. */
	if ((!desc->submit_line && !desc->crontab_entry) ||
	    gave_qos(desc, desc->qos))
		return false;
	for (sclass_class_t class = SCLASS_HIGH; class; class --)
		for (int i = 0;
		     (qos = sclass_config_qos(queues_config(), class, i)); i++)
			if (gave_qos(desc, qos))
				return false;
	return true;
}
