/* What jobs have freed or counted on, and keep until they start (P3). */
#ifndef SCHED_CLAIM_H
#define SCHED_CLAIM_H

#include "plugin/sched/context.h"

typedef enum {
	CLAIM_USED,
	CLAIM_PASSED,
	CLAIM_NOT_WAITING,
	CLAIM_LOST_NODE,
	CLAIM_NO_ROOM,
	CLAIM_NOT_STARTED,
} claim_end_t;

/* Whether it binds every other job. False for NULL. */
static inline bool claim_is_firm(const claim_t *claim)
{
	return claim && claim->state != CLAIM_PROVISIONAL;
}

void footprint_release(footprint_t *footprint);

static inline sclass_booking_t footprint_booking(const footprint_t *footprint,
						 const job_t *job)
{
	return (sclass_booking_t){
		.attempt = { job->id, footprint->queue->index,
			     footprint->way.id },
		.count = footprint->count,
		.charges = footprint->charges,
		.nodes = footprint->nodes,
	};
}

/* Takes the footprint over. Without victims, it is provisional at first. */
claim_t *claim_create(sched_t *sched, job_t *job, footprint_t *footprint,
		      bool has_victims);

/* After its holder has got another place. */
void claim_reorder(sched_t *sched, claim_t *claim);

/* Frees it. */
void claim_end(sched_t *sched, claim_t *claim, claim_end_t end);

/*
 * A job, with that record or none, has taken or claimed resources on these
 * nodes. That ends the provisional claims there which it has disregarded, and
 * binds.
 */
void claims_end_overtaken(sched_t *sched, const record_t *record,
			  const nodeset_t *nodes, bool binds_all);

/* Whether victims or completing jobs are still in its way. */
bool claim_awaits_nodes(const sched_t *sched, const claim_t *claim);

/* Makes each firm claim ready or waiting, as things stand. */
void claims_advance(sched_t *sched);

/* The holder's record in the claim's queue; NULL once it has begun to start. */
record_t *claim_record(const claim_t *claim);

/* Whether a job with that record, or with none, must leave room for it. */
bool claim_binds(const claim_t *claim, const record_t *record);

/* Whether the holder is behind this record, in its queue and reservation. */
bool claim_is_behind(const claim_t *claim, const record_t *record);
bool firm_claims_are_behind(const sched_t *sched, const record_t *record);

/* O1: whether a high job that is ahead of this one holds a claim. */
bool claims_are_ahead(const sched_t *sched, const record_t *record);

/* When the victims of those claims will have left, or 0. */
int64_t claims_ahead_until(const sched_t *sched, const record_t *record);

sclass_reason_t claim_reason(const sched_t *sched, const claim_t *claim);

#endif
