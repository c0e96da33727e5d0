/* The usage that Slurm tests limits against, and changing it in thought. */
#ifndef CONTROLLER_USAGE_H
#define CONTROLLER_USAGE_H

#include "plugin/controller/compat/compat.h"
#include "sclass/memory.h"

/* What a usage counts: jobs, each TRES, and then the seconds of each TRES. */
enum {
	MEASURE_LICENSES = -1, /* which no association or QOS has */
	MEASURE_JOBS,
	MEASURE_TRES,
};

#define MEASURE_RUN_SECONDS (MEASURE_TRES + slurmctld_tres_cnt)
#define MEASURE_COUNT (MEASURE_RUN_SECONDS + slurmctld_tres_cnt)

/* One of Slurm's counters. Both are NULL if this release lacks it. */
typedef struct {
	uint32_t *narrow;
	uint64_t *wide;
} counter_t;

uint64_t counter_get(counter_t counter);
void counter_set(counter_t counter, uint64_t value);

/* That of an association, or of a QOS: in all, for a user or for an account. */
typedef struct {
	uint64_t owner; /* it stands for the same in any later call */
	uint32_t *jobs;
	uint64_t *tres, *run_seconds;
	bitstr_t **nodes; /* each counts once, however many jobs run there */
	uint16_t *jobs_on_node;
} usage_t;

counter_t usage_counter(const usage_t *usage, int measure);

/* The rest need the lock on associations and QOS; to write, but for the first
 * two. */

/* Whether the job, in its partition, counts in the usage of that owner. */
bool usage_includes(uint64_t owner, const job_record_t *job);

/* At least so much leaves a usage as this running job ends; of nodes, at most.
 */
uint64_t usage_of_running(const job_record_t *job, int measure);

typedef SCLASS_ARRAY(usage_t) usages_t;

/* All in which the job counts in that partition. Free the items. */
usages_t usages_of(const job_record_t *job, const part_record_t *part);

/* What has been changed, to be undone before the lock is released. */
typedef struct {
	SCLASS_ARRAY(struct change) changes;
} journal_t;

void journal_set(journal_t *journal, counter_t counter, uint64_t value);
void journal_undo(journal_t *journal);

/* As if a pending job had started with these TRES; or with `sign` -1, as if not
 * after all. */
void usage_add_pending(journal_t *journal, const job_record_t *job,
		       const part_record_t *part, const uint64_t *tres,
		       int sign);

/* As if a running job had ended. */
void usage_remove_running(journal_t *journal, const job_record_t *job);

#endif
