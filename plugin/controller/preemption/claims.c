/* What preemptors have freed, and keep until they start (P3). */
#include "plugin/controller/preemption/claims.h"
#include "plugin/controller/order/census.h"
#include "plugin/controller/records/jobs.h"

static claim_t *claims;

void footprint_release(footprint_t *footprint)
{
	for (int i = 0; i < footprint->count; i++)
		FREE_NULL_BITMAP(footprint->shares[i].nodes);
	xfree(footprint->shares);
	FREE_NULL_BITMAP(footprint->nodes);
	charge_release(&footprint->charge);
	footprint->count = 0;
}

claim_t *claims_first(void)
{
	return claims;
}

claim_t *claims_find(uint32_t job_id)
{
	FOR_EACH_CLAIM (claim)
		if (claim->job_id == job_id)
			return claim;
	return NULL;
}

claim_t *claims_add(const seat_t *seat, footprint_t *footprint)
{
	claim_t *claim = xmalloc(sizeof(*claim));

	claims_drop(seat->ticket->job_id);
	claim->job_id = seat->ticket->job_id;
	claim->queue = xstrdup(seat->lane->queue->name);
	claim->request = seat->ticket->request;
	claim->footprint = *footprint;
	*footprint = (footprint_t){ 0 };
	claim->next = claims;
	claims = claim;
	return claim;
}

void claims_drop(uint32_t job_id)
{
	claim_t **link = &claims, *claim;

	while (*link && (*link)->job_id != job_id)
		link = &(*link)->next;
	if (!(claim = *link))
		return;
	*link = claim->next;
	footprint_release(&claim->footprint);
	xfree(claim->awaited);
	xfree(claim->queue);
	xfree(claim);
}

void claims_clear(void)
{
	while (claims)
		claims_drop(claims->job_id);
}

seat_t *claim_seat(const claim_t *claim)
{
	ticket_t *ticket = line_ticket(claim->job_id);

	if (!ticket || ticket->hindrance ||
	    (!ticket->is_provisional && ticket->request != claim->request))
		return NULL;
	for (int i = 0; i < ticket->seat_count; i++)
		if (!xstrcmp(ticket->seats[i].lane->queue->name, claim->queue))
			return &ticket->seats[i];
	return NULL;
}

bool claim_is_behind(const claim_t *claim, const seat_t *seat)
{
	const seat_t *holder = claim_seat(claim);

	return holder && holder->lane == seat->lane &&
	       line_compare(seat->ticket, holder->ticket) < 0;
}

static const job_record_t *last_to_leave(const claim_t *claim)
{
	const job_record_t *last = NULL;

	for (int i = 0; i < claim->awaited_count; i++) {
		const job_record_t *job = find_job_record(claim->awaited[i]);

		if (job && job_is_leaving(job) &&
		    (!last || job->end_time > last->end_time))
			last = job;
	}
	return last;
}

bool claim_is_ripe(const claim_t *claim)
{
	return !bit_overlap_any(claim->footprint.nodes, cg_node_bitmap) &&
	       !last_to_leave(claim);
}

sclass_verdict_t claim_verdict(const claim_t *claim)
{
	const job_record_t *last = last_to_leave(claim);
	const ticket_t *ticket = line_ticket(claim->job_id);
	sclass_verdict_t verdict = { .why = SCLASS_WHY_VICTIMS };

	if (last) {
		verdict.job =
			last->het_job_id ? last->het_job_id : last->job_id;
		verdict.until = last->end_time;
	} else if (ticket && ticket->verdict.why == SCLASS_WHY_VICTIMS) {
		verdict.job = ticket->verdict.job;
	}
	return verdict;
}

void claim_enter(const claim_t *claim, ledger_t *ledger)
{
	const footprint_t *footprint = &claim->footprint;

	for (int i = 0; i < footprint->count; i++) {
		const share_t *share = &footprint->shares[i];

		ledger_take(ledger, share->nodes, &footprint->kinds,
			    share->is_whole ? NULL : &share->each);
	}
}

void claim_deduct(const claim_t *claim, const queue_t *queue, tally_t *room)
{
	const footprint_t *footprint = &claim->footprint;

	if (!queue->quota || xstrcmp(claim->queue, queue->name))
		return;
	/* GPUs of no named type may be of any that its nodes have. */
	for (int i = 0; i < queue->quota->count; i++)
		room->by_limit[i] -= footprint->need.by_limit[i] ?
					     footprint->need.by_limit[i] :
					     MIN(footprint->need.total,
						 footprint->stock.by_limit[i]);
}

tally_t claims_quota_room(const queue_t *queue, uint32_t job_id)
{
	tally_t room = quota_room(queue), soon = quota_room_soon(queue);

	FOR_EACH_CLAIM (claim)
		if (claim->job_id != job_id)
			claim_deduct(claim, queue, &soon);
	for (int i = 0; i < SCLASS_MAX_QUOTA_LIMITS; i++)
		room.by_limit[i] = MIN(room.by_limit[i], soon.by_limit[i]);
	return room;
}

bool claims_leave_room(job_record_t *job, const charge_t *charge)
{
	const job_record_t *leader = job_leader(job);
	charge_t all = { 0 };
	bool has_room = true;
	int tasks = 0;

	FOR_EACH_CLAIM (claim) {
		const job_record_t *holder = find_job_record(claim->job_id);

		if (!holder || holder == leader)
			continue;
		if (job->license_list && holder->license_list &&
		    license_list_overlap(job->license_list,
					 holder->license_list))
			has_room = false;
		if (limits_are_shared(job, holder))
			charge_add(&all, &claim->footprint.charge);
		tasks += job->array_job_id &&
			 job->array_job_id == holder->array_job_id;
	}
	if (has_room && all.jobs) {
		charge_add(&all, charge);
		has_room = limits_allow(job, &all);
	}
	charge_release(&all);
	return has_room && !(tasks && job_is_throttled(job, tasks));
}

static void await_if_in_the_way(claim_t *claim, const job_record_t *job,
				const queue_t *queue)
{
	const footprint_t *footprint = &claim->footprint;
	bool is_in_the_way =
		bit_overlap_any(job->node_bitmap, footprint->nodes);

	if (!is_in_the_way && queue && !xstrcmp(queue->name, claim->queue)) {
		tally_t room = quota_room(queue);

		is_in_the_way = !quota_fits(queue, &room, &footprint->need,
					    &footprint->stock);
	}
	if (!is_in_the_way)
		return;
	xrecalloc(claim->awaited, claim->awaited_count + 1, sizeof(uint32_t));
	claim->awaited[claim->awaited_count++] = job->job_id;
}

void claims_update(void)
{
	int count;
	const runner_t *runners = census_runners(&count);

	FOR_EACH_CLAIM (claim)
		claim->awaited_count = 0;
	for (int i = 0; claims && i < count; i++) {
		FOR_EACH_COMPONENT (job, runners[i].job) {
			if (!job_is_leaving(job))
				continue;
			FOR_EACH_CLAIM (claim)
				await_if_in_the_way(claim, job,
						    runners[i].queue);
		}
	}
}
