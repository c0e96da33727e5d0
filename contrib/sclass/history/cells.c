/* Numbers and times as people write them. */
#include "contrib/sclass/history/cells.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "contrib/sclass/output/text.h"
#include "sclass/excerpt.h"

#define DIGITS "0123456789"

/* In the year 2286. Beyond it, a time is more likely in milliseconds. */
#define LATEST_TIME INT64_C(10000000000)

typedef enum {
	NUMBER_NONE,
	NUMBER_AMBIGUOUS,
	NUMBER_READ,
} number_t;

int cell_fail(const row_t *row, int field, const char *what,
	      sclass_error_t *err)
{
	const char *name = row->fields[field].name;

	if (!row->cells[field])
		return sclass_fail(err, "%s is empty", name);
	return sclass_fail(err, "%s '%s' is %s", name,
			   sclass_excerpt(row->cells[field]).text, what);
}

static int take_empty(const row_t *row, int field, sclass_error_t *err)
{
	return row->fields[field].is_required ? cell_fail(row, field, "", err) :
						0;
}

/* Where semicolons part the cells, a point may part the thousands. */
static number_t read_number(const char *text, char separator, double *number)
{
	size_t whole = strspn(text, DIGITS), length = strlen(text);
	char copy[64], *end;

	if (length >= sizeof(copy) || text[strspn(text, DIGITS ".,eE+-")])
		return NUMBER_NONE;
	if ((text[whole] == ',' || (text[whole] == '.' && separator == ';')) &&
	    whole <= 3 && *text != '0' && strspn(text + whole + 1, DIGITS) == 3)
		return NUMBER_AMBIGUOUS;
	memcpy(copy, text, length + 1);
	if (copy[whole] == ',')
		copy[whole] = '.';
	*number = strtod(copy, &end);
	return *end ? NUMBER_NONE : NUMBER_READ;
}

/* Returns 1 if the cell is no number at all. */
static int read_in_range(const row_t *row, int field, int64_t most,
			 double *number, sclass_error_t *err)
{
	switch (read_number(row->cells[field], row->separator, number)) {
	case NUMBER_NONE:
		return 1;
	case NUMBER_AMBIGUOUS:
		return cell_fail(
			row, field,
			"ambiguous; write it with no mark between the thousands",
			err);
	default:
		if (*number < 0)
			return cell_fail(row, field, "negative", err);
		if (*number <= (double) most)
			return 0;
		return sclass_fail(err, "%s '%s' is over the limit of %lld",
				   row->fields[field].name,
				   sclass_excerpt(row->cells[field]).text,
				   (long long) most);
	}
}

static int64_t rounded(double number)
{
	return ((int64_t) (2 * number) + 1) / 2;
}

int cell_count(const row_t *row, int field, int64_t most, int64_t *count,
	       sclass_error_t *err)
{
	double number = 0;

	if (!row->cells[field])
		return take_empty(row, field, err);

	int status = read_in_range(row, field, most, &number, err);

	if (status < 0)
		return -1;
	if (status || (double) (int64_t) number != number)
		return cell_fail(row, field, "no whole number", err);
	*count = (int64_t) number;
	return 0;
}

/* Reads up to 6 digits, and moves past them. -1 if there are none. */
static int64_t read_digits(const char **text)
{
	size_t length = strspn(*text, DIGITS);
	int64_t number = length && length <= 6 ? strtoll(*text, NULL, 10) : -1;

	*text += length;
	return number;
}

/* Returns 1 if it rounds up. */
static int skip_fraction(const char **text)
{
	if ((**text != '.' && **text != ',') ||
	    !isdigit((unsigned char) (*text)[1]))
		return 0;

	int rounds_up = (*text)[1] >= '5';

	*text += 1 + strspn(*text + 1, DIGITS);
	return rounds_up;
}

/* As sacct writes a duration, or -1. */
static int64_t read_clock(const char *text)
{
	int64_t days = 0, seconds = read_digits(&text);
	bool has_days = *text == '-';
	int colons = 0;

	if (has_days) {
		text++;
		days = seconds;
		seconds = read_digits(&text);
	}
	for (; *text == ':' && seconds >= 0 && colons < 2; colons++) {
		text++;

		int64_t part = read_digits(&text);

		seconds = part < 0 || part >= 60 ? -1 : 60 * seconds + part;
	}
	if (days < 0 || seconds < 0 || colons < 1 + has_days)
		return -1;
	seconds += days * 24 * 3600 + skip_fraction(&text);
	return *text || seconds > LONGEST_SECONDS ? -1 : seconds;
}

