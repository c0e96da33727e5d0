/* Reads an lstopo export, and says why when hwloc will not have it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin/topology/discovery.h"

#define MAX_XML_MIB 64
#define MAX_XML_BYTES ((size_t) MAX_XML_MIB << 20)
#define EXPORT_COMMAND "lstopo-no-graphics --disallowed --whole-io FILE.xml"

/* hwloc's own parser takes neither a byte order mark nor carriage returns. */
static void clean(char *text)
{
	const char *from = text;

	if (!strncmp(from, "\xef\xbb\xbf", 3))
		from += 3;
	from += strspn(from, " \t\r\n");
	for (; *from; from++)
		if (*from != '\r')
			*text++ = *from;
		else if (from[1] != '\n')
			*text++ = '\n';
	*text = '\0';
}

static int read_text(const char *path, char *text, sclass_error_t *err)
{
	FILE *file = fopen(path, "re");
	size_t size;
	int error;

	if (!file)
		return sclass_fail(err, "%s", strerror(errno));
	size = fread(text, 1, MAX_XML_BYTES + 1, file);
	error = ferror(file) ? errno : 0;
	(void) fclose(file);
	if (error)
		return sclass_fail(err, "%s", strerror(error));
	if (size > MAX_XML_BYTES)
		return sclass_fail(err, "larger than %d MiB", MAX_XML_MIB);
	if (memchr(text, '\0', size))
		return sclass_fail(
			err,
			"not UTF-8 text; is it compressed, or saved as UTF-16?");
	text[size] = '\0';
	clean(text);
	return 0;
}

/* What can be told before hwloc tries. */
static int check_outline(const char *text, sclass_error_t *err)
{
	if (!strstr(text, "<topology"))
		return sclass_fail(
			err,
			"not an hwloc export; make one with `" EXPORT_COMMAND
			"`");
	if (!strstr(text, "</topology>"))
		return sclass_fail(
			err, "the file is cut short: </topology> is missing");
	return 0;
}

static int explain_refusal(const char *text, sclass_error_t *err)
{
	static const char versioned[] = "<topology version=\"";
	const char *version = strstr(text, versioned);
	const char *comment = strstr(text, "<!--");
	long format =
		version ? strtol(version + strlen(versioned), NULL, 10) : 1;

	if (format > HWLOC_VERSION_MAJOR)
		return sclass_fail(
			err,
			"XML format %ld is too new for hwloc " HWLOC_VERSION
			"; export it again with `lstopo-no-graphics --export-xml-flags v2`",
			format);
	if (comment && comment < strstr(text, "</topology>"))
		return sclass_fail(
			err,
			"hwloc's own XML parser does not take comments; remove the <!-- --> lines");
	return sclass_fail(
		err,
		"hwloc " HWLOC_VERSION
		" cannot load it; HWLOC_XML_VERBOSE=1 shows why, and `" EXPORT_COMMAND
		"` makes a new one");
}

static int load_text(hwloc_topology_t hwloc, const char *text,
		     sclass_error_t *err)
{
	if (check_outline(text, err))
		return -1;
	if (hwloc_topology_set_xmlbuffer(hwloc, text, (int) strlen(text) + 1) ||
	    hwloc_topology_load(hwloc))
		return explain_refusal(text, err);
	return 0;
}

int sclass_discover_xml(hwloc_topology_t hwloc, const char *path,
			sclass_error_t *err)
{
	/* Pages that the file does not fill are never touched. */
	char *text = malloc(MAX_XML_BYTES + 1);
	int rc;

	if (!text)
		return sclass_fail(err, "out of memory");
	rc = read_text(path, text, err) || load_text(hwloc, text, err);
	free(text);
	return rc ? -1 : 0;
}
