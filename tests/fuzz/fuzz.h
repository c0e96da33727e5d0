/* What the libFuzzer targets share. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) require(condition, #condition)

static inline void require(int holds, const char *condition)
{
	if (holds)
		return;
	(void) fprintf(stderr, "does not hold: %s\n", condition);
	abort();
}

/*
 * Take the bytes up to the next NUL off the input, as a string in memory of its
 * own, so that a read past its end is caught. NULL once the input is used up.
 */
static inline char *take_text(const uint8_t **data, size_t *size)
{
	char *text = *size ? strndup((const char *) *data, *size) : NULL;
	size_t used = text ? strlen(text) : 0;

	used += used < *size;
	*data += used;
	*size -= used;
	return text;
}

/* One line that is safe in a log and on a terminal. */
static inline int is_plain_line(const char *text)
{
	for (; *text; text++) {
		if (*text < ' ' || *text > '~')
			return 0;
	}
	return 1;
}

#endif
