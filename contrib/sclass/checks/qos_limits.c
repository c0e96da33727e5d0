/* The limits of a QOS, one by one: comparing them, and writing them down. */
#include "contrib/sclass/checks/qos_limits.h"

#include <stddef.h>
#include <string.h>

#include "contrib/sclass/output/text.h"

#define SECONDS_IN_MINUTE 60

typedef enum {
	COUNT,
	MINUTES,
	TRES,
	FACTOR,
	FLAGS,
} unit_t;

enum {
	ON_SUM = 1 << 0,
	IS_FLOOR = 1 << 1, /* more is stricter */
};

struct limit_key {
	const char *name;
	size_t offset;
	unit_t unit;
	int traits;
	const char *association_name;
	size_t association_offset;
};

#define KEY(key, field, in, how)                                               \
	.name = (key), .offset = offsetof(slurmdb_qos_rec_t, field),           \
	.unit = (in), .traits = (how)
#define OR_ON_ASSOCIATION(key, field)                                          \
	.association_name = (key),                                             \
	.association_offset = offsetof(slurmdb_assoc_rec_t, field)

static const limit_key_t keys[] = {
	{ KEY("MaxWall", max_wall_pj, MINUTES, 0) },
	{ KEY("MaxTRESPerJob", max_tres_pj, TRES, 0) },
	{ KEY("MaxTRESPerNode", max_tres_pn, TRES, 0) },
	{ KEY("MaxTRESMinsPerJob", max_tres_mins_pj, TRES, 0) },
	{ KEY("MinTRESPerJob", min_tres_pj, TRES, IS_FLOOR) },
	{ KEY("MinPrioThresh", min_prio_thresh, COUNT, IS_FLOOR) },
	{ KEY("MaxTRESPerUser", max_tres_pu, TRES, ON_SUM),
	  OR_ON_ASSOCIATION("GrpTRES", grp_tres) },
	{ KEY("MaxJobsPerUser", max_jobs_pu, COUNT, ON_SUM),
	  OR_ON_ASSOCIATION("GrpJobs", grp_jobs) },
	{ KEY("MaxSubmitJobsPerUser", max_submit_jobs_pu, COUNT, ON_SUM),
	  OR_ON_ASSOCIATION("GrpSubmitJobs", grp_submit_jobs) },
	{ KEY("MaxJobsAccruePerUser", max_jobs_accrue_pu, COUNT, ON_SUM),
	  OR_ON_ASSOCIATION("GrpJobsAccrue", grp_jobs_accrue) },
	{ KEY("MaxTRESRunMinsPU", max_tres_run_mins_pu, TRES, ON_SUM),
	  OR_ON_ASSOCIATION("GrpTRESRunMins", grp_tres_run_mins) },
	{ KEY("MaxTRESPerAccount", max_tres_pa, TRES, ON_SUM) },
	{ KEY("MaxJobsPerAccount", max_jobs_pa, COUNT, ON_SUM) },
	{ KEY("MaxSubmitJobsPerAccount", max_submit_jobs_pa, COUNT, ON_SUM) },
	{ KEY("MaxJobsAccruePerAccount", max_jobs_accrue_pa, COUNT, ON_SUM) },
	{ KEY("MaxTRESRunMinsPA", max_tres_run_mins_pa, TRES, ON_SUM) },
	{ KEY("GrpTRES", grp_tres, TRES, ON_SUM) },
	{ KEY("GrpTRESMins", grp_tres_mins, TRES, ON_SUM) },
	{ KEY("GrpTRESRunMins", grp_tres_run_mins, TRES, ON_SUM) },
	{ KEY("GrpJobs", grp_jobs, COUNT, ON_SUM) },
	{ KEY("GrpJobsAccrue", grp_jobs_accrue, COUNT, ON_SUM) },
	{ KEY("GrpSubmitJobs", grp_submit_jobs, COUNT, ON_SUM) },
	{ KEY("GrpWall", grp_wall, MINUTES, ON_SUM) },
	{ KEY("LimitFactor", limit_factor, FACTOR, 0) },
	{ KEY("UsageFactor", usage_factor, FACTOR, IS_FLOOR) },
	{ KEY("UsageThreshold", usage_thres, FACTOR, IS_FLOOR) },
	{ KEY("Flags+", flags, FLAGS, 0) },
};

static const struct {
	uint32_t bit;
	const char *name;
} flags[] = {
	{ QOS_FLAG_DENY_LIMIT, "DenyOnLimit" },
	{ QOS_FLAG_ENFORCE_USAGE_THRES, "EnforceUsageThreshold" },
	{ QOS_FLAG_NO_DECAY, "NoDecay" },
	{ QOS_FLAG_NO_RESERVE, "NoReserve" },
	{ QOS_FLAG_OVER_PART_QOS, "OverPartQOS" },
	{ QOS_FLAG_PART_MAX_NODE, "PartitionMaxNodes" },
	{ QOS_FLAG_PART_MIN_NODE, "PartitionMinNodes" },
	{ QOS_FLAG_PART_TIME_LIMIT, "PartitionTimeLimit" },
	{ COMPAT_QOS_FLAG_RELATIVE, "Relative" },
	{ QOS_FLAG_REQ_RESV, "RequiresReservation" },
	{ QOS_FLAG_USAGE_FACTOR_SAFE, "UsageFactorSafe" },
};

