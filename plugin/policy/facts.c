/* What the controller writes into a job's record. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sclass/facts.h"

#define OPENING "[sclass"
#define OPENING_LENGTH (sizeof(OPENING) - 1)
#define FIELDS_SIZE 512 /* holds every known key with its largest value */

typedef struct {
	const char *start;
	size_t length;
} span_t;

/* The keys that a note owns, and the word that closes its block. */
typedef struct {
	const char *keys[24];
	const char *closing;
} note_t;

static const note_t facts_note = {
	{ "preempted_by", "preemptions", "preempted_at", "started_at", "since",
	  "set_aside", "misjudged", "continues", "array_status", "grace_mode",
	  "grace_mail", "unsignalled", "saved_at", "saved_suspended",
	  "save_interval", "reports_saves", "v" },
	" v=1",
};
static const note_t reason_note = { { "why", "job", "until", "quota" }, "" };

static const char *const why_names[] = {
	[SCLASS_WHY_UNKNOWN] = "unknown",
	[SCLASS_WHY_RESOURCES] = "resources",
	[SCLASS_WHY_VICTIMS] = "victims",
	[SCLASS_WHY_PATIENCE] = "patience",
	[SCLASS_WHY_PAUSED] = "paused",
	[SCLASS_WHY_QUOTA] = "quota",
	[SCLASS_WHY_TURN] = "turn",
	[SCLASS_WHY_HIGHER_CLASS] = "higher-class",
	[SCLASS_WHY_HELD] = "held",
	[SCLASS_WHY_DEPENDENCY] = "dependency",
	[SCLASS_WHY_BEGIN_TIME] = "begin-time",
	[SCLASS_WHY_LICENSES] = "licenses",
	[SCLASS_WHY_BURST_BUFFER] = "burst-buffer",
	[SCLASS_WHY_THROTTLE] = "throttle",
	[SCLASS_WHY_LIMIT] = "limit",
	[SCLASS_WHY_RESERVATION] = "reservation",
	[SCLASS_WHY_IMPOSSIBLE] = "impossible",
	[SCLASS_WHY_SET_ASIDE] = "set-aside",
};

static bool opens_block(const char *text)
{
	return !strncmp(text, OPENING " ", OPENING_LENGTH + 1);
}

/* The first block, brackets included; empty, at the text's end, if none. */
static span_t find_block(const char *comment)
{
	const char *at = comment ? comment : "";

	while (*(at = strchrnul(at, '['))) {
		size_t length = 1 + strcspn(at + 1, "[]");

		if (at[length] == ']' && opens_block(at))
			return (span_t){ at, length + 1 };
		at += length;
	}
	return (span_t){ at, 0 };
}

/* Step to the block's next word. Begin with an empty `word`. */
static bool next_word(span_t block, span_t *word)
{
	const char *at;

	if (!block.length)
		return false;
	at = word->start ? word->start + word->length :
			   block.start + OPENING_LENGTH;
	word->start = at + strspn(at, " ");
	word->length = strcspn(word->start, " ]");
	return word->length > 0;
}

static bool has_key(span_t word, const char *key)
{
	size_t length = strlen(key);

	return !strncmp(word.start, key, length) && word.start[length] == '=';
}

static span_t value_of(span_t block, const char *key)
{
	size_t skip = strlen(key) + 1;

	for (span_t word = { 0 }; next_word(block, &word);) {
		if (has_key(word, key))
			return (span_t){ word.start + skip,
					 word.length - skip };
	}
	return (span_t){ "", 0 };
}

static int64_t number_of(span_t block, const char *key, int64_t largest)
{
	span_t value = value_of(block, key);
	int64_t number = 0;

	for (size_t i = 0; i < value.length; i++) {
		int digit = value.start[i] - '0';

		if (digit < 0 || digit > 9 || number > (largest - digit) / 10)
			return 0;
		number = number * 10 + digit;
	}
	return number;
}

static bool is_known(const note_t *note, span_t word)
{
	for (const char *const *key = note->keys; *key; key++) {
		if (has_key(word, *key))
			return true;
	}
	return false;
}

static void add_field(char *fields, const char *key, int64_t value)
{
	size_t used = strlen(fields);

	if (value > 0)
		(void) snprintf(fields + used, FIELDS_SIZE - used,
				" %s=%" PRId64, key, value);
}

/*
 * Copy `text` without its blocks, and return the end of the copy. Blocks are
 * taken off the copy as they close, because removing one can join the text
 * around it into another.
 */
static char *copy_without_blocks(char *copy, const char *text)
{
	char *end = copy;

	for (; *text; text++) {
		char *open = end;

		*end++ = *text;
		if (*text != ']')
			continue;
		*end = '\0';
		while (open > copy && open[-1] != '[' && open[-1] != ']')
			open--;
		if (open == copy || !opens_block(open - 1))
			continue;
		end = open - 1;
		if (end == copy && text[1] == ' ')
			text++;
		else if (end > copy && end[-1] == ' ' &&
			 (!text[1] || text[1] == ' '))
			end--;
	}
	*end = '\0';
	return end;
}

