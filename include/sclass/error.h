/* Error text that travels up to whoever can show it. */
#ifndef SCLASS_ERROR_H
#define SCLASS_ERROR_H

#define SCLASS_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* One line without a trailing newline. Longer text is cut. */
typedef struct {
	char text[1024];
} sclass_error_t;

/* Set the text. Returns -1, for `return sclass_fail(...)`. */
int sclass_fail(sclass_error_t *err, const char *format, ...) SCLASS_PRINTF(2);

/* Put "context: " before the text. Returns -1. */
int sclass_fail_in(sclass_error_t *err, const char *format, ...)
	SCLASS_PRINTF(2);

#endif
