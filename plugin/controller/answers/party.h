/* Slurm's tests of limits and licenses, for a component that has not started.
 */
#ifndef CONTROLLER_PARTY_H
#define CONTROLLER_PARTY_H

#include "plugin/controller/answers/usage.h"
#include "sclass/host.h"

/* One component, as it would run. */
typedef struct {
	job_record_t *job;
	part_record_t *part;
	uint64_t way;
	const uint64_t *tres;
	const nodeset_t *planned; /* its nodes, if a plan has said */
	bitstr_t *nodes; /* if Slurm is testing it, and so has set it up */
} party_t;

typedef SCLASS_ARRAY(party_t) parties_t;

void parties_add(parties_t *parties, const sclass_booking_t *booking);

static inline bool limits_are_enforced(void)
{
	return accounting_enforce & ACCOUNTING_ENFORCE_LIMITS;
}

/* For what usage.h calls the lock to write. */
void limits_lock(void);
void limits_unlock(void);

/* By the usage as it stands. Needs that lock. `depends_on_nodes` may be NULL.
 */
bool party_is_within_limits(const party_t *party, bool *depends_on_nodes);

/*
 * Slurm's count of licenses is out of reach, so the job asks for the others'
 * too, and for so many fewer as the jobs that are gone give back.
 */
void party_adjust_licenses(journal_t *journal, const parties_t *parties,
			   const party_t *party, sclass_job_ids_t gone);

bool party_has_licenses(const party_t *party);

/* As `owner` in usage_t; 0 for a hierarchical resource, which no victim is
 * stopped for. */
uint64_t license_owner(const licenses_t *license);

/* How many of that license a job has yet to give back, with all its components.
 */
uint64_t licenses_held(uint32_t job_id, uint64_t owner);

#endif