/* Steps over one item of "1=4,1001=2". */
static bool next_tres(const char **list, limit_t *limit)
{
	for (char *end; *list && **list; *list = text_list_next(*list)) {
		limit->item = strtoul(*list, &end, 10);
		if (*end != '=')
			continue;
		limit->value = strtod(end + 1, NULL);
		if (limit->value < 0 || limit->value >= (double) NO_VAL64)
			continue;
		*list = text_list_next(*list);
		return true;
	}
	return false;
}

/* The value of this limit in a field of its kind, if that has one. */
static bool read_value(const limit_t *like, const void *field, double *value)
{
	limit_t one;

	switch (like->key->unit) {
	case TRES:
		for (const char *at = *(char *const *) field;
		     next_tres(&at, &one);) {
			*value = one.value;
			if (one.item == like->item)
				return true;
		}
		return false;
	case FACTOR:
		*value = *(const double *) field;
		return *value >= 0 && *value < NO_VAL && *value != 1;
	case FLAGS:
		*value = 0;
		return *(const uint32_t *) field & like->item;
	default:
		*value = *(const uint32_t *) field;
		return *value < NO_VAL;
	}
}

static const void *field_of(const void *record, size_t offset)
{
	return (const char *) record + offset;
}

static void add_if_set(limit_t **limits, int *count, limit_t limit,
		       const slurmdb_qos_rec_t *qos)
{
	if (!read_value(&limit, field_of(qos, limit.key->offset), &limit.value))
		return;
	*limits = must(reallocarray(*limits, *count + 2, sizeof(limit)));
	(*limits)[(*count)++] = limit;
	(*limits)[*count] = (limit_t){ 0 };
}

limit_t *limits_of(const slurmdb_qos_rec_t *qos)
{
	limit_t *limits = must_allocate(1, sizeof(*limits));
	int count = 0;

	for (size_t i = 0; qos && i < COUNT_OF(keys); i++) {
		limit_t limit = { .key = &keys[i] };
		const void *field = field_of(qos, keys[i].offset);

		if (keys[i].unit == TRES) {
			for (const char *at = *(char *const *) field;
			     next_tres(&at, &limit);)
				add_if_set(&limits, &count, limit, qos);
		} else if (keys[i].unit == FLAGS) {
			for (size_t j = 0; j < COUNT_OF(flags); j++) {
				limit.item = flags[j].bit;
				add_if_set(&limits, &count, limit, qos);
			}
		} else {
			add_if_set(&limits, &count, limit, qos);
		}
	}
	return limits;
}

bool limit_is_set(const limit_t *limit, const slurmdb_qos_rec_t *qos)
{
	double value;

	return qos &&
	       read_value(limit, field_of(qos, limit->key->offset), &value);
}

static bool is_kept_in(const limit_t *limit, const void *field)
{
	double value;

	if (!read_value(limit, field, &value))
		return false;
	return limit->key->traits & IS_FLOOR ? value >= limit->value :
					       value <= limit->value;
}

bool limit_is_kept(const limit_t *limit, const slurmdb_qos_rec_t *qos)
{
	return qos && is_kept_in(limit, field_of(qos, limit->key->offset));
}

bool limit_restricts(const limit_t *limit)
{
	if (limit->key->unit == FLAGS)
		return limit->item == QOS_FLAG_REQ_RESV;
	return limit->key->unit != FACTOR;
}

bool limit_is_on_sum(const limit_t *limit)
{
	return limit->key->traits & ON_SUM;
}

bool limit_suits_association(const limit_t *limit)
{
	return limit->key->association_name;
}

bool limit_is_kept_by_association(const limit_t *limit,
				  const slurmdb_assoc_rec_t *association)
{
	return limit_suits_association(limit) &&
	       is_kept_in(limit, field_of(association,
					  limit->key->association_offset));
}

static void append_value(char **text, const limit_t *limit,
			 const accounting_t *accounting)
{
	unit_t unit = limit->key->unit;

	if (unit == TRES) {
		char *by_id = text_format("%u=%.0f", limit->item, limit->value);
		char *by_name = accounting_tres_text(accounting, by_id);

		text_append(text, "%s", by_name);
		free(by_name);
		free(by_id);
	} else if (unit == MINUTES) {
		int64_t seconds = (int64_t) limit->value * SECONDS_IN_MINUTE;

		text_append(text, "%s", text_duration(seconds).text);
	} else if (unit != FLAGS) {
		text_append(text, "%.10g", limit->value);
	}
	for (size_t i = 0; unit == FLAGS && i < COUNT_OF(flags); i++)
		if (flags[i].bit == limit->item)
			text_append(text, "%s", flags[i].name);
}

char *limits_text(const slurmdb_qos_rec_t *qos, const accounting_t *accounting,
		  bool (*is_wanted)(const limit_t *limit, const void *arg),
		  const void *arg)
{
	limit_t *limits = limits_of(qos);
	const limit_key_t *last = NULL;
	char *text = NULL;

	for (const limit_t *limit = limits; limit->key; limit++) {
		if (!is_wanted(limit, arg))
			continue;
		if (limit->key == last)
			text_append(&text, ",");
		else
			text_append(&text, "%s%s=", text ? " " : "",
				    limit->key->name);
		append_value(&text, limit, accounting);
		last = limit->key;
	}
	free(limits);
	return text;
}

char *limit_association_text(const limit_t *limit,
			     const accounting_t *accounting)
{
	char *text = text_format("%s=", limit->key->association_name);

	append_value(&text, limit, accounting);
	return text;
}
