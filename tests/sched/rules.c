/* The rules of doc/policy.md, checked with no code of the scheduler's. */
#include <string.h>

#include "tests/sched/cluster.h"

/* P1 */
static bool may_stop(const job_t *job, int queue, const job_t *victim)
{
	return victim->class < job->class &&
	       (victim->queue == queue ||
		victim->class <= SCLASS_SHARED_MEDIUM);
}

/* C1, C3 */
static bool is_spared(const cluster_t *cluster, int queue, const job_t *victim)
{
	return victim->is_protected || cluster->queues[queue].is_paused ||
	       cluster->queues[victim->queue].is_paused;
}

/* Which running jobs are thought away. */
typedef struct {
	const sclass_action_t
		*action; /* its victims but for `spared`, or NULL */
	uint32_t spared;
	const cluster_t *cluster;
	const job_t
		*job; /* or else all that this one may stop, below `class` */
	int queue;
	sclass_class_t class;
} stops_t;

static bool is_not_stopped(const job_t *running, const void *arg)
{
	const stops_t *stops = arg;

	if (running->grace_ends_at || running->state != RUNNING)
		return false;
	if (!stops->action)
		return running->class >= stops->class ||
		       is_spared(stops->cluster, stops->queue, running) ||
		       !may_stop(stops->job, stops->queue, running);
	for (int i = 0; i < stops->action->victim_count; i++)
		if (stops->action->victims[i] == running->id)
			return running->id == stops->spared;
	return true;
}

static stops_t all_below(const cluster_t *cluster, const job_t *job, int queue,
			 sclass_class_t class)
{
	return (stops_t){ .cluster = cluster,
			  .job = job,
			  .queue = queue,
			  .class = class };
}

static bool never_stays(const job_t *running, const void *arg)
{
	return !always_stays(running, arg);
}

static mask_t usable_nodes(const cluster_t *cluster, const job_t *job,
			   int queue)
{
	return roomy_nodes(cluster, job, never_stays, NULL) & cluster->up &
	       cluster->queues[queue].nodes;
}

/* A1, A4: the least that any line leaves; or any line for its class. */
static int quota_left(const cluster_t *cluster, const job_t *job, int queue,
		      bool of_class, stays_t *stays, const void *arg)
{
	const sclass_quota_line_t *line;
	int least = INT16_MAX;

	for (int i = 0; (line = sclass_config_quota_line(cluster->config, i));
	     i++) {
		int left = (int) line->quota.limits[0].gpus;

		if ((of_class && !line->class) ||
		    !sclass_quota_line_covers(line, cluster->queues[queue].name,
					      job->class))
			continue;
		FOR_EACH_JOB (other, cluster)
			if (other->state == RUNNING && stays(other, arg) &&
			    sclass_quota_line_covers(
				    line, cluster->queues[other->queue].name,
				    other->class))
				left -= total_gpus(other);
		least = left < least ? left : least;
	}
	return least;
}

static bool has_quota(const cluster_t *cluster, const job_t *job, int queue,
		      bool of_class)
{
	return quota_left(cluster, job, queue, of_class, never_stays, NULL) <
	       INT16_MAX;
}

static bool fits(const cluster_t *cluster, const job_t *job, int queue,
		 mask_t nodes, stays_t *stays, const void *arg)
{
	nodes &= cluster->up & cluster->queues[queue].nodes;
	return first_nodes(nodes & roomy_nodes(cluster, job, stays, arg),
			   job->node_count) &&
	       total_gpus(job) <=
		       quota_left(cluster, job, queue, false, stays, arg) &&
	       is_in_limits(cluster, job, stays, arg);
}

static bool could_run(const cluster_t *cluster, const job_t *job, int queue)
{
	stops_t all = all_below(cluster, job, queue, SCLASS_HIGH);

	return job->state == PENDING && !job->is_held &&
	       job->latest_start >= cluster->now &&
	       (job->queues & BIT(queue)) && !job->is_shunned &&
	       job->reason.why != SCLASS_WHY_SET_ASIDE &&
	       is_in_limits(cluster, job, is_not_stopped, &all) &&
	       fits(cluster, job, queue, cluster->up, never_stays, NULL);
}