/* `fields` are the words of the new block, each after a space. */
static char *write_note(const char *comment, const note_t *note,
			const char *fields)
{
	const char *text = comment ? comment : "";
	span_t block = find_block(text);
	char *result = malloc(strlen(text) + strlen(fields) +
			      strlen(note->closing) + sizeof(" " OPENING "]"));
	char *end, *first_word;

	if (!result)
		return NULL;
	end = mempcpy(result, text, block.start - text);
	if (!block.length && *text)
		*end++ = ' ';
	first_word = stpcpy(end, OPENING);
	end = stpcpy(first_word, fields);
	for (span_t word = { 0 }; next_word(block, &word);) {
		if (!is_known(note, word))
			end = mempcpy(stpcpy(end, " "), word.start,
				      word.length);
	}
	if (end == first_word)
		copy_without_blocks(result, text);
	else
		copy_without_blocks(stpcpy(stpcpy(end, note->closing), "]"),
				    block.start + block.length);
	return result;
}

sclass_facts_t sclass_facts_read(const char *comment)
{
	span_t block = find_block(comment);

	return (sclass_facts_t){
		.preempted_by = number_of(block, "preempted_by", UINT32_MAX),
		.preemptions = number_of(block, "preemptions", UINT32_MAX),
		.preempted_at = number_of(block, "preempted_at", INT64_MAX),
		.started_at = number_of(block, "started_at", INT64_MAX),
		.since = number_of(block, "since", INT64_MAX),
		.set_aside = number_of(block, "set_aside", UINT32_MAX),
		.misjudged = number_of(block, "misjudged", UINT32_MAX),
		.continues = number_of(block, "continues", UINT32_MAX),
		.array_status = number_of(block, "array_status", UINT32_MAX),
		.grace.mode = number_of(block, "grace_mode", UINT16_MAX),
		.grace.mail = number_of(block, "grace_mail", UINT16_MAX),
		.grace.unsignalled = number_of(block, "unsignalled", UINT8_MAX),
		.save.at = number_of(block, "saved_at", INT64_MAX),
		.save.suspended =
			number_of(block, "saved_suspended", UINT32_MAX),
		.save.interval = number_of(block, "save_interval", UINT32_MAX),
		.save.is_reported =
			number_of(block, "reports_saves", UINT8_MAX),
	};
}

char *sclass_facts_write(const char *comment, const sclass_facts_t *facts)
{
	char fields[FIELDS_SIZE] = "";

	add_field(fields, "preempted_by", facts->preempted_by);
	add_field(fields, "preemptions", facts->preemptions);
	add_field(fields, "preempted_at", facts->preempted_at);
	add_field(fields, "started_at", facts->started_at);
	add_field(fields, "since", facts->since);
	add_field(fields, "set_aside", facts->set_aside);
	add_field(fields, "misjudged", facts->misjudged);
	add_field(fields, "continues", facts->continues);
	add_field(fields, "array_status", facts->array_status);
	add_field(fields, "grace_mode", facts->grace.mode);
	add_field(fields, "grace_mail", facts->grace.mail);
	add_field(fields, "unsignalled", facts->grace.unsignalled);
	add_field(fields, "saved_at", facts->save.at);
	add_field(fields, "saved_suspended", facts->save.suspended);
	add_field(fields, "save_interval", facts->save.interval);
	add_field(fields, "reports_saves", facts->save.is_reported);
	return write_note(comment, &facts_note, fields);
}

const char *sclass_why_name(sclass_why_t why)
{
	return why_names[why];
}

bool sclass_why_is_waiting(sclass_why_t why)
{
	return why >= SCLASS_WHY_RESOURCES && why <= SCLASS_WHY_HIGHER_CLASS;
}

sclass_reason_t sclass_reason_read(const char *comment)
{
	span_t block = find_block(comment);
	span_t name = value_of(block, "why");
	sclass_reason_t reason = {
		.job = number_of(block, "job", UINT32_MAX),
		.until = number_of(block, "until", INT64_MAX),
		.quota = number_of(block, "quota", UINT32_MAX),
	};

	for (size_t i = 0; i < sizeof(why_names) / sizeof(*why_names); i++) {
		if (strlen(why_names[i]) == name.length &&
		    !strncmp(why_names[i], name.start, name.length))
			reason.why = i;
	}
	return reason;
}

char *sclass_reason_write(const char *comment, const sclass_reason_t *reason)
{
	char fields[FIELDS_SIZE];

	if (reason->why == SCLASS_WHY_UNKNOWN)
		return sclass_comment_replace(NULL, comment);
	(void) snprintf(fields, sizeof(fields), " why=%s",
			why_names[reason->why]);
	add_field(fields, "job", reason->job);
	add_field(fields, "until", reason->until);
	add_field(fields, "quota", reason->quota);
	return write_note(comment, &reason_note, fields);
}

char *sclass_comment_replace(const char *current, const char *text)
{
	span_t block = find_block(current);
	const char *given = text ? text : "";
	char *result = malloc(strlen(given) + block.length + sizeof(" "));
	char *end;

	if (!result)
		return NULL;
	end = copy_without_blocks(result, given);
	if (end > result && block.length)
		*end++ = ' ';
	memcpy(end, block.start, block.length);
	end[block.length] = '\0';
	return result;
}
