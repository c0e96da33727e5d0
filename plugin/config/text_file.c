/* A text file, however an editor saved it. */
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugin/config/text_file.h"

typedef struct {
	char *data; /* with a NUL after the last byte */
	size_t length;
} bytes_t;

/* No replacement is longer than what it replaces. */
static const struct {
	const char *saved, *meant;
} spellings[] = {
	{ "\r\r\n", "\n" }, /* converted twice */
	{ "\r\n", "\n" }, /* Windows */
	{ "\r", "\n" }, /* classic Mac OS */
	{ "\ufeff", "" }, /* byte order mark */
	{ "\u200b", "" }, /* zero-width space */
	{ "\u00a0", " " }, /* no-break space */
	{ "\u201c", "\"" }, /* opening quote */
	{ "\u201d", "\"" }, /* closing quote */
};

static int read_all(int fd, bytes_t *bytes, sclass_error_t *err)
{
	struct stat status;
	ssize_t got;

	if (fstat(fd, &status))
		return sclass_fail(err, "%s", strerror(errno));
	if (!S_ISREG(status.st_mode))
		return sclass_fail(err, "not a regular file");
	if (status.st_size > SCLASS_MAX_FILE_BYTES)
		return sclass_fail(err, "larger than the limit of 1 MiB");
	if (!(bytes->data = calloc(status.st_size + 1, 1)))
		return sclass_fail(err, "out of memory");
	do {
		got = TEMP_FAILURE_RETRY(read(fd, bytes->data + bytes->length,
					      status.st_size - bytes->length));
		if (got < 0)
			return sclass_fail(err, "%s", strerror(errno));
		bytes->length += got;
	} while (got);
	return 0;
}

static int convert_if_utf16(bytes_t *bytes, sclass_error_t *err)
{
	size_t size = 2 * bytes->length, room = size, left = bytes->length;
	char *from = bytes->data, *utf8, *to;
	iconv_t converter;

	if (strncmp(from, "\xff\xfe", 2) != 0 &&
	    strncmp(from, "\xfe\xff", 2) != 0)
		return 0;
	if (!(to = utf8 = calloc(size + 1, 1)))
		return sclass_fail(err, "out of memory");
	converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t) converter != -1) {
		(void) iconv(converter, &from, &left, &to, &room);
		iconv_close(converter);
	}
	free(bytes->data);
	*bytes = (bytes_t){ utf8, size - room };
	if (left)
		return sclass_fail(err, "unreadable UTF-16; save it as UTF-8");
	return 0;
}

static bool respell(const char **from, char **to)
{
	for (size_t i = 0; i < sizeof(spellings) / sizeof(*spellings); i++) {
		const char *saved = spellings[i].saved;

		if (**from != *saved ||
		    strncmp(*from, saved, strlen(saved)) != 0)
			continue;
		*to = mempcpy(*to, spellings[i].meant,
			      strlen(spellings[i].meant));
		*from += strlen(saved);
		return true;
	}
	return false;
}

static int make_plain(bytes_t *bytes, sclass_error_t *err)
{
	const char *from = bytes->data;
	char *to = bytes->data;

	if (strlen(from) != bytes->length)
		return sclass_fail(err, "holds a NUL byte; save it as UTF-8");
	while (*from) {
		if (!respell(&from, &to))
			*to++ = *from++;
	}
	*to = '\0';
	return 0;
}

char *sclass_text_decode(char *data, size_t length, sclass_error_t *err)
{
	bytes_t bytes = { data, length };

	if (!convert_if_utf16(&bytes, err) && !make_plain(&bytes, err))
		return bytes.data;
	free(bytes.data);
	return NULL;
}

char *sclass_text_file_read(const char *path, sclass_error_t *err)
{
	/* Without O_NONBLOCK, a FIFO in the file's place would hang us. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bytes_t bytes = { 0 };

	if (fd < 0) {
		sclass_fail(err, "%s", strerror(errno));
		return NULL;
	}
	if (read_all(fd, &bytes, err)) {
		free(bytes.data);
		bytes.data = NULL;
	}
	close(fd);
	return bytes.data ? sclass_text_decode(bytes.data, bytes.length, err) :
			    NULL;
}
