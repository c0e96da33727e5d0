/* sclass saved: tells the controller that a job has just saved (V6). */
#include <string.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/job_id.h"
#include "contrib/sclass/slurm/rpc.h"
#include "contrib/sclass/slurm/throttle.h"
#include "sclass/saves.h"

/* As the controller takes it. A heterogeneous job saves as a whole. */
static char *read_job(const char *text)
{
	job_id_t id;

	if (!job_id_parse(text, &id) || strchr(text, '['))
		command_exit(
			STATUS_USAGE,
			"'%s' is not the id of one job; try 1234 or 1234_7",
			text);
	return id.tasks ? text_format("%u_%lu", id.job,
				      strtoul(id.tasks, NULL, 10)) :
			  text_format("%u", id.job);
}

static status_t run(int argc, char **argv)
{
	const char *conf = getenv("SLURM_CONF");
	const char *text = getenv("SLURM_JOB_ID");

	while (command_next_option(&saved_command, argc, argv, NULL, 1) != -1)
		;
	if (optind < argc)
		text = argv[optind];
	if (!text)
		return command_fail(
			STATUS_USAGE,
			"this is no job: SLURM_JOB_ID is not set; run it inside one, or name one");

	char *job = read_job(text);
	char *subject = text_format("%s %s", job, conf ? conf : "");

	if (throttle_allows(subject)) {
		char *pause = rpc_call(
			(const char *[]){ SCLASS_SAVED_VERB, job, "0", NULL });

		throttle_confirm(strtol(pause, NULL, 10));
		free(pause);
	}
	free(subject);
	free(job);
	return STATUS_OK;
}

const command_t saved_command = {
	.name = "saved",
	.summary = "inside a job: record that it has just saved its work",
	.help = "Usage: sclass saved [JOBID]\n"
		"Record that a job has just saved its work, so that only what it does from now\n"
		"on counts as lost if it is preempted. Without an id, it is the job that this\n"
		"runs in. Only a job's owner and operators may. Beyond a burst of three, one\n"
		"report in 5 s is sent, or fewer where very many jobs report. The others succeed\n"
		"without effect.\n"
		"\n"
		"  -h, --help              show this text\n"
		"\n"
		"Examples:\n"
		"  mv checkpoint.new checkpoint && sclass saved\n"
		"  sbatch --saves-to=checkpoints train.sh    needs no such line\n",
	.run = run,
};
