/* The sclass command: finds the subcommand and runs it. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "contrib/sclass/command.h"

static const command_t *const commands[] = {
#define COMMAND(name) &name##_command,
#include "contrib/sclass/commands/commands.def"
	NULL,
};

static status_t show_help(void)
{
	puts("Usage: sclass [COMMAND] [OPTION]...\n"
	     "See and set up the priority classes of a Slurm cluster's GPU queues.\n"
	     "\nCommands:");
	for (int i = 0; commands[i]; i++)
		printf("  %-11s %s\n", commands[i]->name, commands[i]->summary);
	puts("\nOptions:\n"
	     "  -h, --help     show this text, or a command's own\n"
	     "  -V, --version  show the version\n"
	     "\nExamples:\n"
	     "  sclass                    the queues and who holds their GPUs\n"
	     "  sclass jobs --me          my jobs, in the order in which they may start\n"
	     "  sclass why 1234           what job 1234 waits for\n"
	     "  sclass usage --by user    today's GPU-hours\n"
	     "\nExit status: 0 done, 1 failed, 2 bad usage, 3 Slurm does not answer,\n"
	     "4 no such job, queue or user.");
	return STATUS_OK;
}

static status_t run(const char *name, int argc, char **argv)
{
	for (int i = 0; commands[i]; i++)
		if (!strcmp(name, commands[i]->name))
			return commands[i]->run(argc, argv);
	return command_fail(STATUS_USAGE,
			    "unknown command '%s'; see 'sclass --help'", name);
}

static status_t dispatch(int argc, char **argv)
{
	const char *word = argc > 1 ? argv[1] : NULL;

	if (!word)
		return run("queues", argc, argv);
	if (!strcmp(word, "help") && argc > 2)
		return run(argv[2], 2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(word, "--help") || !strcmp(word, "-h") ||
	    !strcmp(word, "help"))
		return show_help();
	if (!strcmp(word, "--version") || !strcmp(word, "-V")) {
		puts(PACKAGE_STRING);
		return STATUS_OK;
	}
	if (word[0] == '-')
		return run("queues", argc, argv);
	return run(word, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	/* Widths follow the user's locale; numbers and messages do not. */
	setlocale(LC_CTYPE, "");

	status_t status = dispatch(argc, argv);

	if (fflush(stdout) || ferror(stdout))
		return command_fail(STATUS_FAILED, "cannot write: %s",
				    strerror(errno));
	return status;
}
