/* Keeping only the claims that can still come true (P3). */
#include "plugin/controller/preemption/audit.h"
#include "plugin/controller/order/launch.h"
#include "plugin/controller/preemption/preemption.h"
#include "plugin/controller/order/standing.h"
#include "plugin/controller/order/verdicts.h"

/* Seconds after which a ripe claim is tried again, and given up. */
#define RETRY_AFTER 2
#define GIVE_UP_AFTER 600

void audit_restore(void)
{
	for (int class = SCLASS_HIGH; class > SCLASS_NO_CLASS; class --) {
		for (int i = 0; i < line_lane_count(); i++) {
			const row_t *row = &line_lane(i)->rows[class];

			for (int j = 0; j < row->count; j++) {
				ticket_t *ticket = row->seats[j]->ticket;

				if (ticket->verdict.why == SCLASS_WHY_VICTIMS &&
				    !claims_find(ticket->job_id))
					preemption_restore(ticket);
			}
		}
	}
}

static bool still_fits(const claim_t *claim, const seat_t *seat,
		       const outline_t *outline)
{
	wish_t wish = { seat, outline, claim->footprint.nodes, false, false };
	plan_t *plan = plan_find(&wish);

	plan_destroy(plan);
	return plan != NULL;
}

/* Why the claim has failed, or NULL. */
static const char *find_fault(const claim_t *claim, time_t now)
{
	const seat_t *seat = claim_seat(claim);
	time_t ripe_for = claim->ripe_since ? now - claim->ripe_since : 0;
	shape_t *shape;

	if (!seat || !standing_is_waiting(seat, &shape))
		return "the job is no longer waiting as it was";
	if (!bit_super_set(claim->footprint.nodes, shape->outline->usable))
		return "it has lost a node";
	if (ripe_for >= RETRY_AFTER && !still_fits(claim, seat, shape->outline))
		return "the job no longer fits there";
	if (ripe_for >= GIVE_UP_AFTER)
		return "Slurm has not started the job";
	return NULL;
}

bool audit_claims(void)
{
	time_t now = time(NULL);
	bool has_ripened = false;

	claims_update();
	for (claim_t *claim = claims_first(), *next; claim; claim = next) {
		uint32_t job_id = claim->job_id;
		const char *fault;

		next = claim->next;
		if (!claim_is_ripe(claim)) {
			claim->ripe_since = 0;
		} else if (!claim->ripe_since) {
			claim->ripe_since = now;
			has_ripened = true;
		}
		if (!(fault = find_fault(claim, now))) {
			if (claim->ripe_since)
				launch_if_unsorted(claim_seat(claim));
			continue;
		}
		info("sclass: the claim of JobId=%u ends: %s", job_id, fault);
		claims_drop(job_id);
		standing_end_epoch();
		if (line_ticket(job_id))
			verdict_publish(line_ticket(job_id));
	}
	return has_ripened;
}