static bool is_waiting(const cluster_t *cluster, const job_t *job, int queue)
{
	return job->begins_at <= cluster->now && could_run(cluster, job, queue);
}

static bool is_high_and_ahead(const job_t *other, const job_t *job)
{
	return job->class == SCLASS_HIGH && other->class == SCLASS_HIGH &&
	       (other->promoted_at != job->promoted_at ?
			other->promoted_at > job->promoted_at :
			other->arrival < job->arrival);
}

static const job_t *first_ahead(const cluster_t *cluster, const job_t *job,
				int queue)
{
	const job_t *first = job;

	FOR_EACH_JOB (other, cluster)
		if (is_high_and_ahead(other, first) &&
		    is_waiting(cluster, other, queue))
			first = other;
	return first;
}

/* A4: whether it holds lower classes back: surely, or for all that is known of
 * claims. */
static bool holds_lower(const cluster_t *cluster, const job_t *job, int queue,
			bool surely)
{
	int left = quota_left(cluster, job, queue, true, always_stays, NULL);

	if (!has_quota(cluster, job, queue, true))
		return true;
	return !surely && total_gpus(job) <= left &&
	       total_gpus(first_ahead(cluster, job, queue)) <= left;
}

/* O1, O3 and C2: the nodes of its queue that nobody ahead of it could use. */
static mask_t turn_nodes(const cluster_t *cluster, const job_t *job, int queue,
			 bool surely)
{
	mask_t nodes = first_ahead(cluster, job, queue) != job ?
			       0 :
			       cluster->queues[queue].nodes;

	FOR_EACH_JOB (other, cluster)
		if (other->class >= job->class &&
		    is_waiting(cluster, other, queue) &&
		    (other->class > job->class ?
			     holds_lower(cluster, other, queue, surely) :
			     other->promoted_at > job->promoted_at))
			nodes &= ~usable_nodes(cluster, other, queue);
	return nodes;
}

/* O5: what base jobs could use; or those alone that surely wait for nodes. */
static mask_t wanted_by_base(const cluster_t *cluster, bool surely)
{
	mask_t nodes = 0;

	FOR_EACH_JOB (job, cluster)
		FOR_EACH_BIT (queue, job->class >= SCLASS_LOW ? job->queues : 0)
			if (is_waiting(cluster, job, queue) &&
			    (!surely ||
			     (!has_quota(cluster, job, queue, false) &&
			      turn_nodes(cluster, job, queue, false) ==
				      cluster->queues[queue].nodes)))
				nodes |= usable_nodes(cluster, job, queue);
	return nodes;
}

/* The nodes that no rule of order keeps it off. */
static mask_t open_nodes(const cluster_t *cluster, const job_t *job, int queue)
{
	return turn_nodes(cluster, job, queue, false) &
	       ~(job->class <= SCLASS_SHARED_LOW ?
			 wanted_by_base(cluster, false) :
			 0);
}

/* Whether nobody is leaving, and nobody but `except` may hold a claim. */
static bool is_calm(const cluster_t *cluster, const job_t *except)
{
	FOR_EACH_JOB (job, cluster)
		if (job->grace_ends_at ||
		    (job != except && job->may_have_claim &&
		     job->state == PENDING && !job->is_held))
			return false;
	return !completing_nodes(cluster);
}

/* O4: would a preempted job lose the room that it has? */
static void check_preempted_first(cluster_t *cluster, job_t *job, int queue,
				  mask_t nodes)
{
	FOR_EACH_JOB (other, cluster) {
		mask_t open;

		if (job->preemptions || !other->preemptions ||
		    other->class != job->class || other->queues != BIT(queue) ||
		    other->begins_at <= cluster->now ||
		    !is_calm(cluster, other) ||
		    !could_run(cluster, other, queue))
			continue;
		open = open_nodes(cluster, other, queue);
		if (!fits(cluster, other, queue, open, always_stays, NULL))
			continue;
		job->state = RUNNING;
		job->queue = queue;
		job->nodes = nodes;
		/* Its claim may be on a node that it only might have to leave.
		 */
		open = turn_nodes(cluster, other, queue, true) &
		       ~(other->class <= SCLASS_SHARED_LOW ?
				 wanted_by_base(cluster, true) :
				 0);
		if (!fits(cluster, other, queue, open, always_stays, NULL))
			fault(cluster, "O4: %s takes the room of %s", job->name,
			      other->name);
		job->state = PENDING;
	}
}

