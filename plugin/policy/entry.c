/* A line of the stored controls, or of the controller's status. */
#include <string.h>

#include "sclass/entry.h"

const char *sclass_entry_next(const char *entry)
{
	const char *end = strchr(entry, '\n');

	return end && end[1] ? end + 1 : NULL;
}

bool sclass_entry_is(const char *entry, const char *word)
{
	size_t length = strcspn(entry, " \n");

	return length == strlen(word) && !strncmp(entry, word, length);
}

const char *sclass_entry_find(const char *entry, const char *word)
{
	while (entry && !sclass_entry_is(entry, word))
		entry = sclass_entry_next(entry);
	return entry;
}

static const char *value_of(const char *entry, const char *key)
{
	size_t length = strlen(key);

	while (*(entry += strcspn(entry, " \n")) == ' ')
		if (!strncmp(++entry, key, length) && entry[length] == '=')
			return entry + length + 1;
	return "";
}

int64_t sclass_entry_number(const char *entry, const char *key, int64_t largest)
{
	const char *value = value_of(entry, key);
	size_t length = strcspn(value, " \n");
	int64_t number = 0;

	for (size_t i = 0; i < length; i++) {
		int digit = value[i] - '0';

		if (digit < 0 || digit > 9 || number > (largest - digit) / 10)
			return -1;
		number = number * 10 + digit;
	}
	return length ? number : -1;
}

bool sclass_entry_text(const char *entry, const char *key, char *text,
		       size_t size)
{
	const char *value = value_of(entry, key);
	size_t length = strcspn(value, "\n");

	*(char *) mempcpy(text, value, length < size ? length : size - 1) =
		'\0';
	return length < size;
}
