/* What every subcommand shares: its entry, its options and its exit codes. */
#ifndef SCLASS_COMMAND_H
#define SCLASS_COMMAND_H

#include <getopt.h>
#include <stdint.h>
#include <stdlib.h>

#include "sclass/error.h"

/* Scripts rely on these numbers. */
typedef enum {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2, /* a bad subcommand, option or value */
	STATUS_UNREACHABLE = 3, /* slurmctld or slurmdbd does not answer */
	STATUS_NOT_FOUND = 4, /* no such job, queue or user */
} status_t;

typedef struct {
	const char *name;
	const char *summary; /* its line in `sclass --help` */
	const char *help; /* all of `sclass NAME --help` */

	/* As main(); argv[0] is the name. */
	status_t (*run)(int argc, char **argv);
} command_t;

#define COMMAND(name) extern const command_t name##_command;
#include "contrib/sclass/commands/commands.def"
#undef COMMAND

/* Print "sclass: ..." as one harmless line on stderr. Returns `status`. */
status_t command_fail(status_t status, const char *format, ...)
	SCLASS_PRINTF(2);

/* The same, and exit: no subcommand can go on without Slurm's answers. */
#define command_exit(...) exit(command_fail(__VA_ARGS__))

/*
 * getopt_long() for a subcommand that takes at most `max_operands` operands,
 * which are left from `optind` on. An option whose value is a letter has that
 * short form too. Answers --help, and refuses what is not listed, by exiting.
 */
int command_next_option(const command_t *command, int argc, char **argv,
			const struct option *options, int max_operands);

/* The value of an option, or an exit. */
int64_t command_number(const char *option, const char *text, int64_t least,
		       int64_t most);

#endif