int cell_duration(const row_t *row, int field, int64_t *seconds,
		  sclass_error_t *err)
{
	double number = 0;

	if (!row->cells[field])
		return take_empty(row, field, err);

	int status = read_in_range(row, field, LONGEST_SECONDS, &number, err);

	if (status < 0)
		return -1;
	*seconds = status ? read_clock(row->cells[field]) : rounded(number);
	if (*seconds >= 0)
		return 0;
	return cell_fail(row, field, "no duration; write seconds, or HH:MM:SS",
			 err);
}

/* What follows the first of the formats that matches, or NULL. */
static const char *read_any(const char *text, const char *const *formats,
			    struct tm *when)
{
	for (; *formats; formats++) {
		struct tm read = *when;
		const char *rest = strptime(text, *formats, &read);

		if (rest && read.tm_year >= 70) {
			*when = read;
			return rest;
		}
	}
	return NULL;
}

/* Unix time, or -1. Which of 01/02/2025 is the month, nobody can tell. */
static int64_t read_date(const char *text)
{
	static const char *const days[] = {
		"%Y-%m-%d", "%Y/%m/%d",	 "%d.%m.%Y", "%d %b %Y",
		"%d-%b-%Y", "%b %d, %Y", NULL,
	};
	static const char *const clocks[] = { " %I:%M:%S %p", " %I:%M %p",
					      " %H:%M:%S", " %H:%M", NULL };
	struct tm when = { 0 }, zone = { 0 };
	const char *rest = read_any(text, days, &when);
	int day = when.tm_mday, fraction = 0;

	if (rest && *rest) {
		rest += *rest == 'T' || *rest == 't' || *rest == ',';
		if ((rest = read_any(rest, clocks, &when)))
			fraction = skip_fraction(&rest);
	}
	if (rest && *rest && strcasecmp(rest, " UTC") != 0)
		rest = strptime(rest, " %z", &zone);
	else if (rest)
		rest = "";
	if (!rest || *rest)
		return -1;

	int64_t time = timegm(&when);

	return when.tm_mday == day ? time + fraction - zone.tm_gmtoff : -1;
}

int cell_time(const row_t *row, int field, int64_t *time, bool *is_date,
	      sclass_error_t *err)
{
	double number = 0;

	if (!row->cells[field])
		return take_empty(row, field, err);

	int status = read_in_range(row, field, LATEST_TIME, &number, err);

	if (status < 0)
		return -1;
	*time = status ? read_clock(row->cells[field]) : rounded(number);
	if ((*is_date = *time < 0))
		*time = read_date(row->cells[field]);
	if (*time >= 0)
		return 0;
	if (strchr(row->cells[field], '/'))
		return cell_fail(
			row, field,
			"no time, or an ambiguous one; write 2025-01-31 09:30:00",
			err);
	return cell_fail(row, field,
			 "no time; write seconds, or 2025-01-31 09:30:00", err);
}

static bool is_one_of(const char *cell, const char *const *words)
{
	while (*words && strcasecmp(cell, *words) != 0)
		words++;
	return *words;
}

int cell_flag(const row_t *row, int field, bool *flag, sclass_error_t *err)
{
	static const char *const no[] = {
		"0", "0.0", "no", "n", "false", NULL
	};
	static const char *const yes[] = {
		"1", "1.0", "yes", "y", "true", NULL
	};

	if (cell_is_unset(row, field))
		return take_empty(row, field, err);
	*flag = is_one_of(row->cells[field], yes);
	if (*flag || is_one_of(row->cells[field], no))
		return 0;
	return cell_fail(row, field, "neither 0 nor 1", err);
}

bool cell_is_unset(const row_t *row, int field)
{
	static const char *const words[] = {
		"-",	    "NA",
		"N/A",	    "NaN",
		"null",	    "None",
		"Unknown",  "UNLIMITED",
		"infinite", "Partition_Limit",
		"INVALID",  NULL,
	};

	return !row->cells[field] || is_one_of(row->cells[field], words);
}
