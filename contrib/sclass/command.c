/* Options and error lines, alike in every subcommand. */
#include "contrib/sclass/command.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "contrib/sclass/output/text.h"

#define MAX_OPTIONS 24

status_t command_fail(status_t status, const char *format, ...)
{
	char line[2 * sizeof(sclass_error_t)];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);

	char *harmless = text_harmless(line);

	fflush(stdout);
	fprintf(stderr, "sclass: %s\n", harmless);
	free(harmless);
	return status;
}

static _Noreturn void refuse(const command_t *command, const char *what,
			     const char *word)
{
	command_exit(STATUS_USAGE, "%s '%s'; see 'sclass %s --help'", what,
		     word, command->name);
}

static bool is_letter(int value)
{
	return value > 0 && value <= UCHAR_MAX && isalpha(value);
}

int command_next_option(const command_t *command, int argc, char **argv,
			const struct option *options, int max_operands)
{
	struct option all[MAX_OPTIONS + 2] = {
		{ "help", no_argument, NULL, 'h' },
	};
	char letters[2 * MAX_OPTIONS + 3] = ":h";
	char *end = letters + strlen(letters);

	for (int i = 0; i < MAX_OPTIONS && options && options[i].name; i++) {
		all[i + 1] = options[i];
		if (!is_letter(options[i].val))
			continue;
		*end++ = (char) options[i].val;
		if (options[i].has_arg == required_argument)
			*end++ = ':';
	}

	int option = getopt_long(argc, argv, letters, all, NULL);

	if (option == 'h') {
		fputs(command->help, stdout);
		exit(STATUS_OK);
	}
	if (option == ':')
		refuse(command, "no value after", argv[optind - 1]);
	/* Within -xyz, optind has not moved on yet. */
	if (option == '?' && is_letter(optopt) && !strchr(letters, optopt))
		refuse(command, "unknown option",
		       (char[]){ '-', (char) optopt, '\0' });
	if (option == '?')
		refuse(command, "unknown option", argv[optind - 1]);
	if (option == -1 && argc - optind > max_operands)
		refuse(command, "unexpected argument",
		       argv[optind + max_operands]);
	return option;
}

int64_t command_number(const char *option, const char *text, int64_t least,
		       int64_t most)
{
	char *end;
	long long number = strtoll(text, &end, 10);

	if (end == text || *end || number < least || number > most)
		command_exit(STATUS_USAGE,
			     "%s: '%s' is no whole number from %lld to %lld",
			     option, text, (long long) least, (long long) most);
	return number;
}
