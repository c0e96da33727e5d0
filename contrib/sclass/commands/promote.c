/* sclass promote (C2) and sclass protect (C3). */
#include <limits.h>
#include <stdio.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/job_id.h"
#include "contrib/sclass/slurm/rpc.h"

#define OPTION_UNDO 256

static job_id_t read_id(const char *text)
{
	job_id_t id;
	bool is_valid = job_id_parse(text, &id);
	int64_t tasks = id.tasks ? task_list_read(id.tasks).count : 1;

	if (!is_valid || !tasks)
		command_exit(
			STATUS_USAGE,
			"'%s' is no job id; try 1234, 1234_7 or 1234_[4-9]",
			text);
	if (tasks > SCLASS_MAX_NAMED_TASKS)
		command_exit(STATUS_USAGE,
			     "name at most %d tasks, or the whole array",
			     SCLASS_MAX_NAMED_TASKS);
	return id;
}

static status_t give_order(const char *verb, bool undo, const job_id_t *id)
{
	static uint32_t numbers[1 + SCLASS_MAX_NAMED_TASKS];
	static short_text_t digits[COUNT_OF(numbers)];
	const char *words[3 + COUNT_OF(numbers)] = { verb,
						     undo ? "undo" : "do" };
	int count = 1;
	char *text;

	numbers[0] = id->job;
	if (id->tasks)
		count += task_list_expand(id->tasks, numbers + 1,
					  SCLASS_MAX_NAMED_TASKS);
	for (int i = 0; i < count; i++) {
		snprintf(digits[i].text, sizeof(digits[i].text), "%u",
			 numbers[i]);
		words[2 + i] = digits[i].text;
	}

	status_t status = rpc_exit_status(rpc_try(words, &text));

	if (status)
		command_fail(status, "%s", text);
	else
		fputs(text, stdout);
	free(text);
	return status;
}

static status_t run(const command_t *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "undo", no_argument, NULL, OPTION_UNDO },
		{ 0 },
	};
	status_t first_failure = STATUS_OK;
	bool undo = false;

	while (command_next_option(command, argc, argv, options, INT_MAX) != -1)
		undo = true;
	if (optind == argc)
		return command_fail(STATUS_USAGE,
				    "name a job; see 'sclass %s --help'",
				    command->name);
	/* A slip of the pen must not leave half of the work done. */
	for (int i = optind; i < argc; i++)
		read_id(argv[i]);
	for (int i = optind; i < argc; i++) {
		job_id_t id = read_id(argv[i]);
		status_t status = give_order(command->name, undo, &id);

		if (!first_failure)
			first_failure = status;
	}
	return first_failure;
}

static status_t run_promote(int argc, char **argv)
{
	return run(&promote_command, argc, argv);
}

static status_t run_protect(int argc, char **argv)
{
	return run(&protect_command, argc, argv);
}

#define OPTIONS_HELP                                                           \
	"      --undo    take it back\n"                                       \
	"  -h, --help    show this text\n"

const command_t promote_command = {
	.name = "promote",
	.summary = "put a pending job first in its class, for operators",
	.help = "Usage: sclass promote [--undo] JOBID...\n"
		"Put a pending job first in its class's line; the last to be promoted goes first.\n"
		"That ends when it starts, or when its class, queue or size is changed. For\n"
		"Slurm's operators and administrators.\n"
		"\n" OPTIONS_HELP "\n"
		"Examples:\n"
		"  sclass promote 1234\n"
		"  sclass promote 1234_7        one task of an array\n"
		"  sclass promote --undo 1234\n",
	.run = run_promote,
};

const command_t protect_command = {
	.name = "protect",
	.summary = "keep a running job from being preempted, for operators",
	.help = "Usage: sclass protect [--undo] JOBID...\n"
		"Keep a running job from being preempted until this run ends; others are chosen\n"
		"instead. For Slurm's operators and administrators.\n"
		"\n" OPTIONS_HELP "\n"
		"Examples:\n"
		"  sclass protect 1234\n"
		"  sclass protect --undo 1234\n",
	.run = run_protect,
};
