/* The path that a user has written, made a real one. */
#ifndef WATCHER_PATTERN_H
#define WATCHER_PATTERN_H

/*
 * Replaces a leading "~/", and %j, %A, %a, %u, %x and %% as in sbatch's
 * --output, from the job's environment. Free it.
 */
char *pattern_expand(const char *pattern);

#endif
