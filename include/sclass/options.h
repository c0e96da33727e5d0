/*
 * One of sbatch's options, in a script and on a command line (S1). Slurm has
 * already read both, but does not tell which of them gave a value.
 */
#ifndef SCLASS_OPTIONS_H
#define SCLASS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* As for getopt_long(): the name may be cut short. It takes a value. */
typedef struct {
	const char *name;
	char letter; /* 0 if it has no short form */
} sclass_option_t;

/* Longer than any value that Slurm takes for a comment or a QOS. */
typedef struct {
	char text[2048];
} sclass_word_t;

/*
 * The option's last value in the lines that begin with `directive`, such as
 * "#SBATCH", up to the script's first command or second component. False if
 * there is none, or `script` is NULL. A value that is too long is cut.
 */
bool sclass_script_option(const char *script, const char *directive,
			  sclass_option_t option, sclass_word_t *value);

/*
 * Whether the first `length` bytes of a job's submit line give the option this
 * value. The line has a space between its words, and no quoting.
 */
bool sclass_line_has_option(const char *line, size_t length,
			    sclass_option_t option, const char *value);

#endif