void check_start(cluster_t *cluster, job_t *job, int queue, mask_t nodes)
{
	if (total_gpus(job) >
	    quota_left(cluster, job, queue, false, always_stays, NULL))
		fault(cluster, "A1: %s exceeds the quota", job->name);
	FOR_EACH_JOB (other, cluster)
		if (other->reason.why == SCLASS_WHY_VICTIMS &&
		    other->has_stopped_victims &&
		    (!cluster->budget || other->queues == BIT(queue)) &&
		    is_high_and_ahead(other, job) &&
		    is_waiting(cluster, other, queue))
			fault(cluster,
			      "O1: %s starts before %s, which has a claim",
			      job->name, other->name);
	/* P3 lets a holder pass, and a budget lets answers be late. */
	if (job->may_have_claim || cluster->budget)
		return;
	if (nodes & ~turn_nodes(cluster, job, queue, true))
		fault(cluster, "%s: %s starts out of turn",
		      job->class == SCLASS_HIGH ? "O1" : "O3", job->name);
	if (job->class <= SCLASS_SHARED_LOW && !cluster->has_lost_node &&
	    (nodes & wanted_by_base(cluster, true)))
		fault(cluster, "O5: %s borrows what a base job waits for",
		      job->name);
	check_preempted_first(cluster, job, queue, nodes);
}

static void check_victims(cluster_t *cluster, const job_t *job,
			  const sclass_action_t *action)
{
	int queue = action->job.queue;
	mask_t open = job->class == SCLASS_HIGH ?
			      cluster->up :
			      open_nodes(cluster, job, queue);
	stops_t lower = all_below(cluster, job, queue, SCLASS_NO_CLASS);
	bool is_alone = is_calm(cluster, job) && !cluster->budget &&
			job->latest_start == NEVER;

	for (int i = 0; i < action->victim_count; i++) {
		const job_t *victim = job_by_id(cluster, action->victims[i]);
		stops_t others = { .action = action, .spared = victim->id };

		if (victim->state != RUNNING || victim->grace_ends_at ||
		    !may_stop(job, queue, victim))
			fault(cluster, "P1: %s preempts %s", job->name,
			      victim->name);
		if (is_spared(cluster, queue, victim))
			fault(cluster, "%s: %s preempts %s",
			      victim->is_protected ? "C3" : "C1", job->name,
			      victim->name);
		if (is_alone &&
		    fits(cluster, job, queue, open, is_not_stopped, &others))
			fault(cluster, "V3: %s does not need to preempt %s",
			      job->name, victim->name);
		if (cluster->now + cluster->graces[victim->class] >
		    job->latest_start)
			fault(cluster, "P2: %s cannot wait for %s", job->name,
			      victim->name);
		lower.class = victim->class > lower.class ? victim->class :
							    lower.class;
	}
	if (is_alone && fits(cluster, job, queue, open, is_not_stopped, &lower))
		fault(cluster, "V1: lower classes would do for %s", job->name);
}

static void check_preemption(cluster_t *cluster, const job_t *job,
			     const sclass_action_t *action)
{
	stops_t stops = { .action = action };
	int queue = action->job.queue;
	mask_t nodes = cluster->up;

	check_victims(cluster, job, action);
	if (job->has_stopped_victims)
		fault(cluster, "P3: %s preempts again", job->name);
	if (job->class != SCLASS_HIGH && !cluster->budget &&
	    !cluster->has_freed)
		nodes = turn_nodes(cluster, job, queue, true);
	if (job->begins_at > cluster->now || job->is_held ||
	    !fits(cluster, job, queue, nodes, is_not_stopped, &stops))
		fault(cluster, "P2: %s preempts, and cannot start", job->name);
	FOR_EACH_JOB (other, cluster)
		if (is_high_and_ahead(other, job) && !other->may_have_claim &&
		    !cluster->budget && !cluster->has_freed &&
		    is_waiting(cluster, other, queue))
			fault(cluster, "P2: %s preempts from behind %s",
			      job->name, other->name);
}

