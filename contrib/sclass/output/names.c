/* A list of names that is built in linear time, however long it gets. */
#include "contrib/sclass/output/names.h"

#include <stdio.h>
#include <string.h>

#include "contrib/sclass/output/text.h"

void names_add(names_t *names, const char *name)
{
	const char *separator = names->separator ? names->separator : ",";
	size_t needed = names->length + strlen(separator) + strlen(name) + 1;

	if (needed > names->size) {
		names->size = 2 * needed;
		names->text = must(realloc(names->text, names->size));
	}
	names->length += snprintf(names->text + names->length,
				  names->size - names->length, "%s%s",
				  names->count++ ? separator : "", name);
}

void names_take(names_t *names, char *name)
{
	names_add(names, name);
	free(name);
}
