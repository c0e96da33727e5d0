/* sclass pause and sclass resume (C1). */
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/output/text.h"
#include "contrib/sclass/slurm/rpc.h"

static status_t run(const command_t *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "partition", required_argument, NULL, 'p' },
		{ "queue", required_argument, NULL, 'p' },
		{ 0 },
	};
	char *queues = NULL;

	while (command_next_option(command, argc, argv, options, 0) != -1)
		text_append(&queues, "%s%s", queues ? "," : "", optarg);

	const char **words = must_allocate((queues ? strlen(queues) : 0) + 3,
					   sizeof(*words));
	int count = 0;

	words[count++] = command->name;
	for (char *rest = queues; rest;) {
		words[count] = strsep(&rest, ",");
		/* As from an unset variable; it must not come to mean all. */
		if (!*words[count++])
			command_exit(STATUS_USAGE, "a queue's name is empty");
	}

	char *text = rpc_call(words);

	fputs(text, stdout);
	free(text);
	free((void *) words);
	free(queues);
	return STATUS_OK;
}

static status_t run_pause(int argc, char **argv)
{
	return run(&pause_command, argc, argv);
}

static status_t run_resume(int argc, char **argv)
{
	return run(&resume_command, argc, argv);
}

#define OPTIONS_HELP                                                           \
	"  -p, --partition QUEUES  only these queues (also --queue)\n"         \
	"  -h, --help              show this text\n"

const command_t pause_command = {
	.name = "pause",
	.summary = "stop preemption, for operators",
	.help = "Usage: sclass pause [-p QUEUES]\n"
		"Stop preemption until 'sclass resume': the jobs of a paused queue neither preempt\n"
		"nor are preempted. Order and quotas go on, and so does each grace that has\n"
		"begun. For Slurm's operators and administrators.\n"
		"\n" OPTIONS_HELP "\n"
		"Examples:\n"
		"  sclass pause\n"
		"  sclass pause -p research\n",
	.run = run_pause,
};

const command_t resume_command = {
	.name = "resume",
	.summary = "restart preemption, for operators",
	.help = "Usage: sclass resume [-p QUEUES]\n"
		"Undo 'sclass pause'. For Slurm's operators and administrators.\n"
		"\n" OPTIONS_HELP "\n"
		"Examples:\n"
		"  sclass resume\n"
		"  sclass resume -p research    even if all queues were paused together\n",
	.run = run_resume,
};