void check_action(cluster_t *cluster, const sclass_action_t *action)
{
	job_t *job = action->job.job_id ?
			     job_by_id(cluster, action->job.job_id) :
			     NULL;

	if (!job)
		return;
	if (action->kind == SCLASS_CLAIM && action->victim_count)
		check_preemption(cluster, job, action);
	if (action->kind == SCLASS_CLAIM) {
		job->may_have_claim = true;
		job->has_stopped_victims |= action->victim_count > 0;
	}
	if (action->kind == SCLASS_CLAIM_ENDED && !job->is_jinxed &&
	    strstr(action->cause, "no longer fits"))
		fault(cluster, "P3: the claim of %s was not kept", job->name);
	if (action->kind == SCLASS_CLAIM_ENDED ||
	    action->kind == SCLASS_CLAIM_PASSED)
		job->has_stopped_victims = false;
	if (action->kind == SCLASS_STOP &&
	    (!job->grace_ends_at || cluster->now <= job->grace_ends_at))
		fault(cluster, "P4: %s is stopped too soon", job->name);
	if ((action->kind == SCLASS_SET_ASIDE && !job->is_jinxed) ||
	    (action->kind == SCLASS_MISJUDGED && !job->is_shunned))
		fault(cluster, "O7: the safety net has caught %s", job->name);
}

/* O6, P2: with nothing under way, no job that has its turn can be helped. */
static const char *find_stall(const cluster_t *cluster, const job_t *job,
			      int queue)
{
	int64_t patience = sclass_config_patience(
		cluster->config, cluster->queues[queue].name, job->class);
	/* P6 */
	stops_t all =
		all_below(cluster, job, queue,
			  cluster->now < job->told_at + patience ? SCLASS_LOW :
								   SCLASS_HIGH);
	mask_t open;

	if (job->is_jinxed || !is_waiting(cluster, job, queue) ||
	    !(open = open_nodes(cluster, job, queue)))
		return NULL;
	if (fits(cluster, job, queue, open, always_stays, NULL))
		return "O6: a job could start";
	if (job->latest_start == NEVER &&
	    fits(cluster, job, queue, open, is_not_stopped, &all))
		return "P2: a job could preempt";
	return NULL;
}

/* Where a budget lets answers be late, it has one second. */
static void check_no_stall(cluster_t *cluster, job_t *job, bool calm)
{
	const char *stall = NULL;

	FOR_EACH_BIT (queue, calm ? job->queues : 0)
		stall = stall ? stall : find_stall(cluster, job, queue);
	if (!stall || !job->stalled_at)
		job->stalled_at = stall ? cluster->now : 0;
	if (stall && (!cluster->budget || cluster->now > job->stalled_at + 1))
		fault(cluster, "%s: %s", stall, job->name);
}

void check_at_rest(cluster_t *cluster)
{
	bool is_anyone_leaving = completing_nodes(cluster), calm;

	FOR_EACH_JOB (job, cluster) {
		if (job->grace_ends_at && cluster->now > job->grace_ends_at)
			fault(cluster, "P4: %s outlives its grace", job->name);
		is_anyone_leaving |= job->grace_ends_at > 0;
	}
	FOR_EACH_JOB (job, cluster) {
		if (job->state != PENDING || is_anyone_leaving)
			continue;
		if (job->reason.why == SCLASS_WHY_VICTIMS && !job->is_jinxed)
			fault(cluster, "P3: the victims of %s have left",
			      job->name);
		/* The end of a provisional claim is not told. */
		job->may_have_claim &=
			job->begins_at > cluster->now || job->is_jinxed;
	}
	calm = is_calm(cluster, NULL);
	FOR_EACH_JOB (job, cluster)
		check_no_stall(cluster, job, calm);
}
