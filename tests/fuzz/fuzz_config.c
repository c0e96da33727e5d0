/* Fuzz sclass.conf: what is accepted must print, and read back, the same. */
#include <sys/mman.h>
#include <unistd.h>

#include "sclass/config.h"
#include "tests/fuzz/fuzz.h"

/* The settings in these bytes as text, or NULL if they are refused. */
static char *read_and_format(const void *data, size_t size)
{
	int fd = memfd_create("sclass.conf", 0);
	sclass_config_t *config;
	sclass_error_t err;
	char path[32], *text;

	REQUIRE(fd >= 0 && write(fd, data, size) == (ssize_t) size);
	(void) snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	config = sclass_config_read(path, &err);
	close(fd);
	REQUIRE(config || (is_plain_line(err.text) && *err.text));
	text = config ? sclass_config_format(config) : NULL;
	sclass_config_destroy(config);
	return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *first, *second;

	/* Without a slash, an Include reaches only our own open files. */
	if (memchr(data, '/', size) || !(first = read_and_format(data, size)))
		return 0;
	second = read_and_format(first, strlen(first));
	REQUIRE(second && !strcmp(first, second));
	free(second);
	free(first);
	return 0;
}
