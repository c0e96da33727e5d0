/* A text file, however an editor saved it. */
#ifndef CONFIG_TEXT_FILE_H
#define CONFIG_TEXT_FILE_H

#include <stddef.h>

#include "sclass/error.h"

#define SCLASS_MAX_FILE_BYTES (1 << 20)

/*
 * The file as UTF-8, with "\n" to end each line, plain spaces and quotes, and
 * no byte order mark. Free it. NULL on an error, which does not name the file.
 */
char *sclass_text_file_read(const char *path, sclass_error_t *err);

/*
 * The same for `length` bytes with a NUL after them, which it takes over.
 */
char *sclass_text_decode(char *data, size_t length, sclass_error_t *err);

#endif
