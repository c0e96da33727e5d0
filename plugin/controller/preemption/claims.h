/*
 * What preemptors have freed, and keep until they start (P3).
 *
 * Claims live in memory. The holder's verdict is saved with the job, and from
 * that a claim is made again after a restart.
 */
#ifndef CONTROLLER_CLAIMS_H
#define CONTROLLER_CLAIMS_H

#include "plugin/controller/records/job_limits.h"
#include "plugin/controller/preemption/ledger.h"
#include "plugin/controller/order/line.h"
#include "plugin/controller/quota/quota.h"

/* What one component would take. */
typedef struct {
	bitstr_t *nodes;
	sclass_amount_t each; /* at most, on any of them */
	bool is_whole;
} share_t;

/* What a job would take. */
typedef struct {
	kinds_t kinds;
	int count;
	share_t *shares;
	bitstr_t *nodes; /* of all shares */
	sclass_need_t need;
	sclass_stock_t stock; /* on those nodes */
	charge_t charge;
} footprint_t;

void footprint_release(footprint_t *footprint);

typedef struct claim {
	uint32_t job_id;
	char *queue;
	uint64_t request; /* as in its ticket */
	footprint_t footprint;
	uint32_t *awaited; /* the victims that are still in its way */
	int awaited_count;
	time_t ripe_since; /* by the reviews; 0 while it is not ripe */
	struct claim *next;
} claim_t;

claim_t *claims_first(void);

/* The claim in hand must not be dropped. */
#define FOR_EACH_CLAIM(claim)                                                  \
	for (claim_t *claim = claims_first(); claim; (claim) = (claim)->next)

claim_t *claims_find(uint32_t job_id);

/* Takes the footprint over. */
claim_t *claims_add(const seat_t *seat, footprint_t *footprint);

void claims_drop(uint32_t job_id);
void claims_clear(void);

/* The holder's seat in the claim's queue, or NULL if it has lost that. */
seat_t *claim_seat(const claim_t *claim);

/* Whether the holder is behind this seat in its lane. */
bool claim_is_behind(const claim_t *claim, const seat_t *seat);

/* Whether all that it waited for is free. */
bool claim_is_ripe(const claim_t *claim);

sclass_verdict_t claim_verdict(const claim_t *claim);

/* Subtracts it from what is free. */
void claim_enter(const claim_t *claim, ledger_t *ledger);

/* Subtracts it from the room in that queue's quota, if it is there. */
void claim_deduct(const claim_t *claim, const queue_t *queue, tally_t *room);

/* The room that a job has in a quota now, and leaves others' claims whole. */
tally_t claims_quota_room(const queue_t *queue, uint32_t job_id);

/*
 * Whether a job with that charge leaves the other holders their licenses,
 * their array's throttle and the limits that they share with it.
 */
bool claims_leave_room(job_record_t *job, const charge_t *charge);

/* Notes whom each claim awaits, from the runners of the last census. */
void claims_update(void);

#endif
